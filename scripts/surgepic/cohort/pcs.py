"""Outliers among principal components, and the variants that genotype PCs use."""

import numpy as np

from surgepic.cohort.variants import ROUNDING
from surgepic.genome.variants import minor_frequency
from surgepic.matrices import standardise

LEAST_MAF = 0.05
MOST_VARIANTS = 50_000
MOST_GENOTYPES = 50_000_000
FEWEST_VARIANTS = 5_000
PRUNE_R2 = 0.2
PRUNE_BASES = 1_000_000
PRUNE_BLOCK = 100


def outlier_scores(pcs: np.ndarray) -> np.ndarray:
    """The z-score of each sample's unsquared Mahalanobis distance, from PCs of variance 1."""
    distances = np.linalg.norm(pcs, axis=1)
    spread = distances.std()
    return (distances - distances.mean()) / spread if spread > 1e-6 else np.zeros(len(pcs))


def thin(frequencies: list[np.ndarray], donors: int) -> list[np.ndarray]:
    """For each chromosome, evenly spaced rows of common variants: few enough to hold in memory."""
    common = [np.flatnonzero(minor_frequency(f) >= LEAST_MAF - ROUNDING) for f in frequencies]
    most = int(np.clip(MOST_GENOTYPES // donors, FEWEST_VARIANTS, MOST_VARIANTS))
    step = max(-(-sum(map(len, common)) // most), 1)
    return [rows[::step] for rows in common]


def prune(dosages: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The standardised rows of variants x donors that are `unlinked`. `dosages` is overwritten.

    Without this, a PC can follow one region of long LD and absorb the eQTLs there.
    """
    scores = dosages.astype(float, copy=False)
    return scores[unlinked(scores, positions)].astype(np.float32)


def unlinked(scores: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Which rows are not in LD with a kept one nearby. They are standardised in place."""
    standardise(scores)
    kept = np.zeros(len(scores), bool)

    def linked(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        r2 = (scores[first] @ scores[second].T / scores.shape[1]) ** 2
        near = np.abs(positions[first, None] - positions[second]) <= PRUNE_BASES
        return (r2 > PRUNE_R2 + ROUNDING) & near

    for start in range(0, len(scores), PRUNE_BLOCK):
        rows = np.arange(start, min(start + PRUNE_BLOCK, len(scores)))
        earlier = np.flatnonzero(kept & (positions >= positions[start] - PRUNE_BASES))
        rows = rows[~linked(rows, earlier).any(axis=1)]
        for row, rivals in zip(rows, linked(rows, rows), strict=True):
            kept[row] = not kept[rows[rivals]].any()
    return kept
