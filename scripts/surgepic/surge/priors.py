"""SURGE's priors, and the steps that depend on them alone, which both likelihoods take."""

import math

import numpy as np

from surgepic.surge.data import TrainingData

PRIOR_SHAPE = 1e-3
PRIOR_RATE = 1e-3
SHARED_EFFECT_PRECISION = 1e-3


def precision_mean(count: int, squares: np.ndarray) -> np.ndarray:
    """The best mean for the precision of `count` normal terms with this sum of squares."""
    return (PRIOR_SHAPE + count / 2) / (PRIOR_RATE + squares / 2)


def precision_elbo(count: int, means: np.ndarray) -> np.ndarray:
    """A precision's prior and entropy, plus the log-precision of the `count` terms it governs."""
    shape = PRIOR_SHAPE + count / 2
    constant = PRIOR_SHAPE * math.log(PRIOR_RATE) - math.lgamma(PRIOR_SHAPE) + math.lgamma(shape)
    return shape * (np.log(means / shape) + 1) - PRIOR_RATE * means + constant


def normal_elbo(means: np.ndarray, variances: np.ndarray, precision: float) -> np.ndarray:
    """Minus the divergence of normal factors from a prior with mean 0 and fixed precision."""
    return (1 + np.log(precision * variances) - precision * (means**2 + variances)) / 2


def best_squared_scale(
    data: TrainingData, of_contexts: np.ndarray, of_loadings: np.ndarray, held: np.ndarray | None
) -> np.ndarray:
    """Of each context, from its and its loadings' expected squares: a root of a z^2 - b z - c.

    It is found jointly with the context's ARD precision, unless that is `held`.
    """
    surplus = data.samples - data.pairs
    if held is not None:
        a, b, c = held * of_contexts, surplus, of_loadings
    else:
        a = of_contexts * (PRIOR_SHAPE + data.pairs / 2)
        b = surplus * PRIOR_RATE + of_contexts * of_loadings / 2
        c = PRIOR_RATE * of_loadings
    return (b + np.sqrt(b**2 + 4 * a * c)) / (2 * a)


def update_donor_precisions(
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
