"""Tables of numbers with a gene in each row, and samples or cell types in the columns."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from surgepic.blocks import Matrix, lazy, store
from surgepic.errors import FilePath, InputError
from surgepic.io.tables.headers import refuse_second_header, refuse_values_as_names
from surgepic.io.tables.layout import Layout, gct_shape, read_layout
from surgepic.io.tables.wide import stream_numbers
from surgepic.limits import GENES, SAMPLES, refuse_beyond
from surgepic.values import refuse_dates

# Alone, such a word may name a sample or cell type, as AVE does the anterior visceral endoderm.
SUMMARY = "(?:mean|average|avg|ave|median|sum|total)s?"
# Columns that describe a gene or sum up its row, in lower case without punctuation.
ANNOTATION = re.compile(
    r"(gene|hgnc|mgi|externalgene)?(name|symbol|description|biotype)|genetype|transcriptids?"
    r"|(gene|hgnc|ensembl|ensemblgene|genestable|ncbi|ncbigene)id|ensembl|entrez(gene)?(id)?"
    r"|chr|chrom|chromosome|seqnames|strand|tss|(gene)?(start|end|stop)(position|bp)?"
    r"|(gene|exon|exonic|transcript|effective|eff)?length|width|gccontent"
    rf"|(row|base){SUMMARY}|(row|base)?{SUMMARY}(expr|expression|tpm|cpm|counts?)|average"
)
# Rows of totals, from spreadsheets, HTSeq and STAR.
SUMMARY_ROWS = r"Total|TOTAL|__[a-zA-Z_]+|N_(?:unmapped|multimapping|noFeature|ambiguous)"
MOST_SUMMARY_ROWS = 20

log = logging.getLogger(__name__)


def read_matrix(path: FilePath, *, rows: int | None = None) -> pd.DataFrame:
    """All genes or the first `rows`, indexed by the table's first column."""
    labels, matrix = stream_matrix(path, None, rows=rows)
    return with_values(labels, matrix)


def with_values(labels: pd.DataFrame, matrix: Matrix) -> pd.DataFrame:
    return pd.DataFrame(matrix[:], labels.index, labels.columns, copy=False)


def stream_matrix(
    path: FilePath, folder: FilePath | None, *, rows: int | None = None
) -> tuple[pd.DataFrame, Matrix]:
    """The `unfilled` table of `read_matrix`, and its values in a scratch file in `folder`."""
    layout = read_layout(path)
    key, *names = layout.columns
    shape = gct_shape(layout)
    names = without_annotations(names[shape[2] if shape else 0 :], path)
    if not shape:
        refuse_values_as_names(key, names, path)
    wanted = rows and rows + MOST_SUMMARY_ROWS
    labels, matrix = read_labelled_numbers(path, layout, [key], names, folder, rows=wanted)
    if shape and len(matrix) < shape[0] and len(matrix) != wanted:
        raise InputError(
            f"{path} states {shape[0]} rows but has {len(matrix)}. If it is not truncated, "
            "correct the number on its second line."
        )
    refuse_dates(labels[key], path)
    genes = pd.Index(labels[key], name=key)
    refuse_second_header(unfilled(genes, names), path)
    kept = np.flatnonzero(~genes.str.fullmatch(SUMMARY_ROWS))[:rows]
    if len(kept) < len(genes):
        genes, matrix = genes[kept], lazy(matrix).select(kept)
    return unfilled(genes, names), matrix


def unfilled(genes: pd.Index, names: Sequence[str]) -> pd.DataFrame:
    """A table with these labels that takes no memory, as all its values are one NaN."""
    return pd.DataFrame(np.broadcast_to(np.nan, (len(genes), len(names))), genes, names, copy=False)


def without_annotations(names: Sequence[str], path: FilePath) -> list[str]:
    """The names of the columns that are samples or cell types."""
    plain = {name: re.sub(r"[\W_]", "", name.lower()) for name in names}
    skipped = [name for name in plain if ANNOTATION.fullmatch(plain[name])]
    # END also names endothelial cells.
    after_start = [name for before, name in pairwise(plain) if "start" in plain[before]]
    skipped = [name for name in skipped if plain[name] != "end" or name in after_start]
    if skipped:
        log.info("%s: skipped the columns that describe genes: %s", path, ", ".join(skipped))
    return [name for name in names if name not in skipped]


def read_labelled_numbers(
    path: FilePath,
    layout: Layout,
    labels: list[str],
    numbers: list[str],
    folder: FilePath | None,
    *,
    rows: int | None,
) -> tuple[pd.DataFrame, Matrix]:
    """The text columns `labels`, and the columns `numbers` as a matrix that `store` keeps."""
    if not numbers:
        raise InputError(
            f"{path} has no columns of values after '{labels[-1]}'. Separate its columns "
            "by tabs, commas, semicolons or spaces."
        )
    refuse_beyond(SAMPLES, len(numbers), str(path))
    texts = []

    def values() -> Iterator[np.ndarray]:
        count = 0
        for text, block in stream_numbers(path, layout, labels, numbers, rows=rows):
            texts.append(text)
            refuse_beyond(GENES, count := count + len(text), str(path))
            yield block
        if not count:
            raise InputError(f"{path} has a header but no rows. Copy it again.")

    matrix = store(values(), folder)
    return pa.concat_tables(texts).to_pandas(), matrix
