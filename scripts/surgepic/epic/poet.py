"""POET: a correlation matrix from a few factors plus thresholded residual covariances.

Fan, Liao and Mincheva (2013), with the settings of the EPIC authors. Thresholding sets most
residual covariances to zero, and docs/methods/epic.md derives the shortcuts that this allows.
"""

import numpy as np
from scipy import linalg

from surgepic.compiled import compiled
from surgepic.epic.covariance import Genotypes
from surgepic.epic.lanczos import leading_eigenvectors

FACTORS = 2  # the kernels below are written out for two
# The last leaves only the residual variances, which is always positive semi-definite.
THRESHOLD_CONSTANTS = (1.5, 1.8, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 1e12)
ROUNDING = 1e-10
SCREEN_MARGIN = 1.01  # above the worst error of 100,000 positive terms summed in single precision

_kernel = compiled(fastmath={"reassoc", "contract"}, error_model="numpy")


class Poet:
    """A run of variants, of which overlapping windows each take their part."""

    def __init__(self, dosages: np.ndarray) -> None:
        genotypes = Genotypes(dosages)
        self._dosages, self._means = genotypes.dosages, genotypes.dosages.mean(axis=1)
        self._covariance = genotypes.covariances(genotypes)
        self._scales = genotypes.scales

    def unshrunken(self, places: np.ndarray) -> np.ndarray:
        """The correlation of the variants in these places."""
        scales = self._scales[places]
        return submatrix(self._covariance, places) * scales * scales[:, None]

    def shrunken(self, places: np.ndarray) -> tuple[np.ndarray, float]:
        """Their shrunken correlation, and the threshold constant C used.

        C is the first of `THRESHOLD_CONSTANTS` that leaves the matrix positive semi-definite.
        """
        size, n = len(places), self._dosages.shape[1]
        if size <= FACTORS:  # the factors leave no residuals
            return self.unshrunken(places), THRESHOLD_CONSTANTS[0]
        covariance, scales = np.empty((size, size)), self._scales[places]
        _take_lower(self._covariance, places, covariance)
        vectors = leading_eigenvectors(covariance, FACTORS)
        factors, squares = np.zeros((FACTORS, n)), np.empty((size, n))
        half = np.empty((size, n // 2), np.float32)
        _square_residuals(self._dosages, self._means, places, vectors, factors, squares, half)
        partial_sums = linalg.blas.ssyrk(1, half.T, trans=1).T
        loadings = vectors * np.sqrt(np.vecdot(factors, factors) / n)[:, None]

        rate, scaled = 1 / np.sqrt(size) + np.sqrt(np.log(size) / n), loadings * scales
        for constant in THRESHOLD_CONSTANTS:
            sparse = np.zeros((size, size))
            _threshold(covariance, loadings, squares, partial_sums, constant * rate, scales, sparse)
            sure = _is_sparse_definite(sparse, ROUNDING)
            whole = linalg.blas.dgemm(1, scaled.T, scaled, 1, sparse.T, overwrite_c=True).T
            np.fill_diagonal(whole, 1)
            if sure or _is_semidefinite(whole):
                break
        return whole, constant


def poet(dosages: np.ndarray) -> tuple[np.ndarray, float]:
    """`Poet.shrunken` for all of a variants x people array."""
    return Poet(dosages).shrunken(np.arange(len(dosages)))


def submatrix(matrix: np.ndarray, places: np.ndarray) -> np.ndarray:
    return matrix.take(places, axis=0).take(places, axis=1)


@_kernel
def _take_lower(matrix: np.ndarray, places: np.ndarray, lower: np.ndarray) -> None:
    for row in range(len(places)):
        source = matrix[places[row]]
        for column in range(row + 1):
            lower[row, column] = source[np.uint64(places[column])]


@_kernel
def _square_residuals(
    dosages: np.ndarray,
    means: np.ndarray,
    places: np.ndarray,
    vectors: np.ndarray,
    factors: np.ndarray,
    squares: np.ndarray,
    half: np.ndarray,
) -> None:
    """Add up the people's factors, and write the squares of the residuals u that they leave."""
    for row in range(len(places)):
        values, mean = dosages[places[row]], means[places[row]]
        for factor in range(FACTORS):
            weight = vectors[factor, row]
            for person in range(len(values)):
                factors[factor, person] += weight * (values[person] - mean)
    for row in range(len(places)):
        values, mean = dosages[places[row]], means[places[row]]
        first, second = vectors[0, row], vectors[1, row]
        for person in range(len(values)):
            u = values[person] - mean - first * factors[0, person] - second * factors[1, person]
            squares[row, person] = u * u
        for person in range(half.shape[1]):
            half[row, person] = squares[row, person]


@_kernel
def _threshold(
    covariance: np.ndarray,
    loadings: np.ndarray,
    squares: np.ndarray,
    partial_sums: np.ndarray,
    level: float,
    scales: np.ndarray,
    kept: np.ndarray,
) -> None:
    """Write the residual covariances that exceed `level` x sd(u_i u_j), less that, and scaled.

    `partial_sums` has the products of the rows of `squares` over some of the people.
    """
    size, n = squares.shape
    needed = SCREEN_MARGIN * n * (1 + (n - 1) / (n * level * level))
    residuals, unsure = np.empty(size), np.empty(size, np.int64)
    for one in range(size):
        first, second, count = loadings[0, one], loadings[1, one], 0
        for other in range(one + 1):
            common = first * loadings[0, other] + second * loadings[1, other]
            residuals[other] = covariance[one, other] - common
        kept[one, one] = residuals[one] * scales[one] * scales[one]
        for other in range(one):
            # The other people can only raise the threshold. Without a branch, for speed.
            unsure[np.uint64(count)] = other
            count += partial_sums[one, other] <= needed * residuals[other] * residuals[other]
        for other in unsure[:count]:
            residual, total = residuals[other], 0.0
            for person in range(n):
                total += squares[one, person] * squares[other, person]
            sd = np.sqrt(abs(total - n * residual * residual) / (n - 1))
            excess = (abs(residual) - level * sd) * scales[one] * scales[other]
            if excess > 0:
                kept[one, other] = kept[other, one] = np.copysign(excess, residual)


@_kernel
def _is_sparse_definite(matrix: np.ndarray, padding: float) -> bool:
    """With `padding` on its diagonal. A row's leading zeros are also its Cholesky factor's."""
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
            elif left + padding > 0:
                factor[row, row] = np.sqrt(left + padding)
            else:
                return False
    return True


def _is_semidefinite(correlation: np.ndarray) -> bool:
    padded = correlation.copy()
    np.fill_diagonal(padded, 1 + ROUNDING)
    return linalg.lapack.dpotrf(padded.T, lower=True, overwrite_a=True, clean=False)[1] == 0
