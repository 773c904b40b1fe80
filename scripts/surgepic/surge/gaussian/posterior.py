"""The mean-field posterior of the SURGE model, and its priors.

For sample n of donor i and pair t,

    y[n, t] ~ N(x[n] W[t] + alpha[i, t] + G[i, t] F[t] + G[i, t] U[n] V[t], sigma[t]^2)

with U[n, k] ~ N(0, gamma[k]^2), V[t, k] ~ N(0, 1), alpha[i, t] ~ N(0, psi[t]^2), a wide normal
prior on F, a flat one on W, and a vague gamma prior on every precision.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from surgepic.surge.data import TrainingData
from surgepic.surge.priors import precision_mean


@dataclass(frozen=True)
class Posterior:
    """Means and variances of the normal factors, and means of the gamma ones.

    The donor intercepts and the variances of W are not stored: they are always at their optimum,
    which has a closed form given the rest.
    """

    tolerance: ClassVar[float] = 0.01  # a sweep that gains less ends the fit
    rounding: ClassVar[float] = 1e-11  # of the ELBO, as a share of it

    contexts: np.ndarray  # U, N x K
    context_variances: np.ndarray  # D x K, as they are the same for all of a donor's samples
    context_precisions: np.ndarray  # 1 / gamma^2, K
    loadings: np.ndarray  # V, T x K
    loading_variances: np.ndarray  # T x K
    shared_effects: np.ndarray  # F, T
    shared_variances: np.ndarray  # T
    covariate_effects: np.ndarray  # W, T x L
    noise_precisions: np.ndarray  # 1 / sigma^2, T
    donor_precisions: np.ndarray  # 1 / psi^2, T; unused without donor effects

    def with_contexts(self, kept: np.ndarray) -> "Posterior":
        """The posterior of a model with only some of the contexts."""
        by_context = (
            "contexts",
            "context_variances",
            "context_precisions",
            "loadings",
            "loading_variances",
        )
        subsets = {name: getattr(self, name).compress(kept, axis=-1) for name in by_context}
        return replace(self, **subsets)


def random_start(data: TrainingData, precisions: np.ndarray, rng: np.random.Generator) -> Posterior:
    """Contexts drawn from their prior, and covariates fitted by least squares.

    No draw is tied to a pair, so a fit does not depend on their order or on the counted allele.
    """
    count, pairs = len(precisions), data.pairs
    residual_squares = data.expression_squares - (data.covariate_products**2).sum(axis=0)
    noise_precisions = precision_mean(data.samples, residual_squares)
    return Posterior(
        contexts=rng.standard_normal((data.samples, count)) / np.sqrt(precisions),
        context_variances=np.zeros((len(data.genotypes), count)),
        context_precisions=precisions,
        loadings=np.zeros((pairs, count)),
        loading_variances=np.ones((pairs, count)),
        shared_effects=np.zeros(pairs),
        shared_variances=np.ones(pairs),
        covariate_effects=data.covariate_products.T.copy(),
        noise_precisions=noise_precisions,
        donor_precisions=10 * noise_precisions,
    )
