"""Inverses of many small symmetric matrices at once."""

import numpy as np

RIDGE = 1e-11
LARGEST_INFLATION = 1e7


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


def invert_information(information: np.ndarray, raw: np.ndarray) -> tuple[np.ndarray, ...]:
    """Invert information matrices that may be singular.

    A tiny ridge leaves estimable effects as they are and gives the others a huge variance,
    whatever their order.

    Args:
        information: n x q x q, after the covariates are projected out.
        raw: n x q, its diagonal before that.

    Returns:
        The inverses, which of the n x q effects are estimable, and the n ranks.
    """
    scale = raw + RIDGE
    size = information.shape[1]
    inverse = invert_each(information + RIDGE * scale[:, :, None] * np.eye(size))
    inflation = np.einsum("nkk->nk", inverse) * scale
    estimable = (inflation > 0) & (inflation < LARGEST_INFLATION)
    return inverse, estimable, size - np.rint(RIDGE * inflation.sum(axis=1))
