"""Counts to the responses and weights that train SURGE."""

import numpy as np

from surgepic.blocks import Matrix
from surgepic.count_model.exposure import Exposure
from surgepic.count_model.fit import CountFitter
from surgepic.matrices import covariate_basis
from surgepic.progress import progress
from surgepic.surge.weighted.ambient_errors import remove_ambient_errors
from surgepic.threads import in_order

# One wild value would become a context of its own, so responses are held to a log fold change
# plus so many SDs of their noise.
LARGEST_EFFECT, LARGEST_RESIDUAL = 3, 8


def weigh(
    counts: Matrix,
    rows: np.ndarray,
    exposure: Exposure,
    donors: np.ndarray,
    covariates: np.ndarray,
    dosages: np.ndarray,
    threads: int = 1,
) -> tuple[np.ndarray, np.ndarray]:
    """The responses and weights of some rows of genes x samples, each as samples x rows.

    The covariates must tell each gene's level, as a few expression PCs do.
    `dosages` is donors x rows, and `donors` must not decrease.
    """
    repeated = len(donors) > donors.max() + 1
    basis = covariate_basis(covariates)
    fitter = CountFitter(exposure, donors, basis, "donor" if repeated else "none")
    response, weights = np.empty((2, len(donors), len(rows)), np.float32)
    doubts = np.empty_like(response) if exposure.ambient else None
    blocks = fitter.blocks(len(rows))
    fits = in_order(lambda part: fitter.fit(counts[rows[part]]), blocks, threads)
    for part, working in zip(progress(blocks, "blocks of genes"), fits, strict=True):
        # A gene that is noisier than its model must not have more say for it.
        noise = np.maximum(working.noise, 1)[:, None]
        limit = LARGEST_EFFECT + LARGEST_RESIDUAL * np.sqrt(noise / working.weights)
        values, precisions = working.response.clip(-limit, limit), working.weights / noise
        response.T[part], weights.T[part] = values, precisions
        if doubts is not None:
            doubts.T[part] = working.doubt(exposure.ambient)
    if doubts is not None and len(rows):
        remove_ambient_errors(response, weights, doubts, dosages, donors, blocks)
    return response, weights
