"""LDSC's files: LD scores, annotations, their sizes, and regression weights."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from surgepic.errors import InputError, Settings, examples, require_columns
from surgepic.file_names import ANNOTATIONS, SCORES, SIZES, regression_chromosomes
from surgepic.genome.chromosomes import chromosome_names
from surgepic.genome.variants import VariantValues
from surgepic.io.tables.read import read_layout, read_lines, stream_arrow
from surgepic.values import parse_numbers

KEYS = ("CHR", "SNP", "BP")
NOT_ANNOTATIONS = (*KEYS, "CM", "MAF", "A1", "A2")
# These would absorb the signal of the eQTLs under test.
QTL_ANNOTATIONS = (
    "GTEx_eQTL_MaxCPP",
    "BLUEPRINT_H3K27acQTL_MaxCPP",
    "BLUEPRINT_H3K4me1QTL_MaxCPP",
    "BLUEPRINT_DNA_methylation_MaxCPP",
)
PEEKED_ROWS = 100


def read_scores(prefix: str, chrom: str, *, rows: int | None = None) -> VariantValues:
    """The baseline's LD scores, in the order of its annotations."""
    path = prefix + chrom + SCORES
    names = _annotation_names(prefix, chrom)
    columns = _value_columns(path)
    # LDSC adds L2 to each name, but calls a lone score just L2.
    if [column.removesuffix("L2") for column in columns] != names and [*columns, *names[1:]] != [
        "L2"
    ]:
        differing = set(names) ^ {column.removesuffix("L2") for column in columns}
        raise InputError(
            f"{path} and {prefix}{chrom}{ANNOTATIONS} do not list the same annotations in the same "
            f"order ({examples(sorted(differing)) or 'reordered'}). Use files of one release."
        )
    kept = _kept(names)
    table = _read(path, chrom, [columns[index] for index in kept], rows)
    return VariantValues(path, table.variants, [names[index] for index in kept], table.values)


def read_annotations(prefix: str, chrom: str, *, rows: int | None = None) -> VariantValues:
    path = prefix + chrom + ANNOTATIONS
    names = _annotation_names(prefix, chrom)
    table = _read(path, chrom, [names[index] for index in _kept(names)], rows)
    if not (table.values[:, 0] == 1).all():
        raise InputError(
            f"{path}: the first annotation, '{table.names[0]}', is not 1 for every variant. "
            "A baseline model starts with `base`, as LDSC's baseline and baselineLD do."
        )
    return table


def read_sizes(prefix: str, chrom: str) -> np.ndarray:
    """Each annotation's sum over the common variants."""
    path = prefix + chrom + SIZES
    names = _annotation_names(prefix, chrom)
    sizes = parse_numbers(pd.Series(" ".join(read_lines(path)).split(), dtype=object), path)
    if len(sizes) != len(names) or not np.isfinite(sizes).all():
        raise InputError(
            f"{path} has {np.isfinite(sizes).sum()} numbers for {len(names)} annotations. "
            "Use files of one release."
        )
    return sizes[_kept(names)]


def read_weights(prefix: str, chrom: str, *, rows: int | None = None) -> VariantValues:
    path = prefix + chrom + SCORES
    columns = _value_columns(path)
    if len(columns) != 1:
        raise InputError(
            f"{path} has {len(columns)} columns of LD scores, and weights have one. "
            "Point `ld_weights` at the weight files, as in `weights.hm3_noMHC.`."
        )
    return _read(path, chrom, columns, rows)


def peek_ldsc_files(panel: Settings) -> None:
    """Check the first rows of each file that a panel names, and that all hold one model."""
    prefix = panel["baseline_ld"]
    chromosomes = regression_chromosomes(panel) if prefix else []
    for chrom in chromosomes:
        read_annotations(prefix, chrom, rows=PEEKED_ROWS)
        read_scores(prefix, chrom, rows=PEEKED_ROWS)
        read_sizes(prefix, chrom)
        if panel["ld_weights"]:
            read_weights(panel["ld_weights"], chrom, rows=PEEKED_ROWS)
        if _annotation_names(prefix, chrom) != _annotation_names(prefix, chromosomes[0]):
            raise InputError(
                f"{prefix}{chrom}{ANNOTATIONS} has other annotations than chromosome "
                f"{chromosomes[0]}'s file. Use files of one release."
            )


def _annotation_names(prefix: str, chrom: str) -> list[str]:
    return _value_columns(prefix + chrom + ANNOTATIONS)


def _kept(names: Sequence[str]) -> list[int]:
    return [index for index, name in enumerate(names) if name not in QTL_ANNOTATIONS]


def _value_columns(path: str) -> list[str]:
    columns = read_layout(path).columns
    require_columns(columns, KEYS, path)
    if values := [name for name in columns if name not in NOT_ANNOTATIONS]:
        return values
    raise InputError(f"{path} has only the columns {examples(columns)}, and no values.")


def _read(path: str, chrom: str, columns: list[str], rows: int | None) -> VariantValues:
    keys, blocks = [], []
    for part in stream_arrow(path, columns=[*KEYS, *columns], numeric=["BP", *columns], rows=rows):
        keys.append(part.select(KEYS).to_pandas())
        blocks.append(part.select(columns).to_pandas().to_numpy(np.float32))
    variants, values = pd.concat(keys, ignore_index=True), np.concatenate(blocks)
    if variants.empty:
        raise InputError(f"{path} has a header but no rows. Copy it again.")
    incomplete = ~np.isfinite(values).all(axis=1) | variants["BP"].isna()
    if incomplete.any():
        raise InputError(
            f"{path} has missing or infinite values for {examples(variants['SNP'][incomplete])}. "
            "Remove those rows, or copy the file again."
        )
    if len(fractions := variants["BP"][variants["BP"] % 1 != 0]):
        raise InputError(
            f"{path}: the position {fractions.iloc[0]} is not a whole number. Write positions "
            "without thousands separators."
        )
    if others := set(chromosome_names(variants["CHR"])) - {chrom}:
        raise InputError(
            f"{path} should hold chromosome {chrom}, but has {examples(sorted(others))}. "
            "Give each chromosome its own file."
        )
    named = pd.DataFrame({"variant_id": variants["SNP"], "pos": variants["BP"].astype(np.int64)})
    return VariantValues(path, named, columns, values)
