"""The SURGE fit at ten times the size of the paper's PBMC study, and at 1.2 million rows."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from surgepic.runtime import peak_mb
from surgepic.simulate.contexts import PlantedContexts, explained
from surgepic.surge.climb import Effort
from surgepic.surge.fit import fit_contexts
from surgepic.work.training import write_training_expression
from tests.support.contexts import rng, training_data
from tests.support.surge_sweeps import (
    PLANTED_CONTEXTS,
    in_new_process,
    planted,
    sweeper,
)
from tests.support.timing import Figure, in_turns, seconds

TWO_THREADS = Effort(threads=2)


def tenfold(study):
    """Ten copies of every donor. A sweep's work does not depend on the values."""
    donors = np.concatenate([study.donors + copy * len(study.dosages) for copy in range(10)])
    arrays = {name: np.concatenate([values] * 10) for name, values in vars(study).items()}
    return PlantedContexts(**arrays | {"donors": donors})


def growth_figure(study):
    with sweeper(training_data(study)) as short, sweeper(training_data(tenfold(study))) as long:
        ten_small, large = in_turns(lambda: [short() for _ in range(10)], long, rounds=7)
    small = ten_small / 10
    return Figure(
        f"SURGE sweep, {10 * len(study.donors):,} samples of {10 * len(study.dosages):,} donors",
        f"{large:.2f} s against {small:.3f} s at a tenth of the size: {large / small:.1f}x",
        "at most 12x",
        large <= 12 * small,
    )


def precision_figure(study):
    double, single = (
        fit_contexts(training_data(stored), rng(), effort=TWO_THREADS).contexts
        for stored in (study, replace(study, expression=study.expression.astype(np.float32)))
    )
    least = (double * single).mean(axis=0).min()
    return Figure(
        f"Contexts from single against double precision storage, {len(double):,} samples",
        f"least r = {least:.6f}",
        "at least 0.999",
        least >= 0.999,
    )


def timed_copy(source, genes):
    rows, target = np.arange(genes), source.with_name("training.npy")
    return seconds(lambda: write_training_expression(source, rows, target)), peak_mb()


def copy_figure(study):
    """The workflow's step between the cohort's matrix and the one that the fits map."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "expression.npy"
        np.save(source, np.tile(study.expression.T.astype(np.float32, order="C"), 10))
        took, peak = in_new_process(timed_copy, source, study.expression.shape[1])
    what = f"Writing the training matrix, {10 * len(study.donors):,} samples"
    return Figure(what, f"{took:.1f} s, {peak:.0f} MB", "", True)


def million_figure(samples, donors, pairs):
    study = planted(samples, donors, pairs, np.float32)
    started = time.perf_counter()
    fit = fit_contexts(training_data(study), rng(), effort=TWO_THREADS)
    took, gigabytes = time.perf_counter() - started, peak_mb() * 2**20 / 1e9
    least = np.sqrt(explained(study.contexts, fit.contexts).min())
    return Figure(
        f"Whole fit, {samples:,} samples x {pairs:,} pairs in single precision, two threads",
        f"{len(fit.names)} contexts (least r with a planted one {least:.3f}) in "
        f"{len(fit.elbo)} sweeps, {took:.0f} s and {gigabytes:.1f} GB",
        f"the {PLANTED_CONTEXTS} planted, under 14 GB",
        len(fit.names) == PLANTED_CONTEXTS and least > 0.9 and gigabytes < 14,
    )


def run(quick=False):
    paper, million = ((600, 20), (3000, 20)) if quick else ((23_000, 224), (1_200_000, 224))
    with threadpool_limits(1):
        study = planted(*paper, 300 if quick else 2000)
        figures = [growth_figure(study), precision_figure(study), copy_figure(study)]
    return [*figures, in_new_process(million_figure, *million, 2000)]
