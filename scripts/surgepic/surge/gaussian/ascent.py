"""One sweep of the coordinate ascent for Gaussian noise."""

from dataclasses import replace

import numpy as np

from surgepic.surge.climb import WARM_UP_SWEEPS, Climb, Effort, relaxation_after
from surgepic.surge.data import TrainingData
from surgepic.surge.gaussian.context_step import update_contexts
from surgepic.surge.gaussian.pair_step import update_pairs
from surgepic.surge.gaussian.posterior import Posterior
from surgepic.surge.gaussian.reparameterise import reparameterise
from surgepic.surge.priors import precision_elbo, precision_mean
from surgepic.surge.workers import Workers
from surgepic.symmetric import packed_diagonal

# A context is dead once all its terms together are this share of one value's noise variance.
DEAD_SIGNAL = 0.01


def sweep(
    data: TrainingData,
    climb: Climb,
    effort: Effort,
    workers: Workers,
    *,
    hold_precisions: bool = False,
) -> Climb:
    """Update every factor once and record the ELBO; then prepare the next sweep, if any."""
    done = len(climb.elbo)
    warming_up = done <= WARM_UP_SWEEPS
    relaxation = relaxation_after(done) if effort.accelerate else 1
    # The first sweep only fits the pairs to the random start.
    posterior, moments = update_contexts(data, climb.posterior, relaxation if done else 0, workers)
    context_squares = packed_diagonal(
        moments.squares.sum(axis=0), len(posterior.context_precisions)
    )
    context_squares += data.sizes[:, 0] @ posterior.context_variances
    if not (hold_precisions or warming_up):
        precisions = precision_mean(data.samples, context_squares)
        posterior = replace(posterior, context_precisions=precisions)
    posterior, summary = update_pairs(
        data, posterior, moments, relaxation, workers, accelerate=effort.accelerate
    )
    elbo = summary.elbo.sum() + _context_elbo(data, posterior, context_squares)
    signal = summary.signal.sum(axis=0)
    climb = climb.after(posterior, signal, elbo)
    if climb.rests(effort):
        return climb
    if effort.accelerate:
        posterior = reparameterise(
            data, posterior, moments, summary.context_noise, hold_precisions=hold_precisions
        )
    alive = hold_precisions | (posterior.noise_precisions @ summary.signal > DEAD_SIGNAL)
    if not alive.all():
        posterior = posterior.with_contexts(alive)
    return replace(climb, posterior=posterior, signal=signal[alive])


def _context_elbo(data: TrainingData, posterior: Posterior, squares: np.ndarray) -> float:
    """The ELBO terms of U and of its ARD precisions."""
    precisions = posterior.context_precisions
    entropy = data.sizes[:, 0] @ (1 + np.log(posterior.context_variances))
    return ((entropy - precisions * squares) / 2 + precision_elbo(data.samples, precisions)).sum()
