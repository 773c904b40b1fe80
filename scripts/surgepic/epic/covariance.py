"""The covariance of a run of variants, from which overlapping windows each take their part."""

from typing import NamedTuple

import numpy as np

from surgepic.matrices import centred


class Covariance(NamedTuple):
    rows: np.ndarray  # variants x people: centred dosages, over the root of the number of people
    matrix: np.ndarray  # rows @ rows.T

    @classmethod
    def of(cls, dosages: np.ndarray) -> "Covariance":
        rows = centred(dosages)
        rows *= 1 / np.sqrt(rows.shape[1])
        return cls(rows, rows @ rows.T)

    def among(self, places: np.ndarray) -> "Covariance":
        return Covariance(self.rows.take(places, axis=0), submatrix(self.matrix, places))


def submatrix(matrix: np.ndarray, places: np.ndarray) -> np.ndarray:
    return matrix.take(places, axis=0).take(places, axis=1)


def as_correlation(matrix: np.ndarray) -> np.ndarray:
    """Scale a covariance matrix in place."""
    scale = 1 / np.sqrt(np.diag(matrix))
    matrix *= scale
    matrix *= scale[:, None]
    np.fill_diagonal(matrix, 1)
    return matrix
