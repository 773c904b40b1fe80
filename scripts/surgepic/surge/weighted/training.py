"""Counts to the responses and weights that train SURGE."""

import numpy as np

from surgepic.count_model.exposure import Exposure
from surgepic.count_model.fit import CountFitter
from surgepic.matrices import covariate_basis
from surgepic.progress import progress

# One wild value would become a context of its own, so responses are held to a log fold change
# plus so many SDs of their noise.
LARGEST_EFFECT, LARGEST_RESIDUAL = 3, 8


def weigh(
    counts: np.ndarray,
    rows: np.ndarray,
    exposure: Exposure,
    donors: np.ndarray,
    covariates: np.ndarray,
    dosages: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The responses and weights of some rows of genes x samples, each as samples x rows.

    The covariates must tell each gene's level, as a few expression PCs do.
    `dosages` is donors x rows, and `donors` must not decrease.
    """
    repeated = len(donors) > donors.max() + 1
    basis = covariate_basis(covariates)
    fitter = CountFitter(exposure, donors, basis, "donor" if repeated else "none")
    response, weights = np.empty((2, len(donors), len(rows)), np.float32)
    for start in progress(range(0, len(rows), fitter.block), "blocks of genes"):
        part = slice(start, start + fitter.block)
        working = fitter.fit(counts[rows[part]])
        # A gene that is noisier than its model must not have more say for it.
        noise = np.maximum(working.noise, 1)[:, None]
        limit = LARGEST_EFFECT + LARGEST_RESIDUAL * np.sqrt(noise / working.weights)
        values, precisions = working.response.clip(-limit, limit), working.weights / noise
        if exposure.ambient:
            doubt = working.doubt(exposure.ambient)
            values -= _ambient_error(values, precisions, doubt, dosages.T[part], donors)
        response.T[part], weights.T[part] = values, precisions
    return response, weights


def _ambient_error(
    response: np.ndarray,
    weights: np.ndarray,
    doubt: np.ndarray,
    dosages: np.ndarray,
    donors: np.ndarray,
) -> np.ndarray:
    """What a mistake in a gene's ambient counts most likely adds to its response.

    With a main effect b, that is e b g doubt for a standard normal e. We take e's posterior mean.
    Left in, such mistakes would agree across genes, and make cell type a context.
    """
    starts = np.flatnonzero(np.diff(donors, prepend=-1))

    def centred(by: np.ndarray) -> np.ndarray:
        genotypes = dosages[:, donors]
        return genotypes - (np.vecdot(genotypes, by) / (by.sum(axis=1) + 1e-12))[:, None]

    def slope(column: np.ndarray, prior: float) -> np.ndarray:
        weighted = weights * column
        return (np.vecdot(weighted, response) / (np.vecdot(weighted, column) + prior))[:, None]

    # Within donors, so that neither their intercepts nor the main effect count as an error.
    sums, totals = (np.add.reduceat(v, starts, axis=1) for v in (weights * doubt, weights))
    doubt = doubt - (sums / totals)[:, donors]
    column = slope(centred(weights), 1e-9) * centred(weights * doubt**2) * doubt
    return slope(column, 1) * column
