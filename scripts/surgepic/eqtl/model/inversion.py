"""Inverses of the information matrices of many variants at once."""

import numpy as np

from surgepic.symmetric import invert_each

RIDGE = 1e-11
LARGEST_INFLATION = 1e7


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
