"""The climb to a maximum of the ELBO, whatever the likelihood. No sweep can lower the ELBO."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from surgepic.progress import progress
from surgepic.surge.data import TrainingData
from surgepic.surge.workers import start_workers

WARM_UP_SWEEPS = 5
RELAXATION_DELAY = 10


class Checkpoint(Protocol):
    """Where a fit keeps its state between sweeps."""

    def load(self) -> dict[str, np.ndarray] | None: ...

    def save(self, state: dict[str, np.ndarray], *, final: bool) -> None: ...

    def following(self) -> "Checkpoint":
        """That of a climb which starts where this one ends."""


@dataclass(frozen=True)
class Effort:
    """How a fit is run, as opposed to what it fits."""

    max_sweeps: int = 2000
    threads: int = 1
    accelerate: bool = True  # False gives plain coordinate ascent, to compare with


@dataclass(frozen=True)
class Climb:
    """A fit's whole state between two sweeps."""

    posterior: Any  # that of the likelihood's package
    signal: np.ndarray  # K: the sum over samples and pairs of (G U V)^2
    elbo: np.ndarray  # after each sweep
    counts: np.ndarray  # contexts alive in each sweep

    @classmethod
    def at(cls, start: Any) -> "Climb":
        return cls(start, np.zeros(len(start.context_precisions)), np.empty(0), np.empty(0, int))

    @property
    def converged(self) -> bool:
        if len(self.elbo) <= WARM_UP_SWEEPS + 1:
            return False
        before, now = self.elbo[-2:]
        return now - before < max(self.posterior.tolerance, self.posterior.rounding * abs(now))

    def after(self, posterior: Any, signal: np.ndarray, elbo: float) -> "Climb":
        counts = np.append(self.counts, len(signal))
        return Climb(posterior, signal, np.append(self.elbo, elbo), counts)

    def rests(self, effort: Effort, warm_up: int = WARM_UP_SWEEPS + 1) -> bool:
        """Whether the last sweep's posterior is to stay as it is, as its ELBO describes it."""
        done = len(self.elbo)
        ending = self.converged or done == effort.max_sweeps or not len(self.signal)
        return done <= warm_up or ending


def ascend(
    sweep: Callable[..., Climb],
    data: TrainingData,
    start: Any,
    effort: Effort,
    *,
    hold_precisions: bool = False,
    checkpoint: Checkpoint | None = None,
) -> Climb:
    """Sweep until the ELBO settles. With held ARD precisions, every context is kept."""
    saved = checkpoint.load() if checkpoint else None
    climb = _from_arrays(saved, type(start)) if saved else Climb.at(start)
    with start_workers(effort.threads) as workers:
        for _ in progress(range(len(climb.elbo), effort.max_sweeps), "SURGE sweeps"):
            if climb.converged:
                break
            climb = sweep(data, climb, effort, workers, hold_precisions=hold_precisions)
            if checkpoint:
                checkpoint.save(_to_arrays(climb), final=climb.converged)
    return climb


def relaxation_after(done: int) -> float:
    """Overshoot more as only slow directions remain. Any factor under 2 raises a quadratic."""
    return max(1, 2 / (1 + RELAXATION_DELAY / (done + 1)))


def _to_arrays(climb: Climb) -> dict[str, np.ndarray]:
    traces = {"signal": climb.signal, "elbo": climb.elbo, "counts": climb.counts}
    return vars(climb.posterior) | traces


def _from_arrays(arrays: dict[str, np.ndarray], kind: type) -> Climb:
    traces = {name: arrays.pop(name) for name in ("signal", "elbo", "counts")}
    return Climb(kind(**arrays), **traces)
