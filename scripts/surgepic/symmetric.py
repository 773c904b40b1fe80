"""Stacks of small symmetric matrices. Packed as upper triangles, their products cost half."""

from functools import cache

import numpy as np


def packed_outer(vectors: np.ndarray) -> np.ndarray:
    """Each row's outer product with itself: n x K to n x K(K + 1)/2."""
    size, by_column = vectors.shape[1], np.ascontiguousarray(vectors.T)
    products = np.empty((size * (size + 1) // 2, len(vectors)), vectors.dtype)
    for k, start in enumerate(_triangle(size)[2].diagonal()):
        np.multiply(by_column[k], by_column[k:], out=products[start : start + size - k])
    return products.T


def pack(matrices: np.ndarray) -> np.ndarray:
    first, second, _ = _triangle(matrices.shape[-1])
    return matrices[..., first, second]


def unpack(packed: np.ndarray, size: int) -> np.ndarray:
    return packed.take(_triangle(size)[2], axis=-1)


def packed_diagonal(packed: np.ndarray, size: int) -> np.ndarray:
    return packed.take(_triangle(size)[2].diagonal(), axis=-1)


def diagonals(matrices: np.ndarray) -> np.ndarray:
    """A view of each matrix's diagonal that can be written to."""
    return np.einsum("nkk->nk", matrices)


def invert_each(matrices: np.ndarray) -> np.ndarray:
    """The inverse of each positive definite matrix in a stack: n x q x q.

    Gauss-Jordan steps on the whole stack are several times faster than a LAPACK call for each.
    """
    work = np.moveaxis(matrices, 0, -1).copy()
    for k in range(len(work)):
        column = work[:, k].copy()
        work[:, k] = 0.0
        work[k, k] = 1.0
        row = work[k] / column[k]
        work -= column[:, None] * row
        work[k] = row
    return np.ascontiguousarray(np.moveaxis(work, -1, 0))


def log_determinants(matrices: np.ndarray) -> np.ndarray:
    """Of positive definite matrices."""
    return 2 * np.log(np.linalg.cholesky(matrices).diagonal(axis1=-2, axis2=-1)).sum(axis=-1)


def root(matrix: np.ndarray) -> np.ndarray:
    """The symmetric square root of one positive semidefinite matrix."""
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(values.clip(0)) @ vectors.T


def solve_each(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.linalg.solve(matrices, vectors[..., None])[..., 0]


@cache
def _triangle(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    first, second = np.triu_indices(size)
    places = np.empty((size, size), dtype=np.intp)
    places[first, second] = places[second, first] = np.arange(len(first))
    return first, second, places
