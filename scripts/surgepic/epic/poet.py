"""POET: a correlation matrix from a few factors plus thresholded residual covariances.

Fan, Liao and Mincheva (2013), with the settings of the EPIC authors. Thresholding sets most
residual covariances to zero, and docs/methods/epic.md derives the two shortcuts that this allows.
"""

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from surgepic.compiled import compiled
from surgepic.epic.covariance import Covariance, as_correlation

FACTORS = 2
# The last leaves only the residual variances, which is always positive semi-definite.
THRESHOLD_CONSTANTS = (1.5, 1.8, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 1e12)
ROUNDING = 1e-10
LANCZOS_FROM = 100  # variants; below this a full eigendecomposition is quicker
SCREEN_MARGIN = 1.01  # above the worst error of 100,000 positive terms summed in single precision


def poet(covariance: Covariance) -> tuple[np.ndarray, float]:
    """The shrunken correlation of some variants, and the threshold constant C used.

    C is the first of `THRESHOLD_CONSTANTS` that leaves the matrix positive semi-definite.
    """
    rows, matrix = covariance
    n_variants, n_people = rows.shape
    vectors = _leading_eigenvectors(matrix)
    factors = vectors.T @ rows
    loadings = vectors * np.linalg.norm(factors, axis=1)
    # The copy avoids NumPy's symmetric product, which is slow for so few columns.
    common = loadings @ loadings.T.copy()
    squares = vectors @ factors
    np.square(np.subtract(rows, squares, out=squares), out=squares)
    half = squares[:, : n_people // 2].astype(np.float32)
    partial_sums = half @ half.T

    rate = 1 / np.sqrt(n_variants) + np.sqrt(np.log(n_variants) / n_people)
    padding = ROUNDING * np.diag(matrix)
    for constant in THRESHOLD_CONSTANTS:
        shrunken = _thresholded(matrix, common, squares, partial_sums, constant * rate)
        sure = _is_sparse_definite(shrunken, padding)
        shrunken += common
        if sure or _is_definite(shrunken, padding):
            break
    return as_correlation(shrunken), constant


def _leading_eigenvectors(matrix: np.ndarray) -> np.ndarray:
    if len(matrix) < LANCZOS_FROM:
        return np.linalg.eigh(matrix)[1][:, -FACTORS:]
    # This product reads one triangle, so the matrix is likelier to stay in the processor's cache.
    product = LinearOperator(matrix.shape, lambda v: linalg.blas.dsymv(1, matrix.T, v), dtype=float)
    # A fixed start, so that a rerun gives the same bits.
    start = np.cos(np.arange(len(matrix)))
    return eigsh(product, FACTORS, which="LA", v0=start, tol=1e-11)[1]


@compiled(fastmath={"reassoc", "contract"}, error_model="numpy")
def _thresholded(
    matrix: np.ndarray,
    common: np.ndarray,
    squares: np.ndarray,
    partial_sums: np.ndarray,
    level: float,
) -> np.ndarray:
    """`matrix - common`, soft-thresholded at `level` x sd(u_i u_j) off the diagonal.

    `squares` holds u² / n for n people, and `partial_sums` its rows' products over some of them.
    """
    size, n = squares.shape
    needed = SCREEN_MARGIN * (1 + (n - 1) / (n * level**2)) / n
    kept = np.zeros((size, size))
    for one in range(size):
        kept[one, one] = matrix[one, one] - common[one, one]
        for other in range(one):
            residual = matrix[one, other] - common[one, other]
            # The other people can only raise the threshold.
            if partial_sums[one, other] > needed * residual * residual:
                continue
            total = 0.0
            for person in range(n):
                total += squares[one, person] * squares[other, person]
            sd = np.sqrt(abs(n * total - residual * residual) * n / (n - 1))
            excess = abs(residual) - level * sd
            if excess > 0:
                kept[one, other] = kept[other, one] = np.copysign(excess, residual)
    return kept


@compiled(fastmath={"reassoc", "contract"}, error_model="numpy")
def _is_sparse_definite(matrix: np.ndarray, padding: np.ndarray) -> bool:
    """As `_is_definite`, but quick where rows start with zeros, as their Cholesky factor's do."""
    size = len(matrix)
    factor, starts = np.empty((size, size)), np.empty(size, np.int64)
    for row in range(size):
        start = 0
        while start < row and matrix[row, start] == 0:
            start += 1
        starts[row] = start
        for column in range(start, row + 1):
            left, shared = matrix[row, column], max(start, starts[column])
            one, other = factor[row, shared:column], factor[column, shared:column]
            for place in range(len(one)):
                left -= one[place] * other[place]
            if column < row:
                factor[row, column] = left / factor[column, column]
            elif left + padding[row] > 0:
                factor[row, row] = np.sqrt(left + padding[row])
            else:
                return False
    return True


def _is_definite(matrix: np.ndarray, padding: np.ndarray) -> bool:
    """Whether it is positive definite, with `padding` added to its diagonal."""
    padded = matrix + np.diag(padding)
    return linalg.lapack.dpotrf(padded.T, lower=True, overwrite_a=True, clean=False)[1] == 0
