"""A gene's standard test as a plain regression with one row for each donor.

In the symbols of `mixed_model`, let S be the roots of the donors' weights G, and let inv(S) F have
the left singular vectors D and the squared singular values s, the shares of each covariate that lie
between donors. Then Z'PZ = S (I - D s D') S = A'A, with A = (I - D (1 - sqrt(1 - s)) D') S. So a
variant g becomes A g, the response solves A'y = Z'Py, and their products are those of the model.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surgepic.genome.susie import FineMap, fine_map
from surgepic.matrices import centred

WHOLE_SHARE = 1 - 1e-6  # a covariate with more is the donors' own, and takes a degree of freedom
BLOCK_VALUES = 2**20


@dataclass(frozen=True)
class DonorRegression:
    scales: np.ndarray  # S
    directions: np.ndarray  # D
    shares: np.ndarray  # s
    residuals: np.ndarray  # inv(S) Z'Py
    squares: float | None  # y'Py, where donors have one sample; it has the `shortfall` of counts
    inflation: float  # of a test's variance, by relatives
    doubt: float  # the share of an effect that a mistake in the ambient counts would hide

    @cached_property
    def _kept(self) -> np.ndarray:
        return np.sqrt(np.where(self.shares < WHOLE_SHARE, 1 - self.shares, 0))

    @cached_property
    def response(self) -> np.ndarray:
        gains = np.divide(1, self._kept, out=np.zeros_like(self._kept), where=self._kept > 0)
        return self.residuals + self.directions @ ((gains - 1) * (self.residuals @ self.directions))

    def variants(self, dosages: np.ndarray) -> np.ndarray:
        """A g, scaled to length 1, for each row of variants x donors."""
        rows = centred(dosages) * self.scales
        rows -= (rows @ self.directions * (1 - self._kept)) @ self.directions.T
        rows /= (np.sqrt(np.vecdot(rows, rows)) + 1e-30)[:, None]
        return rows

    def fine_map(self, dosages: Callable[[np.ndarray], np.ndarray], count: int) -> FineMap:
        """`dosages` gives some of the `count` variants x donors."""
        y, variants = self.response, np.empty((count, len(self.scales)))
        for rows in np.array_split(np.arange(count), 1 + variants.size // BLOCK_VALUES):
            variants[rows] = self.variants(dosages(rows))
        return fine_map(
            variants,
            variants @ y / np.sqrt(self.inflation),
            squares=max(self.squares or 0, y @ y),
            n=max(len(y) - int((self._kept == 0).sum()), 2),
        )


def donor_directions(between: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """D and s, from inv(S) F."""
    shares, turns = np.linalg.eigh(between.T @ between)
    some = shares > 1 - WHOLE_SHARE
    return between @ turns[:, some] / np.sqrt(shares[some]), shares[some]
