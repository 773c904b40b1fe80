"""What a donor's samples share in the update of U.

They have one K x K precision matrix. Their mean is solved jointly with the donor's intercepts,
and their deviations from it are a regression on the expression.
"""

from dataclasses import dataclass

import numpy as np

from surgepic.surge.data import TrainingData
from surgepic.surge.gaussian.posterior import Posterior
from surgepic.symmetric import diagonals, packed_outer, solve_each, unpack


@dataclass(frozen=True)
class Systems:
    """For some donors: a sample's best U is `score @ inverse + offset`, by its donor."""

    inverses: np.ndarray  # 0 if all of them have one sample, which is then their mean
    offsets: np.ndarray
    variances: np.ndarray


class DonorSystems:
    """The pairs' present effects, in the forms that the systems are made from."""

    def __init__(self, data: TrainingData, posterior: Posterior) -> None:
        self._data, self._posterior = data, posterior
        noise = posterior.noise_precisions[:, None]
        # K x T: a sample's score is its residuals times its genotypes, summed with these.
        self.weights = np.ascontiguousarray((noise * posterior.loadings).T)
        self._outer = packed_outer(np.sqrt(noise) * posterior.loadings)
        self._variances = noise * posterior.loading_variances

    def solve(self, donors: slice) -> Systems:
        data, old = self._data, self._posterior
        sizes, squared = data.sizes[donors], data.interacting_squared[donors]
        penalties = squared @ self._variances + old.context_precisions

        def precisions(weights: np.ndarray) -> np.ndarray:
            matrices = unpack(weights @ self._outer, len(self.weights))
            diagonals(matrices)[:] += penalties
            return matrices

        within = between = precisions(squared)
        adjusted = data.covariate_sums[donors] @ old.covariate_effects.T
        np.subtract(data.expression_sums[donors], adjusted, out=adjusted)
        residuals = data.genotypes[donors] * -old.shared_effects
        residuals *= sizes
        residuals += adjusted
        residuals *= data.interacting[donors]
        if data.donor_effects:
            # The share of a donor's mean residual that its intercept leaves.
            ratios = old.donor_precisions / old.noise_precisions
            left = sizes + ratios
            np.divide(ratios, left, out=left)
            residuals *= left
            left *= squared
            between = precisions(left)
        offsets = solve_each(between, residuals @ self.weights.T / sizes)
        if sizes.max() == 1:
            return Systems(np.zeros(within.shape), offsets, 1 / diagonals(within))
        inverses = np.linalg.inv(within)
        adjusted *= data.interacting[donors]
        mean_scores = adjusted @ self.weights.T / sizes
        offsets -= np.einsum("dk,dkj->dj", mean_scores, inverses)
        return Systems(inverses, offsets, 1 / diagonals(within))

    def covariate_scores(self, covariates: slice) -> np.ndarray:
        """What some covariates add to a sample's score, by donor: D x covariates x K."""
        genotypes = self._data.interacting
        effects = np.ascontiguousarray(self._posterior.covariate_effects[:, covariates].T)
        products = effects[:, None] * self.weights
        scores = genotypes @ products.reshape(-1, self._data.pairs).T
        return scores.reshape(len(genotypes), *products.shape[:2])
