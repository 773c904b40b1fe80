"""The SURGE fit at the size of the paper's PBMC study, against its floor and plain ascent."""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from surgepic.runtime import peak_mb
from surgepic.surge.climb import Effort, ascend
from surgepic.surge.data import even_slices
from surgepic.surge.gaussian.ascent import sweep
from surgepic.surge.workers import start_workers
from tests.support.contexts import training_data
from tests.support.surge_sweeps import (
    PLANTED_CONTEXTS,
    in_new_process,
    planted,
    start,
    sweeper,
    warmed_up,
)
from tests.support.timing import Figure, in_turns, seconds

PLAIN_SWEEPS = 2000  # the default `max_sweeps`


def sweep_figures(data, size):
    expression, posterior = data.expression, warmed_up(data).posterior
    halves = even_slices(0, data.samples, 2)

    def products(rows=slice(None)):
        return expression[rows] @ posterior.loadings, posterior.contexts[rows].T @ expression[rows]

    with sweeper(data) as on_one, sweeper(data, threads=2) as on_two, start_workers(2) as pair:
        works = products, on_one, on_two, lambda: list(pair.map(products, halves))
        floor, one, two, shared_floor = in_turns(*works, rounds=25, repeats=4)
    return [
        Figure(
            f"SURGE sweep, {size}, K = 20, one thread",
            f"{one:.3f} s against the floor's {floor:.3f} s: {one / floor:.2f}x",
            "at most 1.5x (aim: 1.2x)",
            one <= 1.5 * floor,
        ),
        Figure(
            "The same on two threads",
            f"{two:.3f} s: {one / two:.2f}x faster, and the floor {floor / shared_floor:.2f}x",
            "at least 1.6x",
            one >= 1.6 * two,
        ),
    ]


def convergence_figures(data):
    started = time.perf_counter()
    fast = ascend(sweep, data, start(data), Effort())
    took, peak = time.perf_counter() - started, peak_mb()
    plain = ascend(sweep, data, start(data), Effort(PLAIN_SWEEPS, threads=2, accelerate=False))
    gain, found = fast.elbo[-1] - plain.elbo[-1], fast.counts[-1]
    return [
        Figure(
            f"Whole fit, {PLANTED_CONTEXTS} planted contexts, one thread",
            f"{found} contexts in {len(fast.elbo)} sweeps and {took:.1f} s; ELBO {gain:+.2f} on "
            f"plain coordinate ascent after {len(plain.elbo)} sweeps, when that gained "
            f"{np.diff(plain.elbo)[-1]:.3f} a sweep",
            "at most 150 sweeps, ELBO no worse",
            fast.converged and len(fast.elbo) <= 150 and gain >= 0 and found == PLANTED_CONTEXTS,
        ),
        Figure("Peak memory of that fit", f"{peak:.0f} MB", "under 1.5 GB", peak < 1430),
    ]


def pbmc_figures(samples, donors, pairs):
    with threadpool_limits(1):
        data = training_data(planted(samples, donors, pairs))
        size = f"{samples:,} samples of {donors} donors x {pairs:,} pairs"
        return sweep_figures(data, size) + convergence_figures(data)


def bulk_figure(donors, pairs):
    """With one sample a donor, every sample has its own K x K system, so the floor is far off."""
    with threadpool_limits(1), sweeper(training_data(planted(donors, donors, pairs))) as sweep:
        took = seconds(sweep, repeats=2)
    what = f"SURGE sweep, {donors:,} donors of one sample x {pairs:,} pairs, K = 20, one thread"
    return Figure(what, f"{took:.2f} s", "", True)


def run(quick=False):
    pbmc, bulk = ((2000, 40, 300), (300, 300)) if quick else ((23_000, 224, 2000), (5000, 2000))
    return [*in_new_process(pbmc_figures, *pbmc), bulk_figure(*bulk)]
