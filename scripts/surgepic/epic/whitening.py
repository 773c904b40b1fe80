"""A square root W of the genes' precision matrix: W y has uncorrelated entries."""

from functools import cached_property

import numpy as np
from scipy import sparse

from surgepic.epic.correlation import independent_runs

LEAST_EIGENVALUE = 1e-3


class NoWhitening:
    """W = I, for ordinary least squares."""

    def __init__(self, rank: int) -> None:
        self.rank, self.precisions = rank, np.ones(rank)

    def apply(self, columns: np.ndarray) -> np.ndarray:
        return columns


class SymmetricWhitening:
    """The authors' W = P^-1/2, which leaves out eigenvalues below `LEAST_EIGENVALUE`."""

    def __init__(self, correlation: sparse.csr_array) -> None:
        self.rank = 0
        self._roots = []
        for run in independent_runs(correlation):
            values, vectors = np.linalg.eigh(correlation[run, run].toarray())
            kept = values > LEAST_EIGENVALUE
            half = vectors[:, kept] / values[kept] ** 0.25
            self._roots.append((run, half @ half.T))
            self.rank += int(kept.sum())

    def apply(self, columns: np.ndarray) -> np.ndarray:
        return np.concatenate([root @ columns[run] for run, root in self._roots])

    @cached_property
    def precisions(self) -> np.ndarray:
        """The diagonal of W'W."""
        return np.concatenate([np.square(root).sum(axis=0) for _, root in self._roots])
