"""The update of everything that belongs to a pair, and the pairs' part of the ELBO.

The donor intercepts are profiled out of each regression. Left in, they would trade slowly with
the shared effect and with every covariate that is constant within donors.
"""

from dataclasses import dataclass, replace

import numpy as np

from surgepic.surge.data import TrainingData
from surgepic.surge.gaussian.context_step import ContextMoments
from surgepic.surge.gaussian.overlap import covariate_overlap
from surgepic.surge.gaussian.posterior import Posterior
from surgepic.surge.gaussian.precisions import update_precisions
from surgepic.surge.priors import SHARED_EFFECT_PRECISION, normal_elbo
from surgepic.surge.workers import Workers
from surgepic.symmetric import (
    diagonals,
    packed_diagonal,
    packed_outer,
    solve_each,
    unpack,
)

CHUNK_VALUES = 2**17  # donors x pairs in a chunk, so that its many temporaries stay in cache
LEAST_CHUNK = 64  # pairs; fewer would make the matrix products thin


@dataclass(frozen=True)
class PairSummary:
    """By-products of the update, with a row per pair."""

    elbo: np.ndarray
    signal: np.ndarray  # T x K: the sum over samples of (G U V)^2
    context_noise: np.ndarray  # T x K: the sum over samples of G^2 var(U)


