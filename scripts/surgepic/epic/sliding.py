"""EPIC's chi-square test and gene-gene correlation, from POET in a sliding window of genes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from surgepic.epic.poet import poet
from surgepic.epic.tails import log10_tail
from surgepic.genome.ld import ReadRows, smaller_gram
from surgepic.matrices import unit_rows
from surgepic.progress import progress

LEAST_EIGENVALUE = 1e-5

# The numbers of two genes, the earlier first, and the correlation of their statistics.
Pair = tuple[int, int, float]


@dataclass(frozen=True)
class ChiSquareTest:
    """Q = z' R^-1 z for one gene, with R the shrunken LD of its K variants."""

    variants: np.ndarray  # K
    whitening: np.ndarray  # df x K, a square root of R^-1
    weights: np.ndarray  # the eigenvalues of R^-1 R_panel, which set Q's exact null

    @property
    def df(self) -> int:
        return len(self.whitening)

    def chisq(self, z: np.ndarray) -> np.ndarray:
        """Q, from the z-scores of all variants (variants, or variants x replicates)."""
        return np.square(self.whitening @ z[self.variants]).sum(axis=0)

    def log10_p(self, chisq: np.ndarray, *, exact_tail: bool) -> np.ndarray:
        return log10_tail(chisq, self.weights if exact_tail else np.ones(self.df))


def sliding_tests(
    genotypes: ReadRows, members: Sequence[np.ndarray], *, window_genes: int
) -> tuple[dict[int, ChiSquareTest], list[Pair]]:
    """The test of each gene that has variants, and the correlations of genes in one window.

    `members` holds each gene's sorted variant numbers, with genes in order of position.
    """
    filled = [gene for gene, variants in enumerate(members) if len(variants)]
    tests, pairs = {}, []
    for window, n_served in progress(list(_windows(filled, window_genes)), "windows of genes"):
        variants = np.unique(np.concatenate([members[gene] for gene in window]))
        places = [np.searchsorted(variants, members[gene]) for gene in window]
        dosages = genotypes(variants)
        shrunken, _ = poet(dosages)
        for served in range(n_served):
            gene, own = window[served], places[served]
            whitening = _inverse_root(shrunken[own][:, own])
            weights = np.linalg.eigvalsh(smaller_gram(whitening @ unit_rows(dosages[own])))
            tests[gene] = ChiSquareTest(members[gene], whitening, np.maximum(weights, 0))
            whitened = whitening @ shrunken[own]
            pairs += [
                (gene, other, _chisq_correlation(whitened[:, place], shrunken[place][:, place]))
                for other, place in zip(window[served + 1 :], places[served + 1 :], strict=True)
            ]
    return tests, pairs


def _windows(genes: list[int], size: int) -> Iterator[tuple[list[int], int]]:
    """Each window, and how many of its genes use it: the first, or all those of the last window."""
    for start in range(len(genes) - size):
        yield genes[start : start + size], 1
    if last := genes[-size:]:
        yield last, len(last)


def _inverse_root(correlation: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(correlation)
    kept = values > LEAST_EIGENVALUE
    return (vectors[:, kept] / np.sqrt(values[kept])).T


def _chisq_correlation(cross: np.ndarray, within: np.ndarray) -> float:
    """||Rs^-1/2 Rst Rt^-1/2||² / sqrt(Ks Kt), from `cross` = Rs^-1/2 Rst and `within` = Rt."""
    # A pivoted Cholesky factor stands in for Rt^1/2: far cheaper, and it allows a singular Rt.
    factor, pivots, rank, _ = linalg.lapack.dpstrf(within, tol=LEAST_EIGENVALUE, lower=True)
    both, _ = linalg.lapack.dtrtrs(factor[:rank, :rank], cross.T[pivots[:rank] - 1], lower=True)
    return float(np.square(both).sum() / np.sqrt(len(cross) * rank))
