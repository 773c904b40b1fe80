"""The posterior of SURGE for a response y with known weights w (`count_model.fit`).

    y[n, t] ~ N(alpha[i, t] + G[i, t] F[t] + G[i, t] U[n] V[t], 1 / w[n, t])

The priors are the Gaussian model's. The covariates are already out of y. With weights no two
samples share a system, so nothing is saved by factorising over contexts: U[n] and V[t] each have
a full covariance.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from surgepic.surge.data import TrainingData


@dataclass(frozen=True)
class WeightedPosterior:
    tolerance: ClassVar[float] = 0.001  # a sweep that gains less ends the fit
    rounding: ClassVar[float] = 2e-7  # of the ELBO, as products are in single precision

    contexts: np.ndarray  # U, N x K
    context_precisions: np.ndarray  # 1 / gamma^2, K
    loadings: np.ndarray  # V, T x K
    loading_covariances: np.ndarray  # T x K x K
    shared_effects: np.ndarray  # F, T
    intercepts: np.ndarray  # alpha, D x T
    donor_precisions: np.ndarray  # 1 / psi^2, T
    noise_precisions: np.ndarray  # T: the mean weight, which is only reported


def random_start(
    data: TrainingData, precisions: np.ndarray, rng: np.random.Generator
) -> WeightedPosterior:
    """Contexts drawn from their prior. No draw is tied to a pair."""
    count, pairs = len(precisions), data.pairs
    return WeightedPosterior(
        contexts=rng.standard_normal((data.samples, count)) / np.sqrt(precisions),
        context_precisions=precisions,
        loadings=np.zeros((pairs, count)),
        loading_covariances=np.tile(np.eye(count) * data.samples, (pairs, 1, 1)),
        shared_effects=np.zeros(pairs),
        intercepts=np.zeros(data.genotypes.shape),
        donor_precisions=np.full(pairs, 20.0),
        noise_precisions=data.weight_sums.sum(axis=0) / data.samples,
    )