def update_pairs(
    data: TrainingData,
    posterior: Posterior,
    moments: ContextMoments,
    relaxation: float,
    workers: Workers,
    *,
    accelerate: bool,
) -> tuple[Posterior, PairSummary]:
    """Update V and F together, then W, then the precisions of the noise and of the donors."""
    sum_squares = packed_outer(moments.sums) if data.donor_effects else np.empty(0)

    def update(pairs: slice) -> dict[str, np.ndarray]:
        chunk = _Chunk(data, posterior, moments, pairs)
        chunk.update_genetic_effects(sum_squares, relaxation)
        chunk.update_covariate_effects()
        return chunk.finish(accelerate)

    width = max(LEAST_CHUNK, CHUNK_VALUES // len(data.genotypes))
    chunks = workers.split(data.pairs, max(LEAST_CHUNK, width // 3), width)
    parts = list(workers.map(update, chunks))
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    summary = PairSummary(joined.pop("elbo"), joined.pop("signal"), joined.pop("context_noise"))
    return replace(posterior, **joined), summary


class _Chunk:
    """Some pairs. Residuals leave the donor intercepts in, and are kept as two summaries.

    `sums` (donors x pairs) are their sums by donor. `squares` (pairs) is their sum of squares,
    less what the best intercepts would remove at their prior's cost. An intercept is `absorbed`
    times its donor's sum.
    """

    def __init__(
        self, data: TrainingData, posterior: Posterior, moments: ContextMoments, pairs: slice
    ) -> None:
        self.data, self.posterior, self.moments, self.pairs = data, posterior, moments, pairs
        self.sizes = data.sizes
        self.genotypes = np.ascontiguousarray(data.genotypes[:, pairs])
        self.interacting = data.interacting[:, pairs].copy() if data.permuted else self.genotypes
        self.overlap = covariate_overlap(data, posterior.contexts, moments, self.interacting)
        self.noise = posterior.noise_precisions[pairs]
        self.loadings = posterior.loadings[pairs]
        self.shared = posterior.shared_effects[pairs]
        self.covariate_effects = effects = posterior.covariate_effects[pairs]

        self.squared = squared = self.interacting**2
        count = self.loadings.shape[1]
        self.context_squares = squared.T @ packed_diagonal(moments.squares, count)
        self.context_noise = squared.T @ (self.sizes * posterior.context_variances)
        self.genotype_squares = _weighted_sums(self.sizes, self.genotypes, self.genotypes)

        self.covariate_scores = data.covariate_products[:, pairs].T - effects
        self.sums = data.expression_sums[:, pairs] - data.covariate_sums @ effects.T
        self.squares = data.expression_squares[pairs] - _dots(
            effects, effects + 2 * self.covariate_scores
        )
        if data.donor_effects:
            self.absorbed = 1 / (self.sizes + posterior.donor_precisions[pairs] / self.noise)
            self.squares -= np.einsum("dt,dt->t", self.absorbed * self.sums, self.sums)

    def update_genetic_effects(self, sum_squares: np.ndarray, relaxation: float) -> None:
        """One regression for the K loadings and, last, the shared effect."""
        system, scores = self._normal_equations(sum_squares)
        ridge = np.column_stack(
            [
                self.context_noise + 1 / self.noise[:, None],
                SHARED_EFFECT_PRECISION / self.noise,
            ]
        )
        diagonals(system)[:] += ridge
        old = np.column_stack([self.loadings, self.shared])
        effects = old + relaxation * (solve_each(system, scores) - old)
        fitted = np.matmul(system, effects[..., None])[..., 0] - ridge * effects
        self.squares -= _dots(effects, 2 * scores - fitted)

        self.loadings, self.shared = effects[:, :-1], effects[:, -1]
        shared_sums = self.genotypes * self.shared
        self.covariate_scores -= shared_sums.T @ self.data.covariate_sums
        self.covariate_scores -= self.overlap.of_loadings(self.loadings)
        self.sums -= self.sizes * shared_sums
        self.sums -= self.interacting * (self.moments.sums @ self.loadings.T)

    def _normal_equations(self, sum_squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        moments, genotypes, interacting = self.moments, self.genotypes, self.interacting
        gram = self.squared.T @ moments.squares
        loading_scores = moments.with_expression[:, self.pairs].T
        loading_scores = loading_scores - self.overlap.of_covariates(self.covariate_effects)
        left = genotypes
        if self.data.donor_effects:
            gram -= (self.squared * self.absorbed).T @ sum_squares
            loading_scores -= (interacting * self.absorbed * self.sums).T @ moments.sums
            left = genotypes * (1 - self.sizes * self.absorbed)

        pairs, count = self.loadings.shape
        system = np.empty((pairs, count + 1, count + 1))
        system[:, :-1, :-1] = unpack(gram, count)
        system[:, -1, :-1] = system[:, :-1, -1] = (left * interacting).T @ moments.sums
        system[:, -1, -1] = _weighted_sums(self.sizes, left, genotypes)
        return system, np.column_stack([loading_scores, np.einsum("dt,dt->t", left, self.sums)])

    def update_covariate_effects(self) -> None:
        """An exact line search along the solution for donors of equal size.

        That is the exact update without donor effects, and saves an L x L solve a pair with them.
        """
        by_donor = self.data.covariate_sums
        scores = step = self.covariate_scores
        if self.data.donor_effects:
            scores = scores - (self.absorbed * self.sums).T @ by_donor
            absorbed = (self.sizes[:, 0] ** 2 @ self.absorbed) / self.data.samples
            step = scores / (1 - absorbed[:, None] * self.data.between_shares)
        step_sums = by_donor @ step.T
        curvature = _dots(step, step)
        if self.data.donor_effects:
            curvature -= np.einsum("dt,dt->t", self.absorbed * step_sums, step_sums)
        slope = _dots(step, scores)
        length = np.divide(slope, curvature, out=np.zeros_like(slope), where=curvature > 0)
        self.covariate_effects = self.covariate_effects + length[:, None] * step
        self.squares -= length * slope
        step_sums *= length
        self.sums -= step_sums

    def finish(self, accelerate: bool) -> dict[str, np.ndarray]:
        """Set the variances and precisions; return the fields of the posterior and the summary."""
        expected_squares = self.context_squares + self.context_noise
        variances = 1 / (self.noise[:, None] * expected_squares + 1)
        shared_variances = 1 / (self.noise * self.genotype_squares + SHARED_EFFECT_PRECISION)
        squares = (
            self.squares
            + _dots(variances, expected_squares)
            + _dots(self.loadings**2, self.context_noise)
            + shared_variances * self.genotype_squares
        )
        if self.data.donor_effects:
            squares += np.einsum("dt,dt->t", self.absorbed * self.sums, self.sums)
        donor = self.posterior.donor_precisions[self.pairs]
        noise, donor, elbo = update_precisions(
            self.data, squares, self.sums, self.noise, donor, accelerate=accelerate
        )
        elbo += normal_elbo(self.loadings, variances, 1).sum(axis=1)
        elbo += normal_elbo(self.shared, shared_variances, SHARED_EFFECT_PRECISION)
        return {
            "loadings": self.loadings,
            "loading_variances": variances,
            "shared_effects": self.shared,
            "shared_variances": shared_variances,
            "covariate_effects": self.covariate_effects,
            "noise_precisions": noise,
            "donor_precisions": donor,
            "elbo": elbo,
            "signal": self.loadings**2 * self.context_squares,
            "context_noise": self.context_noise,
        }


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("tk,tk->t", first, second)


def _weighted_sums(sizes: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Sums over samples of the product of two donors x pairs arrays."""
    return sizes[:, 0] @ (first * second)
