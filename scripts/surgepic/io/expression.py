"""Expression of genes in samples, from a table, a GCT file or a phenotype BED."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from surgepic.blocks import Matrix, spans
from surgepic.errors import FilePath, InputError, require_unique
from surgepic.io.genes import complete_genes
from surgepic.io.tables.layout import Layout, read_layout
from surgepic.io.tables.matrix import (
    read_labelled_numbers,
    stream_matrix,
    unfilled,
    with_values,
    without_annotations,
)
from surgepic.io.tables.read import stream_arrow
from surgepic.limits import GENES
from surgepic.values import parse_numbers

BED_CHROMOSOME_NAMES = ("chr", "chrom", "chromosome")


@dataclass(frozen=True)
class Expression:
    values: pd.DataFrame  # genes x samples, in the file's order; NaN where missing
    genes: pd.DataFrame | None  # a phenotype BED's positions, as `read_genes` gives them
    lacks_strands: bool = False  # the BED has whole genes, and does not say which end is the start


def read_expression(path: FilePath, *, rows: int | None = None) -> Expression:
    """The whole file, or its first `rows` genes."""
    expression, matrix = stream_expression(path, None, rows=rows)
    return replace(expression, values=with_values(expression.values, matrix))


def stream_expression(
    path: FilePath, folder: FilePath | None, *, rows: int | None = None
) -> tuple[Expression, Matrix]:
    """The expression with an `unfilled` table, and its values in a scratch file in `folder`."""
    layout = read_layout(path)
    if is_phenotype_bed(layout):
        expression, matrix = _read_bed(path, layout, folder, rows)
    else:
        labels, matrix = stream_matrix(path, folder, rows=rows)
        expression = Expression(labels, None)
    genes, samples = expression.values.axes
    require_unique(genes, "gene IDs", path)
    for span in spans(matrix):
        block = matrix[span]
        if (infinite := np.isinf(block)).any():
            gene, sample = np.unravel_index(infinite.argmax(), infinite.shape)
            raise InputError(
                f"{path}: gene {genes[span][gene]} is {block[gene, sample]} in sample "
                f"{samples[sample]}. Add a pseudocount before taking logarithms."
            )
    return expression, matrix


def is_phenotype_bed(layout: Layout) -> bool:
    names = [name.lower() for name in layout.columns[:4]]
    return len(names) == 4 and names[0] in BED_CHROMOSOME_NAMES


def _read_bed(
    path: FilePath, layout: Layout, folder: FilePath | None, rows: int | None
) -> tuple[Expression, Matrix]:
    """tensorQTL's four leading columns, or QTLtools' six, which end with the strand."""
    names, rest = layout.columns[:4], layout.columns[4:]
    strand = next((name for name in rest if name.lower() == "strand"), None)
    if not strand and len(rest) > 1:
        # The first value that is not "." tells a strand from a sample, however far down it is.
        parts = stream_arrow(path, columns=rest[1:2], rows=GENES.most, layout=layout)
        written = (value for part in parts for value in part[0].to_pylist() if value != ".")
        strand = rest[1] if next(written, ".") in ("+", "-", ".") else None
    samples = rest[2:] if rest[1:2] == [strand] else rest
    samples = without_annotations(samples, path)
    labels, matrix = read_labelled_numbers(
        path, layout, [*names, strand] if strand else names, samples, folder, rows=rows
    )
    start, end = (parse_numbers(labels[name], f"{path}, column '{name}'") for name in names[1:3])
    genes = pd.DataFrame(
        {
            "gene_id": labels[names[3]],
            "chrom": labels[names[0]],
            "start": np.where(start == end, start, start + 1),  # BED counts starts from 0
            "end": end,
            "strand": labels[strand] if strand else "+",
        }
    )
    values = unfilled(pd.Index(genes["gene_id"]), samples)
    has_strands = strand and (labels[strand] != ".").any()
    lacks_strands = bool((end > start + 1).any() and not has_strands)
    return Expression(values, complete_genes(genes, path), lacks_strands), matrix
