"""The baseline of the regression: its variants, their weights and their LD scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.errors import InputError
from surgepic.genome.ld import ReadRows
from surgepic.genome.regions import analysable
from surgepic.genome.variants import VariantValues, minor_frequency
from surgepic.ldsc.scores import ld_scores
from surgepic.limits import overlaps

PANEL_LABEL = "MAF bins from the panel"
SUPPLIED_LABEL = "baselineLD files"
COMMON_MAF = 0.05
# `base` covers every variant of 1% or more, so the commonest need no bin of their own.
MAF_EDGES = (0.01, COMMON_MAF, 0.1, 0.2, 0.3, 0.4)
# Denser regression variants than HapMap3's add time but little information.
BASES_PER_REGRESSION_VARIANT = 2000
NEVER_THINNED = 20_000


@dataclass(frozen=True)
class Baseline:
    """V regression variants in genome order, and B annotations of which the first is all ones."""

    label: str
    chrom: np.ndarray  # V
    pos: np.ndarray  # V
    panel_row: np.ndarray  # V: the row within its chromosome
    weight_scores: np.ndarray  # V: summed r² with the regression variants
    scores: np.ndarray  # V x B
    sizes: np.ndarray  # B: each annotation's sum over common variants (LDSC's M_5_50)


def is_common(variants: pd.DataFrame) -> np.ndarray:
    return _maf(variants) > COMMON_MAF


def maf_annotations(variants: pd.DataFrame) -> np.ndarray:
    """Variants x (base and the MAF bins). Variants that the model leaves out have only zeros."""
    bins = np.digitize(_maf(variants), MAF_EDGES, right=True)
    base = (bins > 0) & analysable(variants["chrom"], variants["pos"])
    in_bin = bins[:, None] == np.arange(1, len(MAF_EDGES))
    return np.column_stack([base, base[:, None] & in_bin]).astype(np.float32)


def panel_baseline(variants: pd.DataFrame, read_rows: ReadRows, *, window: int) -> Baseline:
    """One chromosome's baseline, from the panel alone."""
    positions = variants["pos"].to_numpy()
    annotations = maf_annotations(variants)
    common = is_common(variants) & (annotations[:, 0] > 0)
    rows = _thin(np.flatnonzero(common), positions)
    columns = np.column_stack([np.isin(np.arange(len(variants)), rows), annotations])
    scores = ld_scores(read_rows, positions, columns, rows, window=window)
    sizes = annotations[common].sum(axis=0, dtype=float)
    return _baseline(PANEL_LABEL, variants, rows, scores[:, 0], scores[:, 1:], sizes)


def supplied_baseline(
    variants: pd.DataFrame,
    read_rows: ReadRows,
    scores: VariantValues,
    sizes: np.ndarray,
    weights: VariantValues | None,
    *,
    window: int,
) -> Baseline:
    """One chromosome's baseline from LDSC's files. Missing weights come from the panel."""
    score_rows = find_variants(variants, scores)
    usable = (score_rows >= 0) & analysable(variants["chrom"], variants["pos"])
    if weights is None:
        rows = np.flatnonzero(usable)
        positions = variants["pos"].to_numpy()
        weight_scores = ld_scores(read_rows, positions, usable[:, None], rows, window=window)
    else:
        weight_rows = find_variants(variants, weights)
        rows = np.flatnonzero(usable & (weight_rows >= 0))
        weight_scores = weights.values[weight_rows[rows]]
    values = scores.values[score_rows[rows]]
    return _baseline(SUPPLIED_LABEL, variants, rows, weight_scores[:, 0], values, sizes)


def supplied_annotations(variants: pd.DataFrame, annotations: VariantValues) -> np.ndarray:
    """LDSC's annotations for the panel's variants, as `maf_annotations` gives its own."""
    rows = find_variants(variants, annotations)
    usable = (rows >= 0) & analysable(variants["chrom"], variants["pos"])
    values = np.zeros((len(variants), len(annotations.names)), np.float32)
    values[usable] = annotations.values[rows[usable]]
    return values


def find_variants(variants: pd.DataFrame, table: VariantValues) -> np.ndarray:
    """Each panel variant's row in the table, or -1. LDSC's files give no alleles, so variants
    match by ID, or else by a position that only one variant has on either side."""
    by_id = _rows_by(variants["variant_id"], table.variants["variant_id"])
    named = by_id >= 0
    moved = variants["pos"].to_numpy()[named] != table.variants["pos"].to_numpy()[by_id[named]]
    if moved.sum() > len(moved) / 2:
        raise InputError(
            f"{table.source}: {moved.sum():,} of the {len(moved):,} variants that the panel names "
            "too lie at other positions, so the two are on different genome builds. "
            "Use LD scores of the panel's build."
        )
    rows = np.where(named, by_id, _rows_by(variants["pos"], table.variants["pos"]))
    shared, smaller = (rows >= 0).sum(), min(len(variants), len(table.variants))
    if not overlaps(shared, len(variants), len(table.variants)):
        raise InputError(
            f"{table.source}: only {shared:,} of {smaller:,} variants are also in the panel, by "
            "ID or position. Use LD scores of the panel's variants and genome build."
        )
    return rows


def join_chromosomes(parts: list[Baseline]) -> Baseline:
    by_variant = ("chrom", "pos", "panel_row", "weight_scores", "scores")
    joined = {name: np.concatenate([getattr(part, name) for part in parts]) for name in by_variant}
    return Baseline(parts[0].label, sizes=np.sum([part.sizes for part in parts], axis=0), **joined)


def _baseline(
    label: str,
    variants: pd.DataFrame,
    rows: np.ndarray,
    weight_scores: np.ndarray,
    scores: np.ndarray,
    sizes: np.ndarray,
) -> Baseline:
    chrom = variants["chrom"].to_numpy()[rows].astype(str)
    pos = variants["pos"].to_numpy(np.int64)[rows]
    return Baseline(label, chrom, pos, rows, weight_scores, scores.astype(np.float32), sizes)


def _maf(variants: pd.DataFrame) -> np.ndarray:
    frequency = variants["effect_allele_frequency"].to_numpy(float)
    # Rounded, so that a variant on a bin's edge falls the same way whichever allele is counted.
    return minor_frequency(frequency).round(6)


def _thin(rows: np.ndarray, positions: np.ndarray) -> np.ndarray:
    span = np.ptp(positions[rows]) if len(rows) else 0
    enough = max(span // BASES_PER_REGRESSION_VARIANT, NEVER_THINNED)
    return rows[:: max(len(rows) // enough, 1)]


def _rows_by(wanted: pd.Series, keys: pd.Series) -> np.ndarray:
    single = np.flatnonzero(~keys.duplicated(keep=False))
    found = pd.Index(keys.iloc[single]).get_indexer(wanted)
    return np.where(wanted.duplicated(keep=False), -1, np.append(single, -1)[found])
