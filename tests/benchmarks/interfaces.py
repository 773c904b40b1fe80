"""The same work through each interface, from a new process: the command, Snakemake and Python."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.count_peers import cd4_cohort
from tests.support.peer_runs import CORES
from tests.support.timing import Figure, seconds
from tests.support.workflow import planned_jobs, run_workflow

MOST_JOBS = 29
API = ("surge.api", "cells.api", "eqtl.scans", "links.coloc", "epic.poet", "epic.gls")
FIND_CONTEXTS = """
import sys, numpy as np, pandas as pd
from surgepic.surge.api import find_contexts

people, each, genes, threads = map(int, sys.argv[1:])
rng, donors = np.random.default_rng(1), np.repeat(np.arange(people), each)
dosages, states = rng.binomial(2, 0.4, (people, genes)), rng.normal(size=(len(donors), 2))
effects = 0.3 + states @ rng.normal(0, 0.1, (2, genes))
logs = 2 + states @ rng.normal(0, 0.2, (2, genes)) + (dosages[donors] - 0.8) * effects
tables = pd.DataFrame(rng.poisson(np.exp(logs))), pd.DataFrame(dosages)
print(len(find_contexts(*tables, donors=pd.Series(donors), threads=threads).variance))
"""


def both_commands(folder, what, config, most_jobs=None):
    times = {}
    for plain in (False, True):
        started = time.perf_counter()
        printed = run_workflow(folder / str(plain), config, plain=plain)
        times[plain] = time.perf_counter() - started
    # The target itself and the gate run nothing, but Snakemake counts them.
    jobs = sum(planned_jobs(printed).values())
    return Figure(
        what,
        f"{jobs} jobs: {times[False]:.0f} s by `surgepic`, {times[True]:.0f} s by `snakemake`",
        f"at most {most_jobs} jobs" if most_jobs else "",
        not most_jobs or jobs <= most_jobs,
    )


def python(*arguments):
    return subprocess.check_output([sys.executable, "-c", *map(str, arguments)], text=True)


def from_python(people, each, genes):
    started = time.perf_counter()
    found = python(FIND_CONTEXTS, people, each, genes, CORES).strip()
    return Figure(
        f"`find_contexts` on counts of {people * each:,} samples x {genes:,} genes",
        f"{time.perf_counter() - started:.1f} s, and {found} of 2 planted contexts",
    )


def imports():
    times = {name: seconds(lambda n=name: python(f"import surgepic.{n}"), 3) for name in API}
    floor, slowest = seconds(lambda: python("import pandas"), 3), max(times, key=times.get)
    return Figure(
        f"Importing the slowest of {len(API)} modules of the API, `{slowest}`",
        f"{times[slowest]:.2f} s against {floor:.2f} s for pandas",
    )


def run(quick=False):
    cohort = cd4_cohort(20_000 if quick else 500_000)
    del cohort["chromosomes"]
    with tempfile.TemporaryDirectory() as scratch:
        what = "OneK1K CD4 chr22 to the report, without `chromosomes`"
        figures = [both_commands(Path(scratch, "cd4"), what, {"cohorts": {"c": cohort}}, MOST_JOBS)]
        figures += [] if quick else [both_commands(Path(scratch, "demo"), "The demo", None)]
    sizes = [(60, 10, 200)] if quick else [(60, 10, 200), (200, 50, 1000)]
    return [*figures, *(from_python(*size) for size in sizes), imports()]
