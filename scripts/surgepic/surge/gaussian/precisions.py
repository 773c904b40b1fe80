"""The precisions of each pair's noise (tau) and donor intercepts (kappa)."""

import numpy as np

from surgepic.surge.data import TrainingData
from surgepic.surge.gaussian.posterior import (
    PRIOR_RATE,
    PRIOR_SHAPE,
    precision_elbo,
    precision_mean,
)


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
        donor, donor_elbo = _update_donor_precisions(sums, data.sizes, noise, donor, accelerate)
        elbo += donor_elbo
    return noise, donor, elbo


def _update_donor_precisions(
    sums: np.ndarray, sizes: np.ndarray, noise: np.ndarray, donor: np.ndarray, accelerate: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The better of the coordinate update and a scoring step in log kappa.

    The coordinate update alone takes hundreds of sweeps where the donor variance is near zero.
    """
    count = len(sums)
    information = sizes * noise
    squared_scores = (noise * sums) ** 2

    def elbo(precisions: np.ndarray) -> np.ndarray:
        total = information + precisions
        fit = (squared_scores / total).sum(axis=0)
        return (fit - _log_product(total)) / 2 + precision_elbo(count, precisions)

    variances = 1 / (information + donor)
    squares = np.einsum("dt,dt->t", variances, squared_scores * variances + 1)
    plain = precision_mean(count, squares)
    plain_elbo = elbo(plain)
    if not accelerate:
        return plain, plain_elbo
    slope = PRIOR_SHAPE + count / 2 - donor * (PRIOR_RATE + squares / 2)
    reliability = information * variances
    curvature = np.einsum("dt,dt->t", reliability, reliability) / 2 + 2 * PRIOR_RATE * donor
    # The slope in the divisor keeps the step within a factor of e.
    scored = donor * np.exp(slope / (curvature + np.abs(slope)))
    scored_elbo = elbo(scored)
    return np.where(scored_elbo > plain_elbo, scored, plain), np.maximum(scored_elbo, plain_elbo)


def _log_product(values: np.ndarray) -> np.ndarray:
    """Of each column. Logarithms are slow, and eight precisions multiply without overflow."""
    whole = len(values) - len(values) % 8
    products = values[:whole].reshape(8, whole // 8, values.shape[1]).prod(axis=0)
    return np.log(products).sum(axis=0) + np.log(values[whole:]).sum(axis=0)
