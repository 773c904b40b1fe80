"""P-values that may underflow, and their correction for multiple tests."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

LN_10 = np.log(10.0)
SMALLEST_DIRECT_P = 1e-280
HARMONIC_LOG10_P = -30  # below it, cot(pi p) is 1 / (pi p), and far above any other term
SIGNIFICANCE = 0.05  # of corrected p-values, wherever no setting names a level


def log10_p_of_z(z: ArrayLike) -> np.ndarray:
    """Base-10 logarithm of the two-sided normal p-value, accurate far below 1e-308."""
    return (special.log_ndtr(-np.abs(z)) + np.log(2.0)) / LN_10


def log10_p_of_t(t: np.ndarray, df: np.ndarray) -> np.ndarray:
    """Base-10 logarithm of the two-sided p-value of Student's t, accurate far below 1e-308."""
    if np.isinf(df).all():
        return log10_p_of_z(t)
    p = 2 * special.stdtr(df, -np.abs(t))
    log10_p = np.log10(np.maximum(p, SMALLEST_DIRECT_P))
    far = p < SMALLEST_DIRECT_P
    if far.any():
        log10_p[far] = _log_far_tail(t[far], df[far]) / LN_10
    return log10_p


def cauchy(p: np.ndarray, weights: np.ndarray, largest: float) -> np.ndarray:
    """Combine p-values along the first axis (Liu and Xie 2020). NaN is a test not made.

    None counts as more than `largest`, since a p of 1 would outweigh any other.
    """
    terms = 1 / np.tan(np.pi * p.clip(1e-300, largest))
    made = ~np.isnan(terms)
    total, weight = weights @ np.where(made, terms, 0), weights @ made
    return np.where(weight > 0, np.arctan2(weight, total) / np.pi, np.nan)


def log10_cauchy(log10_p: np.ndarray, weights: np.ndarray, largest: float) -> np.ndarray:
    """The same far below 1e-308, where it scales with its terms. Every test must be made."""
    shift = np.minimum(log10_p.min(axis=0) - HARMONIC_LOG10_P, 0)
    return np.log10(cauchy(10 ** np.minimum(log10_p - shift, 0), weights, largest)) + shift


def log10_p_of_f(f: np.ndarray, terms: np.ndarray, df: np.ndarray) -> np.ndarray:
    """Base-10 logarithm of the upper tail of F. Far out, it is the first term of its series."""
    p = special.fdtrc(terms, df, f)
    log10_p, far = np.log10(np.maximum(p, SMALLEST_DIRECT_P)), p < SMALLEST_DIRECT_P
    a, b, odds = df[far] / 2, terms[far] / 2, (terms * f / df)[far]
    front = -a * np.log1p(odds) - (b - 1) * np.log1p(1 / odds)
    log10_p[far] = (front - np.log(a) - special.betaln(a, b)) / LN_10
    return log10_p


def log10_t_tail(t: np.ndarray, df: ArrayLike) -> np.ndarray:
    """Base-10 logarithm of P(T > t), the one-sided p-value of Student's t."""
    beyond = log10_p_of_t(t, np.broadcast_to(df, t.shape)) - np.log10(2.0)
    return np.where(t > 0, beyond, np.log1p(-(10**beyond)) / LN_10)


def upper_z_of_log10_p(log10_p: ArrayLike) -> np.ndarray:
    """The normal quantile of 1 - p: large where p is small."""
    return -special.ndtri_exp(np.minimum(log10_p, 0.0) * LN_10)


def benjamini_hochberg(p: ArrayLike) -> np.ndarray:
    """False discovery rates. A missing p-value stays missing and does not count as a test."""
    # Scipy has this too, but importing its statistics takes longer than most jobs' work.
    values = np.asarray(p, dtype=float)
    tested = np.count_nonzero(~np.isnan(values))
    order, fdr = np.argsort(values, axis=None)[:tested][::-1], np.full(values.shape, np.nan)
    fdr.flat[order] = np.minimum.accumulate(values.flat[order] * tested / np.arange(tested, 0, -1))
    return fdr.clip(max=1)


def _log_far_tail(t: np.ndarray, df: np.ndarray) -> np.ndarray:
    """log I_x(df / 2, 1 / 2) at x = df / (df + t^2), from its series in powers of df / t^2.

    Where p is this small, t^2 exceeds 1,200, and each term is under a 200th of the one before.
    """
    half, odds = df / 2, df / t**2
    term, series = np.ones_like(t), np.ones_like(t)
    for n in range(6):
        term = term * -odds * (n + 0.5) / (half + 1 + n)
        series += term
    log_front = -half * np.log1p(1 / odds) + 0.5 * np.log1p(odds)
    return log_front - np.log(half) - special.betaln(half, 0.5) + np.log(series)
