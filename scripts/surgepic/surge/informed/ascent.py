"""One sweep of the informed fit: two passes over the data, with the prior's solution between."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy import linalg

from surgepic.surge.climb import Climb, Effort, relaxation_after
from surgepic.surge.data import TrainingData
from surgepic.surge.informed.prior import Evidence, Prior, solve, with_relevance
from surgepic.surge.weighted.ascent import DEAD_SIGNAL, mixed, update_pairs
from surgepic.surge.weighted.context_step import SINGLE, Block, Pass
from surgepic.surge.weighted.posterior import WeightedPosterior
from surgepic.surge.workers import Workers
from surgepic.symmetric import packed_diagonal, unpack

# The relevances adapt first, or a weak context would be judged on all programmes' noise.
SWEEPS_AT_FIRST_SCALE = 3


@dataclass(frozen=True)
class InformedPosterior(WeightedPosterior):
    tolerance: ClassVar[float] = 0.01
    rounding: ClassVar[float] = 1e-8

    shown_root: np.ndarray
    own_root: np.ndarray
    relevance: np.ndarray


def sweep(
    data: TrainingData,
    climb: Climb,
    effort: Effort,
    workers: Workers,
    *,
    hold_precisions: bool = False,
) -> Climb:
    """Update every factor once and record the ELBO; then prepare the next sweep, if any."""
    done, old = len(climb.elbo), climb.posterior
    walk, count = Pass(data, old, workers), old.loadings.shape[1]
    evidence, prior = _evidence(walk), Prior(old.shown_root, old.own_root, old.relevance)
    if done >= SWEEPS_AT_FIRST_SCALE and not hold_precisions:
        prior = solve(prior, data.programmes, evidence).rescaled
    found = solve(prior, data.programmes, evidence)
    sums = walk.total(
        lambda block: block.sums(
            found.means[block.rows], unpack(found.covariances[block.rows], count)
        )
    ).in_double()

    posterior = replace(
        old,
        contexts=found.means,
        context_precisions=data.samples / packed_diagonal(sums.second, count).clip(1e-300),
        **vars(with_relevance(prior, found.relevance)),
    )
    relaxation = relaxation_after(done) if effort.accelerate else 1
    posterior, _, elbo = update_pairs(data, posterior, sums, walk.by_donor, relaxation)
    # Gaussian fits from different starts have different weights.
    elbo += data.samples * np.log(old.noise_precisions).sum() / 2 - found.divergence
    signal = (posterior.loadings**2 * sums.mean_squares).sum(axis=0)
    climb = climb.after(posterior, signal, elbo)
    if climb.rests(effort, warm_up=SWEEPS_AT_FIRST_SCALE - 1):
        return climb
    alive = signal > DEAD_SIGNAL
    posterior = _turned(posterior, np.eye(count)[:, alive])
    if alive.any():
        posterior = _turned(posterior, _principal_axes(posterior))
    return replace(climb, posterior=posterior, signal=signal[alive])


def _evidence(walk: Pass) -> Evidence:
    samples, count = walk.data.samples, walk.loadings.shape[1]
    found = Evidence(*(np.empty((samples, n), SINGLE) for n in (walk.moments.shape[1], count)))

    def keep(block: Block) -> int:
        found.precisions[block.rows], found.scores[block.rows] = block.evidence()
        return 0

    walk.total(keep)
    return found


def _principal_axes(old: InformedPosterior) -> np.ndarray:
    """The mixing that gives V its prior's second moments, and makes the contexts uncorrelated.

    R and S follow any mixing, so only V's prior sees it. A dead direction gets its own context.
    """
    of_loadings = old.loadings.T @ old.loadings / len(old.loadings)
    of_loadings += old.loading_covariances.mean(axis=0)
    return linalg.eigh(old.contexts.T @ old.contexts, np.linalg.inv(of_loadings))[1]


def _turned(old: InformedPosterior, mixing: np.ndarray) -> InformedPosterior:
    roots = {name: mixing.T @ getattr(old, name) for name in ("shown_root", "own_root")}
    return replace(mixed(old, mixing, np.ones(mixing.shape[1])), **roots)
