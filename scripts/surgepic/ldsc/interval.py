"""A score test for each value of an enrichment, and the interval of the values that it accepts.

Chi-squares that fall low by chance also scatter less, so a low estimate comes with a small
jackknife error, and a symmetric interval ends below the truth far too often. As in Wilson's
interval for a proportion, each ratio r is judged by the error that it would have if it were true:

1. If r is true, g = numerator - r denominator has mean 0 (Fieller), and the added coefficient is
   best estimated by tau(r) = tau - g cov(tau, g) / var(g).
2. Each block's squared jackknife deviation of g is multiplied by v(tau(r)) / v(tau), with v the
   block's modelled variance. Their sum is the variance V of g under r.
3. A sum of scaled chi-squares is close to a gamma variable, whose third cumulant is V dV/dg. Wilson
   and Hilferty's cube root removes that skewness from g / sqrt(V).
4. The result is referred to t, with as many degrees of freedom as there are, in effect, blocks
   in v(tau(r)), less one (Satterthwaite).

Where v is the same in all blocks and at all coefficients, this is Fieller's interval.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from surgepic.ldsc.regression import LEAST_DF, jackknife_error
from surgepic.ldsc.variance import BlockVariances

ALPHA = 0.05
# That of one chi-square. No sum of squared normal variables has more.
MOST_SKEWNESS = np.sqrt(8)
# Distances from the estimate, in errors, at which an end is sought. Beyond the last it is infinite.
STEPS = np.append(np.geomspace(0.5, 64, 22), np.geomspace(128, 2**20, 6))
HALVINGS = 24


@dataclass(frozen=True)
class RatioTest:
    """P ratios. The first three arrays are fits x P."""

    numerator: np.ndarray
    denominator: np.ndarray
    coefficient: np.ndarray
    variances: BlockVariances

    def p_value(self, ratio: np.ndarray) -> np.ndarray:
        """Two-sided, for one hypothesis about each ratio."""
        blocks, fitted = len(self.coefficient) - 1, self.coefficient[0]
        contrast = self.numerator - ratio * self.denominator
        deviations = contrast[1:] - contrast[1:].mean(axis=0)
        squares = deviations**2
        gain = (deviations * (self.coefficient[1:] - fitted)).sum(axis=0) / squares.sum(axis=0)
        supposed = fitted - gain * contrast[0]

        parts = self.variances.at(supposed)
        total = parts.sum(axis=0)
        rescaled = squares * parts / self.variances.at(fitted)
        error = np.sqrt(rescaled.sum(axis=0) * (blocks - 1) / blocks)
        skewness = error * gain * self.variances.total_slope(supposed) / total
        # A huge supposed coefficient puts all the variance in one block, and df would reach 0.
        # It stops at the least with which an annotation is tested at all.
        df = np.maximum(total**2 / (parts**2).sum(axis=0) - 1, LEAST_DF)
        score = without_skewness(contrast[0] / error, skewness.clip(-MOST_SKEWNESS, MOST_SKEWNESS))
        return 2 * stdtr(df, -np.abs(score))


def without_skewness(score: np.ndarray, skewness: np.ndarray) -> np.ndarray:
    """The normal deviate of a standardised gamma variable, in a form that holds at skewness 0."""
    root = np.cbrt(1 + skewness * score / 2)
    return 3 * score / (root**2 + root + 1) + skewness / 6


def interval_and_p(test: RatioTest, null: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The nearest rejected ratio on each side of the estimate, and the p-value of `null`.

    Far out, a ratio may be accepted again, only because it would be so noisy. It stays outside the
    interval, and to agree with that, `null` gets the least p-value on the way to it.
    """
    estimate = test.numerator[0] / test.denominator[0]
    error = jackknife_error(test.numerator - estimate * test.denominator)
    unit = error / np.abs(test.denominator[0])
    p = test.p_value(np.full_like(estimate, null))
    ends = []
    for step in (-unit, unit):
        to_null = (null - estimate) / step
        # The null is one of the steps, so that its own verdict is never passed over.
        steps = np.sort(np.vstack([np.outer(STEPS, np.ones_like(step)), to_null.clip(0)]), axis=0)
        values = np.array([test.p_value(estimate + one * step) for one in steps])
        p = np.minimum(p, np.where((steps > 0) & (steps < to_null), values, 1).min(axis=0))
        rejected = values < ALPHA
        outer = np.where(rejected, steps, steps[-1]).min(axis=0)
        inner = np.where(steps < outer, steps, 0).max(axis=0)
        for _ in range(HALVINGS):
            middle = (inner + outer) / 2
            beyond = test.p_value(estimate + middle * step) < ALPHA
            inner, outer = np.where(beyond, inner, middle), np.where(beyond, middle, outer)
        ends.append(estimate + step * np.where(rejected.any(axis=0), outer, np.inf))
    return ends[0], ends[1], p
