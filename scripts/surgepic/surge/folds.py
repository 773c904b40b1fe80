"""Folds of the genome, for contexts that leave a gene and its neighbours out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

LD_REACH = 250_000  # bases added to two cis windows, for the gap between blocks
CHROMOSOME_SPACING = 2**40  # lays chromosomes on one axis, far beyond any gap


@dataclass(frozen=True)
class Folds:
    of_pairs: np.ndarray  # T: each training pair's fold
    left_out: np.ndarray  # folds x T: the fold's pairs, and any others too near its genes
    # For each fold, the scores of programmes found without its genes. None keeps the data's.
    programmes: Sequence[np.ndarray] | None = None

    @classmethod
    def from_labels(cls, of_pairs: np.ndarray) -> "Folds":
        """Folds numbered from 0, with no gap around them."""
        return cls(of_pairs, of_pairs == np.arange(of_pairs.max(initial=0) + 1)[:, None])


def split_genome(
    chromosomes: np.ndarray, starts: np.ndarray, training: np.ndarray, *, count: int, window: int
) -> tuple[np.ndarray, Folds]:
    """Each gene's fold, and the folds of the training pairs.

    `chromosomes` and `starts` (of transcription) place every gene, and `training` indexes those
    in the model. Folds are whole chromosomes, unless too few of them hold training pairs.
    """
    names, numbers = np.unique(chromosomes, return_inverse=True)
    pairs = np.bincount(numbers[training], minlength=len(names))
    places = numbers * CHROMOSOME_SPACING + starts
    if np.count_nonzero(pairs) >= count and 2 * pairs.max() <= len(training):
        of_genes = _deal(pairs, count)[numbers]
    else:
        of_genes = _blocks(places, training, count)
    gap = 2 * window + LD_REACH
    left_out = [
        _within(places[training], places[of_genes == fold], gap)
        for fold in range(of_genes.max(initial=0) + 1)
    ]
    return of_genes, Folds(of_genes[training], np.array(left_out))


def _deal(pairs: np.ndarray, count: int) -> np.ndarray:
    """Give each chromosome, largest first, to the fold with the fewest pairs so far."""
    folds, loads = np.empty(len(pairs), dtype=int), np.zeros(count)
    for chromosome in np.argsort(-pairs, kind="stable"):
        folds[chromosome] = loads.argmin()
        loads[folds[chromosome]] += pairs[chromosome]
    return folds


def _blocks(places: np.ndarray, training: np.ndarray, count: int) -> np.ndarray:
    """Cut the genome into runs with equally many training pairs."""
    ordered = np.unique(places[training])
    count = min(count, len(ordered))
    firsts = np.arange(1, count) * len(ordered) // max(count, 1)
    return np.searchsorted((ordered[firsts - 1] + ordered[firsts]) // 2, places)


def _within(places: np.ndarray, others: np.ndarray, gap: int) -> np.ndarray:
    """Which places have one of the others at most `gap` away."""
    others = np.sort(others)
    return np.searchsorted(others, places + gap, "right") > np.searchsorted(others, places - gap)
