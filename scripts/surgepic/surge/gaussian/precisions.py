"""The precisions of each pair's noise (tau) and donor intercepts (kappa)."""

import numpy as np

from surgepic.surge.data import TrainingData
from surgepic.surge.priors import precision_elbo, precision_mean, update_donor_precisions


def update_precisions(
    data: TrainingData,
    residual_squares: np.ndarray,
    sums: np.ndarray,
    noise: np.ndarray,
    donor: np.ndarray,
    *,
    accelerate: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """New tau and kappa, and the ELBO terms of the likelihood, W, alpha, tau and kappa.

    Residuals have the donor intercepts left in. `residual_squares` is each pair's expected sum of
    squares, but for the uncertainty of W, and `sums` are their sums by donor: donors x pairs.
    """
    covariates = data.covariates.shape[1]
    squares = residual_squares + covariates / noise
    if data.donor_effects:
        variances = 1 / (data.sizes * noise + donor)
        means = sums * variances  # of the intercepts, over tau
        squares += data.sizes[:, 0] @ variances
        squares -= noise * np.einsum("dt,dt->t", means, sums)
        squares -= noise * donor * np.einsum("dt,dt->t", means, means)
    noise = precision_mean(data.samples, squares)
    elbo = (
        precision_elbo(data.samples, noise)
        - noise * residual_squares / 2
        - covariates * np.log(noise) / 2
        - (data.samples - covariates) * np.log(2 * np.pi) / 2
    )
    if data.donor_effects:
        donor, donor_elbo = update_donor_precisions(sums, data.sizes, noise, donor, accelerate)
        elbo += donor_elbo
    return noise, donor, elbo
