"""Null tails of the gene statistics, as base-10 logarithms that never underflow."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from surgepic.pvalues import LN_10, log10_cauchy, log10_p_of_z

# The path of integration: a hyperbola that leaves the real axis upwards and leans to the right,
# where the integrand dies away. On it the trapezoid rule converges geometrically.
_STEP, _LEAN = 0.08, 0.5
_NODES = np.arange(90) * _STEP
_PATH = 1j * np.sinh(_NODES) + _LEAN * (np.cosh(_NODES) - 1)
_STRIDES = (1j * np.cosh(_NODES) + _LEAN * np.sinh(_NODES)) * np.where(_NODES, _STEP, _STEP / 2)
# Candidates for the saddlepoint, either side of the pole at 0 and left of the branch point at 1/2.
_RIGHT = special.expit(np.linspace(-8, 28, 145)) / 2
_LEFT = -np.exp(np.linspace(40, -8, 97))
_SMALLEST = 1e-15

# A z-score rounded to 0 has p = 1, whose Cauchy quantile would cancel any signal.
ACAT_LARGEST_P = 0.999


def log10_tail(statistic: ArrayLike, weights: np.ndarray) -> np.ndarray:
    """log10 P(sum of weights x independent 1-df chi-squares > statistic), for any shape of it.

    The moment generating function is inverted along a path through the saddlepoint, so the
    relative error is near 1e-9 however small the tail. K equal weights give the chi-square tail.
    """
    scaled = weights / weights.max()
    quantile = np.maximum(np.asarray(statistic, dtype=float) / weights.max(), _SMALLEST)
    upper = quantile >= scaled.sum()
    log_p = np.empty(quantile.shape)
    if upper.any():
        log_p[upper] = _log_integral(quantile[upper], scaled, _RIGHT)
    if not upper.all():
        # Left of the pole the same integral gives the lower tail.
        log_p[~upper] = np.log1p(-np.exp(_log_integral(quantile[~upper], scaled, _LEFT)))
    return log_p / LN_10


def _log_integral(quantile: np.ndarray, weights: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """log |(1 / 2 pi i) integral of M(t) exp(-t q) / t dt|, crossing the axis within `grid`."""
    # Any crossing gives the same integral, so an interpolated saddlepoint costs no accuracy.
    saddle_quantiles = (weights / (1 - 2 * np.outer(grid, weights))).sum(axis=1) - 1 / grid
    saddle = np.interp(quantile, saddle_quantiles, grid)
    remaining = 1 - 2 * np.outer(saddle, weights)
    tilted = 2 * weights / remaining
    width = 1 / np.sqrt(np.square(tilted).sum(axis=1) / 2 + 1 / saddle**2)

    offsets = np.outer(width, _PATH)
    real = 1 - offsets.real[:, :, None] * tilted[:, None, :]
    imaginary = -offsets.imag[:, :, None] * tilted[:, None, :]
    # The complex logarithm, in parts: several times faster than NumPy's.
    log_mgf = -np.log(real**2 + imaginary**2).sum(axis=2) / 4
    log_mgf = log_mgf - 0.5j * np.arctan2(imaginary, real).sum(axis=2)
    integrand = np.exp(log_mgf - offsets * quantile[:, None]) / (saddle[:, None] + offsets)
    integral = np.abs((integrand @ _STRIDES).imag) * width / np.pi
    return np.log(integral) - np.log(remaining).sum(axis=1) / 2 - saddle * quantile


def log10_acat(z: np.ndarray) -> np.ndarray:
    """The Cauchy combination (Liu et al. 2019) of z-scores along the first axis, equal weights."""
    return log10_cauchy(log10_p_of_z(z), np.ones(len(z)), ACAT_LARGEST_P)
