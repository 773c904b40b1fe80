"""A basis of the covariates, split by whether a column varies within donors.

In a large study most do not: pools, age, genotype PCs. Write X = [B S], where B has one row for
each donor. Then B'WB and B'WS follow from the donors' sums of w and of w S, and only S'WS needs a
product over the samples. Its cost goes with the square of the columns, so that is a large saving.
"""

from functools import reduce
from itertools import pairwise

import numpy as np

from surgepic.symmetric import packed_outer, unpack

WHOLE_SHARE = 1 - 1e-12  # of a column's squares that lie between donors
PAIR_VALUES = 2**18


class Columns:
    """Orthonormal columns with the span of a `covariate_basis`, the intercept first.

    `donors` gives each sample's donor, and uses every number up to its largest. Values and weights
    are genes x samples.
    """

    def __init__(self, basis: np.ndarray, donors: np.ndarray) -> None:
        self.basis, self.rank, self._donors = basis, basis.shape[1], donors
        self.counts = np.bincount(donors)
        self._starts = np.append(0, self.counts.cumsum())
        self._order = np.argsort(donors, kind="stable") if (np.diff(donors) < 0).any() else None
        means = self.totals(basis.T).T / self.counts[:, None]
        self.of_donors, self.of_samples = means, basis[:, :0]  # B and S
        if len(means) < len(basis):
            shares, turns = np.linalg.eigh(means[:, 1:].T * self.counts @ means[:, 1:])
            whole = shares > WHOLE_SHARE
            self.of_donors = np.column_stack([means[:, 0], means[:, 1:] @ turns[:, whole]])
            self.of_samples = basis[:, 1:] @ turns[:, ~whole]

    def times(self, effects: np.ndarray) -> np.ndarray:
        """X W for each row W of genes x rank."""
        of_donors, of_samples = np.hsplit(effects, [self.of_donors.shape[1]])
        values = (of_donors @ self.of_donors.T).take(self._donors, axis=1)
        if of_samples.size:
            values += of_samples @ self.of_samples.T
        return values

    def scores(self, values: np.ndarray) -> np.ndarray:
        """X'y: genes x rank."""
        return np.hstack([self.totals(values) @ self.of_donors, values @ self.of_samples])

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Genes x donors."""
        if len(self.counts) == len(self._donors):
            return self._sorted(values, 1)
        return np.add.reduceat(self._sorted(values, 1), self._starts[:-1], axis=1)

    def sums(
        self, weights: np.ndarray, columns: np.ndarray, terms: np.ndarray | None = None
    ) -> np.ndarray:
        """Each donor's sums of w x: genes x donors x columns, or x `terms` x columns for w z x."""
        weights, columns = self._sorted(weights, 1), self._sorted(columns, 0)
        by = np.ones((len(columns), 1)) if terms is None else self._sorted(terms, 0)
        sums = np.empty((len(weights), len(self.counts), by.shape[1], columns.shape[1]))
        if len(self.counts) == len(columns):
            np.multiply(weights[..., None, None], by[..., None] * columns[:, None], out=sums)
        elif sums.size:
            flat = sums.reshape(*sums.shape[:2], -1)
            for donor, (start, stop) in enumerate(pairwise(self._starts.tolist())):
                own = columns[start:stop]
                if terms is not None:
                    own = (by[start:stop, :, None] * own[:, None]).reshape(len(own), -1)
                np.matmul(weights[:, start:stop], own, out=flat[:, donor])
        return sums[:, :, 0] if terms is None else sums

    def products(self, weights: np.ndarray) -> np.ndarray:
        """X'WX: genes x rank x rank."""
        squares = weighted_products(weights, self.of_samples)
        return self.assembled(self.totals(weights), self.sums(weights, self.of_samples), squares)

    def assembled(self, totals: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """X'WX from the donors' sums of w and of w S, and from S'WS."""
        across = self.of_donors.T @ sums
        return np.block([[weighted_products(totals, self.of_donors), across], [across.mT, squares]])

    def _sorted(self, values: np.ndarray, axis: int) -> np.ndarray:
        return values if self._order is None else values.take(self._order, axis)


def weighted_products(weights: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """X' diag(w) X for each row w of `weights`, from products with X's pairs of columns."""
    if not (size := columns.shape[1]) or len(weights) < size / 8:
        return np.array([columns.T * own @ columns for own in weights]).reshape(
            len(weights), size, size
        )
    rows = max(PAIR_VALUES // size**2, 128)
    spans = (slice(start, start + rows) for start in range(0, len(columns), rows))
    parts = (weights[:, span] @ packed_outer(columns[span]) for span in spans)
    return unpack(reduce(np.add, parts), size)
