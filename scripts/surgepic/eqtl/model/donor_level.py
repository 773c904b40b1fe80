"""A gene's standard test as a plain regression with one row for each donor.

In the symbols of `mixed_model`, let S be the roots of the donors' weights G, and let inv(S) F have
the left singular vectors D and the squared singular values s, the shares of each covariate that lie
between donors. Then Z'PZ = S (I - D s D') S = A'A, with A = (I - D (1 - sqrt(1 - s)) D') S. So a
variant g becomes A g, the response solves A'y = Z'Py, and their products are those of the model.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from surgepic.eqtl.model.genotypes import Window
from surgepic.genome.susie import FineMap, fine_map
from surgepic.matrices import centred

WHOLE_SHARE = 1 - 1e-6  # a covariate with more is the donors' own, and takes a degree of freedom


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

    def permutable(self) -> Self:
        """The nearest model whose donors can be permuted: a covariate is their own, or left out."""
        if (self.shares == 1).all():
            return self
        own = self.shares > 0.5
        return replace(self, directions=self.directions[:, own], shares=np.ones(own.sum()))

    def adjusted(self, rows: np.ndarray) -> np.ndarray:
        """Rows over the donors, times A inv(S), which is symmetric."""
        return rows - (rows @ self.directions * (1 - self._kept)) @ self.directions.T

    def variants(self, dosages: np.ndarray) -> np.ndarray:
        """A g, scaled to length 1, for each row of variants x donors."""
        rows = self.adjusted(centred(dosages) * self.scales)
        rows /= (np.sqrt(np.vecdot(rows, rows)) + 1e-30)[:, None]
        return rows

    def information(self, window: Window) -> np.ndarray:
        """Each variant's |A g|², without forming A g."""
        loadings = self.directions * self.scales[:, None] * np.sqrt(1 - self._kept**2)
        parts = []
        for _, block in window.blocks():
            overlap = block.main @ loadings
            parts.append(block.main_squared @ self.scales**2 - np.vecdot(overlap, overlap))
        return np.concatenate(parts).clip(1e-30)

    def fine_map(self, window: Window, tested: np.ndarray, information: np.ndarray) -> FineMap:
        """Of the `tested` places. `information` is that of every variant of the window."""
        y, chosen = self.response, np.isin(np.arange(len(window.rows)), tested)
        parts = [
            block.main if chosen[at].all() else block.main[chosen[at]]
            for at, block in window.blocks()
        ]
        dosages = np.vstack(parts) if len(parts) > 1 else parts[0]
        variants = _UnitVariants(self, dosages, information[tested] ** -0.5)
        return fine_map(
            variants,
            variants @ y / np.sqrt(self.inflation),
            squares=max(self.squares or 0, y @ y),
            n=max(len(y) - int((self._kept == 0).sum()), 2),
        )


@dataclass(frozen=True)
class _UnitVariants:
    """Stands for `regression.variants(dosages)`, which takes longer to form than to fit."""

    regression: DonorRegression
    dosages: np.ndarray
    gains: np.ndarray  # 1 / |A g|

    __array_ufunc__ = None  # so that `array @ self` comes here

    @property
    def shape(self) -> tuple[int, ...]:
        return self.dosages.shape

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        return self.regression.variants(self.dosages[rows])

    def __matmul__(self, by_donor: np.ndarray) -> np.ndarray:
        gene = self.regression
        return self.gains * (self.dosages @ (gene.adjusted(by_donor) * gene.scales))

    def __rmatmul__(self, by_variant: np.ndarray) -> np.ndarray:
        gene = self.regression
        # `@` would keep other threads waiting, as it does for any result of up to 500 numbers.
        return gene.adjusted(np.dot(by_variant * self.gains, self.dosages) * gene.scales)


def donor_directions(between: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """D and s, from inv(S) F."""
    # No share exceeds 1, so columns of that length are orthogonal already.
    if (np.vecdot(between.T, between.T) > WHOLE_SHARE).all():
        return between, np.ones(between.shape[1])
    shares, turns = np.linalg.eigh(between.T @ between)
    some = shares > 1 - WHOLE_SHARE
    return between @ turns[:, some] / np.sqrt(shares[some]), shares[some]
