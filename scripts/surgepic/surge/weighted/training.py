"""Counts to the responses and weights that train SURGE."""

import numpy as np

from surgepic.count_model.exposure import Exposure
from surgepic.count_model.fit import CountFitter
from surgepic.matrices import covariate_basis

LARGEST_RESIDUAL = 8  # in SDs: one wild value would otherwise become a context of its own


def training_fitter(exposure: Exposure, donors: np.ndarray, covariates: np.ndarray) -> CountFitter:
    intercepts = "donor" if len(donors) > donors.max() + 1 else "none"
    return CountFitter(exposure, donors, covariate_basis(covariates), intercepts)  # type: ignore[arg-type]


def weigh(fitter: CountFitter, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both genes x samples. The weights of a gene that is noisier than its model are lowered."""
    working = fitter.fit(counts)
    weights = working.weights / np.maximum(working.squares / np.maximum(working.df, 1), 1)[:, None]
    limit = LARGEST_RESIDUAL / np.sqrt(weights)
    return working.response.clip(-limit - 3, limit + 3), weights
