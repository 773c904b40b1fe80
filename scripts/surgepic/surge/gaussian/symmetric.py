"""Stacks of symmetric matrices kept as their upper triangles, which halves their products."""

from functools import cache

import numpy as np


def packed_outer(vectors: np.ndarray) -> np.ndarray:
    """Each row's outer product with itself: n x K to n x K(K + 1)/2."""
    first, second, _ = _triangle(vectors.shape[1])
    by_column = np.ascontiguousarray(vectors.T)
    products = by_column[first]
    products *= by_column[second]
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


def solve_each(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.linalg.solve(matrices, vectors[..., None])[..., 0]


@cache
def _triangle(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    first, second = np.triu_indices(size)
    places = np.empty((size, size), dtype=np.intp)
    places[first, second] = places[second, first] = np.arange(len(first))
    return first, second, places
