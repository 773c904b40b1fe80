"""How far the interaction terms and the covariates explain the same variation.

For a pair, that is the L x K matrix O, the sum over samples of G X U'. With many samples a donor
it is formed from donor sums; otherwise it is cheaper to apply it than to form it.
"""

from dataclasses import dataclass

import numpy as np

from surgepic.surge.data import TrainingData
from surgepic.surge.gaussian.context_step import ContextMoments


@dataclass(frozen=True)
class FormedOverlap:
    matrices: np.ndarray  # pairs x L x K

    def of_covariates(self, effects: np.ndarray) -> np.ndarray:
        """W O for each pair: pairs x K."""
        return (effects[:, None] @ self.matrices)[:, 0]

    def of_loadings(self, loadings: np.ndarray) -> np.ndarray:
        """O V for each pair: pairs x L."""
        return (self.matrices @ loadings[..., None])[..., 0]


@dataclass(frozen=True)
class AppliedOverlap:
    genotypes: np.ndarray  # N x pairs
    covariates: np.ndarray
    contexts: np.ndarray

    def of_covariates(self, effects: np.ndarray) -> np.ndarray:
        return self._project(self.covariates @ effects.T, self.contexts)

    def of_loadings(self, loadings: np.ndarray) -> np.ndarray:
        return self._project(self.contexts @ loadings.T, self.covariates)

    def _project(self, fitted: np.ndarray, onto: np.ndarray) -> np.ndarray:
        fitted *= self.genotypes
        return fitted.T @ onto


def covariate_overlap(
    data: TrainingData, contexts: np.ndarray, moments: ContextMoments, genotypes: np.ndarray
) -> FormedOverlap | AppliedOverlap:
    """The overlap for the pairs whose interacting `genotypes` (donors x pairs) are given."""
    if moments.with_covariates is None:
        by_sample = genotypes if data.samples == len(genotypes) else genotypes[data.donors]
        return AppliedOverlap(by_sample, data.covariates, contexts)
    donors, *shape = moments.with_covariates.shape
    matrices = genotypes.T @ moments.with_covariates.reshape(donors, -1)
    return FormedOverlap(matrices.reshape(genotypes.shape[1], *shape))
