"""EPIC's chi-square test and gene-gene correlation, from POET in a sliding window of genes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy import linalg

from surgepic.epic.correlation import Pair
from surgepic.epic.poet import Poet, submatrix
from surgepic.epic.tails import log10_tail
from surgepic.genome.ld import ReadRows
from surgepic.progress import progress

LEAST_EIGENVALUE = 1e-5
SHARING_GENES = 6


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


# The test of each gene that has variants, and the correlations of genes in one window.
Tests = tuple[dict[int, ChiSquareTest], list[Pair]]


class _Window(NamedTuple):
    genes: list[int]
    n_served: int  # how many of them use it: the first, or all those of the last window
    members: Sequence[np.ndarray]  # of all genes
    results: Tests  # where its own are added

    def variants(self) -> np.ndarray:
        return np.unique(np.concatenate([self.members[gene] for gene in self.genes]))


def sliding_tests(
    genotypes: ReadRows, members: Sequence[np.ndarray], *, window_genes: int
) -> Tests:
    """`members` holds each gene's sorted variant numbers, with genes in order of position."""
    return sliding_tests_of_each(genotypes, [members], window_genes=window_genes)[0]


def sliding_tests_of_each(
    genotypes: ReadRows, choices: Sequence[Sequence[np.ndarray]], *, window_genes: int
) -> list[Tests]:
    """`sliding_tests` for several choices of the same genes' members, which share their work."""
    results: list[Tests] = [({}, []) for _ in choices]
    windows = [
        _Window(genes, n_served, members, found)
        for members, found in zip(choices, results, strict=True)
        for genes, n_served in _windows(members, window_genes)
    ]
    windows.sort(key=lambda window: window.genes[0])
    # Neighbouring windows share all genes but one, so a run of them shares one covariance matrix.
    runs = [list(run) for _, run in groupby(windows, lambda one: one.genes[0] // SHARING_GENES)]
    for run in progress(runs, "runs of genes"):
        own = [window.variants() for window in run]
        every = np.unique(np.concatenate(own))
        poet, last = Poet(genotypes(every)), None
        for window, variants in zip(run, own, strict=True):
            if last is None or not np.array_equal(variants, last):
                shrunken, last = poet.shrunken(np.searchsorted(every, variants))[0], variants
            served = [window.members[gene] for gene in window.genes[: window.n_served]]
            panel = [poet.unshrunken(np.searchsorted(every, one)) for one in served]
            _serve(window, variants, shrunken, panel)
    return results


def _windows(members: Sequence[np.ndarray], size: int) -> Iterator[tuple[list[int], int]]:
    """The `genes` and `n_served` of each window. Genes without variants take no place."""
    genes = [gene for gene, variants in enumerate(members) if len(variants)]
    for start in range(len(genes) - size):
        yield genes[start : start + size], 1
    if last := genes[-size:]:
        yield last, len(last)


def _serve(
    window: _Window, variants: np.ndarray, shrunken: np.ndarray, panel: list[np.ndarray]
) -> None:
    """Add the tests of the genes that use a window, and their pairs with its later genes.

    `shrunken` is the LD of the window's `variants`, and `panel` has each served gene's own.
    """
    tests, pairs = window.results
    places = [np.searchsorted(variants, window.members[gene]) for gene in window.genes]
    within = [submatrix(shrunken, own) for own in places]
    for served in range(window.n_served):
        gene, own = window.genes[served], places[served]
        whitening = _inverse_root(within[served])
        weights = np.linalg.eigvalsh(whitening @ panel[served] @ whitening.T)
        tests[gene] = ChiSquareTest(window.members[gene], whitening, np.maximum(weights, 0))
        whitened = shrunken[own].T @ whitening.T
        pairs += [
            (gene, window.genes[later], _chisq_correlation(whitened[places[later]], within[later]))
            for later in range(served + 1, len(places))
        ]


def _inverse_root(correlation: np.ndarray) -> np.ndarray:
    """W, for which W'W is the inverse without the eigenvalues up to `LEAST_EIGENVALUE`."""
    factor, failed = linalg.lapack.dpotrf(correlation, lower=True)
    if not failed:
        root = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        # This is the sum of 1 / eigenvalue, so none is small enough to be left out.
        if np.square(root).sum() < 1 / LEAST_EIGENVALUE:
            return root
    values, vectors = np.linalg.eigh(correlation)
    kept = values > LEAST_EIGENVALUE
    return (vectors[:, kept] / np.sqrt(values[kept])).T


def _chisq_correlation(cross: np.ndarray, within: np.ndarray) -> float:
    """||Rs^-1/2 Rst Rt^-1/2||² / sqrt(Ks Kt), from `cross` = Rts Rs^-1/2 and `within` = Rt."""
    # A pivoted Cholesky factor stands in for Rt^1/2: far cheaper, and it allows a singular Rt.
    factor, pivots, rank, _ = linalg.lapack.dpstrf(within, tol=LEAST_EIGENVALUE, lower=True)
    both, _ = linalg.lapack.dtrtrs(factor[:rank, :rank], cross[pivots[:rank] - 1], lower=True)
    return float(np.square(both).sum() / np.sqrt(cross.shape[1] * rank))
