"""The planted data and the timed sweep that the SURGE benchmarks share."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from surgepic.simulate.contexts import plant_contexts
from surgepic.surge.climb import WARM_UP_SWEEPS, Effort, ascend
from surgepic.surge.gaussian.ascent import sweep
from surgepic.surge.gaussian.posterior import random_start
from surgepic.surge.workers import start_workers
from tests.support.contexts import rng

STARTING_CONTEXTS = 20
PLANTED_CONTEXTS = 6


def planted(samples, donors, pairs=2000, dtype=np.float64):
    """Unbalanced donors and 33 covariates, as in the paper's PBMC study."""
    shares = rng().dirichlet(np.full(donors, 10))
    return plant_contexts(
        rng(1),
        1 + rng().multinomial(samples - donors, shares),
        pairs=pairs,
        contexts=PLANTED_CONTEXTS,
        effect_sd=0.15,
        donor_sd=0.3 * (samples > donors),
        covariates=33,
        dtype=dtype,
    )


def start(data):
    return random_start(data, np.ones(STARTING_CONTEXTS), rng(2))


def warmed_up(data):
    """A state whose next sweep takes every step, with all starting contexts alive."""
    climb = ascend(sweep, data, start(data), Effort(max_sweeps=2))
    # The real warm-up would cost three times as long, and changes nothing in a sweep's work.
    trace = np.linspace(2 * climb.elbo[0], climb.elbo[0], WARM_UP_SWEEPS + 1)
    return replace(climb, elbo=trace)


@contextmanager
def sweeper(data, threads=1):
    """A function that runs the same sweep each time."""
    climb = warmed_up(data)
    with start_workers(threads) as workers:
        yield lambda: sweep(data, climb, Effort(), workers)


def in_new_process(function, *arguments):
    """So that the peak memory it reports is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
