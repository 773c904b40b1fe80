"""The climb to a maximum of the ELBO. No step in it can lower the ELBO."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from surgepic.progress import progress
from surgepic.surge.data import TrainingData
from surgepic.surge.gaussian.context_step import update_contexts
from surgepic.surge.gaussian.pair_step import update_pairs
from surgepic.surge.gaussian.posterior import Posterior, precision_elbo, precision_mean
from surgepic.surge.gaussian.reparameterise import reparameterise
from surgepic.surge.gaussian.symmetric import packed_diagonal
from surgepic.surge.gaussian.workers import Workers, start_workers

WARM_UP_SWEEPS = 5
TOLERANCE = 0.01
RELATIVE_TOLERANCE = 1e-11  # takes over from an ELBO of 1e9, where rounding nears the other
# A context is dead once all its terms together are this share of one value's noise variance.
DEAD_SIGNAL = 0.01
RELAXATION_DELAY = 10


class Checkpoint(Protocol):
    """Where a fit keeps its state between sweeps."""

    def load(self) -> dict[str, np.ndarray] | None: ...

    def save(self, state: dict[str, np.ndarray], *, final: bool) -> None: ...


@dataclass(frozen=True)
class Effort:
    """How a fit is run, as opposed to what it fits."""

    max_sweeps: int = 2000
    threads: int = 1
    accelerate: bool = True  # False gives plain coordinate ascent, to compare with


@dataclass(frozen=True)
class Climb:
    """A fit's whole state between two sweeps."""

    posterior: Posterior
    signal: np.ndarray  # K: the sum over samples and pairs of (G U V)^2
    elbo: np.ndarray  # after each sweep
    counts: np.ndarray  # contexts alive in each sweep

    @classmethod
    def at(cls, start: Posterior) -> "Climb":
        return cls(start, np.zeros(len(start.context_precisions)), np.empty(0), np.empty(0, int))

    @property
    def converged(self) -> bool:
        if len(self.elbo) <= WARM_UP_SWEEPS + 1:
            return False
        before, now = self.elbo[-2:]
        return now - before < max(TOLERANCE, RELATIVE_TOLERANCE * abs(now))


def ascend(
    data: TrainingData,
    start: Posterior,
    effort: Effort,
    *,
    hold_precisions: bool = False,
    checkpoint: Checkpoint | None = None,
) -> Climb:
    """Sweep until the ELBO settles. With held ARD precisions, every context is kept."""
    saved = checkpoint.load() if checkpoint else None
    climb = _from_arrays(saved) if saved else Climb.at(start)
    with start_workers(effort.threads) as workers:
        for _ in progress(range(len(climb.elbo), effort.max_sweeps), "SURGE sweeps"):
            if climb.converged:
                break
            climb = sweep(data, climb, effort, workers, hold_precisions=hold_precisions)
            if checkpoint:
                checkpoint.save(_to_arrays(climb), final=climb.converged)
    return climb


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
    relaxation = _relaxation(done) if effort.accelerate else 1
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
    climb = Climb(
        posterior, signal, np.append(climb.elbo, elbo), np.append(climb.counts, len(signal))
    )
    if warming_up or climb.converged or done + 1 == effort.max_sweeps or not len(signal):
        return climb
    if effort.accelerate:
        posterior = reparameterise(
            data, posterior, moments, summary.context_noise, hold_precisions=hold_precisions
        )
    alive = hold_precisions | (posterior.noise_precisions @ summary.signal > DEAD_SIGNAL)
    if not alive.all():
        posterior = posterior.with_contexts(alive)
    return replace(climb, posterior=posterior, signal=signal[alive])


def _relaxation(done: int) -> float:
    """Overshoot more as only slow directions remain. Any factor under 2 raises a quadratic."""
    return max(1, 2 / (1 + RELAXATION_DELAY / (done + 1)))


def _context_elbo(data: TrainingData, posterior: Posterior, squares: np.ndarray) -> float:
    """The ELBO terms of U and of its ARD precisions."""
    precisions = posterior.context_precisions
    entropy = data.sizes[:, 0] @ (1 + np.log(posterior.context_variances))
    return ((entropy - precisions * squares) / 2 + precision_elbo(data.samples, precisions)).sum()


def _to_arrays(climb: Climb) -> dict[str, np.ndarray]:
    traces = {"signal": climb.signal, "elbo": climb.elbo, "counts": climb.counts}
    return vars(climb.posterior) | traces


def _from_arrays(arrays: dict[str, np.ndarray]) -> Climb:
    traces = {name: arrays.pop(name) for name in ("signal", "elbo", "counts")}
    return Climb(Posterior(**arrays), **traces)
