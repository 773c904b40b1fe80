"""Gene tests for thousands of replicates, with their exact tails interpolated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import interpolate, special

from surgepic.epic.sliding import ChiSquareTest
from surgepic.epic.snp_mean import MeanTest
from surgepic.pvalues import LN_10, upper_z_of_log10_p

Tail = Callable[[np.ndarray], np.ndarray]
# In null means. A statistic beyond the last counts as the last, where p is below 1e-80.
GRID = np.concatenate([np.geomspace(1e-7, 0.2, 12), np.geomspace(0.25, 400, 44)])
LOWEST_Z = -5


@dataclass(frozen=True)
class QuickChiSquare(ChiSquareTest):
    @cached_property
    def _exact(self) -> Tail:
        return _interpolated(partial(super().log10_p, exact_tail=True), self.weights.sum())

    @cached_property
    def _published(self) -> Tail:
        return _interpolated(partial(super().log10_p, exact_tail=False), self.df)

    def log10_p(self, chisq: np.ndarray, *, exact_tail: bool) -> np.ndarray:
        return self._exact(chisq) if exact_tail else self._published(chisq)


@dataclass(frozen=True)
class QuickMean(MeanTest):
    @cached_property
    def _tail(self) -> Tail:
        return _interpolated(super().log10_p, 1)

    def log10_p(self, statistic: np.ndarray) -> np.ndarray:
        return self._tail(statistic)


def _interpolated(log10_p: Tail, mean: float) -> Tail:
    """The normal quantile of a sum of chi-squares is nearly linear in its cube root."""
    grid = mean * GRID
    z = upper_z_of_log10_p(log10_p(grid))
    grid, z = grid[z > LOWEST_Z], z[z > LOWEST_Z]
    curve = interpolate.CubicSpline(np.cbrt(grid), z)
    return lambda value: special.log_ndtr(-curve(np.cbrt(value.clip(grid[0], grid[-1])))) / LN_10
