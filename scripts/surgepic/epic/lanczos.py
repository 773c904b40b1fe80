"""The few leading eigenvectors of a covariance matrix, by Lanczos' method.

POET needs them twice for every gene, and SciPy's ARPACK spends more time between its products
than on them.
"""

import numpy as np
from scipy import linalg

from surgepic.compiled import compiled

LANCZOS_FROM = 50  # rows; below this a full eigendecomposition is quicker
CHECKED_STEPS = (22, 28, 34, 40, 46, 54, 64, 80, 110, 150)
TOLERANCE = 1e-11  # of |A v - value v| / value
BREAKDOWN = 1e-8  # of a step's length against the first product's

_kernel = compiled(fastmath={"reassoc", "contract"}, error_model="numpy")


def leading_eigenvectors(matrix: np.ndarray, count: int) -> np.ndarray:
    """As rows, from the lower triangle of a positive semi-definite matrix."""
    size, done = len(matrix), 0
    basis = np.empty((CHECKED_STEPS[-1] + 1, size))
    # A fixed start, so that a rerun gives the same bits.
    start = np.cos(np.arange(size))
    basis[0] = start / np.linalg.norm(start)
    diagonal, lengths = np.empty((2, CHECKED_STEPS[-1]))
    for steps in CHECKED_STEPS if size >= LANCZOS_FROM else ():
        if steps >= size or not _extend(matrix, basis, diagonal, lengths, done, steps):
            break
        done = steps
        _, values, vectors, failed = linalg.lapack.dstemr(
            diagonal[:steps], lengths[:steps].copy(), 2, 0, 0, steps - count + 1, steps
        )
        # In the basis the matrix is tridiagonal, and only its last step leads out of the basis.
        residuals = lengths[steps - 1] * np.abs(vectors[-1, :count])
        if not failed and (residuals <= TOLERANCE * values[:count]).all():
            return vectors[:, :count].T @ basis[:steps]
    return np.ascontiguousarray(np.linalg.eigh(np.tril(matrix))[1][:, -count:].T)


@_kernel
def _multiply(lower: np.ndarray, vector: np.ndarray, product: np.ndarray) -> None:
    """Each entry serves its row and its column. Four rows share a pass over the two vectors."""
    product[:] = 0
    for top in range(len(lower) % 4, len(lower), 4):
        a, b, c, d = lower[top], lower[top + 1], lower[top + 2], lower[top + 3]
        va, vb, vc, vd = vector[top], vector[top + 1], vector[top + 2], vector[top + 3]
        ta = tb = tc = td = 0.0
        for k in range(top):
            ea, eb, ec, ed, v = a[k], b[k], c[k], d[k], vector[k]
            ta, tb, tc, td = ta + ea * v, tb + eb * v, tc + ec * v, td + ed * v
            product[k] += ea * va + eb * vb + ec * vc + ed * vd
        product[top], product[top + 1], product[top + 2], product[top + 3] = ta, tb, tc, td
    # That leaves the blocks on the diagonal.
    for row in range(len(lower)):
        for column in range(max(0, row - (row - len(lower)) % 4), row):
            product[row] += lower[row, column] * vector[column]
            product[column] += lower[row, column] * vector[row]
        product[row] += lower[row, row] * vector[row]


@_kernel
def _extend(
    matrix: np.ndarray,
    basis: np.ndarray,
    diagonal: np.ndarray,
    lengths: np.ndarray,
    first: int,
    stop: int,
) -> bool:
    """Add orthonormal rows to the basis. False if the matrix leads to no new direction."""
    size = len(matrix)
    for step in range(first, stop):
        old, new = basis[step], basis[step + 1]
        _multiply(matrix, old, new)
        # In exact arithmetic it overlaps only the last two rows. Rounding brings back the others,
        # so a second pass takes out all.
        diagonal[step] = 0
        for lowest in (max(step - 1, 0), 0):
            for earlier in range(lowest, step + 1):
                overlap = 0.0
                for place in range(size):
                    overlap += basis[earlier, place] * new[place]
                for place in range(size):
                    new[place] -= overlap * basis[earlier, place]
            diagonal[step] += overlap
        square = 0.0
        for place in range(size):
            square += new[place] * new[place]
        lengths[step] = np.sqrt(square)
        if not lengths[step] > BREAKDOWN * (diagonal[0] + lengths[0]):
            return False
        for place in range(size):
            new[place] *= 1 / lengths[step]
    return True
