"""POET: a correlation matrix from a few factors plus thresholded residual covariances.

Fan, Liao and Mincheva (2013), with the settings of the EPIC authors.
"""

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import eigsh

from surgepic.matrices import centred

FACTORS = 2
# The last leaves only the residual variances, which is always positive semi-definite.
THRESHOLD_CONSTANTS = (1.5, 1.8, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 1e12)
ROUNDING = 1e-10
LANCZOS_FROM = 100  # variants; below this a full eigendecomposition is quicker


def poet(dosages: np.ndarray) -> tuple[np.ndarray, float]:
    """The shrunken correlation of a variants x people array, and the threshold constant C used.

    C is the first of `THRESHOLD_CONSTANTS` that leaves the matrix positive semi-definite.
    """
    rows = centred(dosages)
    n_variants, n_people = rows.shape
    rows /= np.sqrt(n_people)
    covariance = rows @ rows.T
    vectors = _leading_eigenvectors(covariance)
    factors = vectors.T @ rows
    rows -= vectors @ factors
    loadings = vectors * np.linalg.norm(factors, axis=1)
    residual = covariance - loadings @ loadings.T

    threshold = _product_sd(rows, residual)
    threshold *= 1 / np.sqrt(n_variants) + np.sqrt(np.log(n_variants) / n_people)
    scale = 1 / np.sqrt(np.diag(covariance))
    for constant in THRESHOLD_CONSTANTS:
        # Soft thresholding takes away what lies within the threshold.
        removed = np.minimum(np.abs(residual), constant * threshold)
        correlation = covariance - np.copysign(removed, residual, out=removed)
        correlation *= scale
        correlation *= scale[:, None]
        np.fill_diagonal(correlation, 1)
        if _is_semidefinite(correlation):
            break
    return correlation, constant


def _leading_eigenvectors(covariance: np.ndarray) -> np.ndarray:
    if len(covariance) < LANCZOS_FROM:
        return np.linalg.eigh(covariance)[1][:, -FACTORS:]
    # A fixed start, so that a rerun gives the same bits.
    start = np.cos(np.arange(len(covariance)))
    return eigsh(covariance, FACTORS, which="LA", v0=start, tol=1e-11)[1]


def _product_sd(residuals: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """sd(u_i u_j) over people, for residuals u that were divided by sqrt(people)."""
    n_people = residuals.shape[1]
    squares = np.square(residuals)
    variance = squares @ squares.T
    variance *= n_people
    variance -= np.square(covariance)
    variance *= n_people / (n_people - 1)
    return np.sqrt(np.abs(variance, out=variance), out=variance)


def _is_semidefinite(correlation: np.ndarray) -> bool:
    padded = correlation.copy()
    np.fill_diagonal(padded, 1 + ROUNDING)
    return linalg.lapack.dpotrf(padded.T, lower=True, overwrite_a=True, clean=False)[1] == 0
