"""Rows and columns made ready for products: centred, scaled, or orthonormal."""

import numpy as np

from surgepic.errors import InputError

# A unit column adds no rank if less of it is new, as of a copy in single precision.
RANK_TOLERANCE = 1e-6
ROUNDING = 1e-12
VALUES_PER_BLOCK = 2**22


def donor_starts(donors: np.ndarray) -> np.ndarray:
    """The first sample of each donor, where each donor's samples lie together."""
    return np.flatnonzero(np.diff(donors, prepend=-1))


def centred(values: np.ndarray) -> np.ndarray:
    return values - values.mean(axis=1, keepdims=True)


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Centred rows of length one, so that their products are correlations. Constants become 0."""
    rows = centred(values)
    lengths = np.sqrt(np.vecdot(rows, rows))
    rows *= 1 / np.where(lengths > 0, lengths, 1)[:, None]
    return rows


def covariate_basis(covariates: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span an intercept and the covariates: samples x rank."""
    require_finite(covariates, "covariates")
    varying = covariates[:, np.ptp(covariates, axis=0) > 0]
    intercept = np.full(len(covariates), len(covariates) ** -0.5)
    return np.column_stack([intercept, basis(varying - varying.mean(axis=0))])


def basis(columns: np.ndarray) -> np.ndarray:
    """Orthonormal columns with the same span, whatever the units of each."""
    lengths = np.linalg.norm(columns, axis=0)
    units = columns[:, lengths > 0] / lengths[lengths > 0]
    directions, sizes, _ = np.linalg.svd(units, full_matrices=False)
    return directions[:, sizes > RANK_TOLERANCE]


def require_finite(values: np.ndarray, what: str) -> None:
    if not np.isfinite(values).all():
        raise InputError(f"There are missing or infinite {what}. Impute or remove them first.")


def standard_columns(values: np.ndarray) -> np.ndarray:
    """A copy in which each column has mean 0 and variance 1."""
    values = np.asarray(values, dtype=float)
    return (values - values.mean(axis=0)) / values.std(axis=0)


def standardise(values: np.ndarray) -> np.ndarray:
    """Give each row mean 0 and variance 1, in place. Returns which rows vary; the rest become 0."""
    varying = varies(values)
    size = max(VALUES_PER_BLOCK // max(values.shape[1], 1), 1)
    for start in range(0, len(values), size):
        rows = slice(start, start + size)
        block = values[rows] - values[rows].mean(axis=1, keepdims=True, dtype=float)
        block[~varying[rows]] = 0
        # Squares of values on extreme scales would overflow or vanish.
        block /= np.where(varying[rows], np.abs(block).max(axis=1), 1)[:, None]
        values[rows] = block / np.where(varying[rows], block.std(axis=1), 1)[:, None]
    return varying


def fill_with_means(values: np.ndarray, missing: np.ndarray) -> None:
    for row in np.flatnonzero(missing.any(axis=1)):
        values[row, missing[row]] = values[row, ~missing[row]].mean()


def varies(values: np.ndarray) -> np.ndarray:
    """Which rows differ by more than rounding, missing values aside."""
    lowest, highest = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    return highest - lowest > ROUNDING * np.maximum(np.abs(lowest), np.abs(highest))
