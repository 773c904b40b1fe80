"""Inputs that are long in one direction: a donor's cells, donors of one sample, and batches."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from surgepic.io.results import write_tsv
from tests.benchmarks.scans import simulated
from tests.support.cells_large import GENES, cell_bank, run_pseudocell_rules, write_large_study
from tests.support.jobs import nearest_request
from tests.support.timing import Figure

DONORS, MOST_GROWTH = 4, 15


def large_donors(folder, rng, cells):
    bank, each = cell_bank(rng, cells), []
    for count in (cells // 10, cells):
        write_large_study(folder / str(count), bank, DONORS, count, rng)
        jobs = run_pseudocell_rules(folder / str(count)).jobs
        each.append(jobs.query("rule == 'cluster_cells'")["seconds"].sum() / DONORS)
    return Figure(
        f"Clustering a donor of {cells:,} cells, against one of {cells // 10:,}",
        f"{each[1]:.1f} s against {each[0]:.1f} s: {each[1] / each[0]:.0f}x",
        f"at most {MOST_GROWTH}x",
        each[1] <= MOST_GROWTH * each[0],
    )


def many_donors(folder, donors):
    each = []
    for count in (donors // 10, donors):
        (folder / str(count)).mkdir()
        with threadpool_limits(1):
            each.append(simulated(folder / str(count), np.arange(count), 6, 12)(True))
    return Figure(
        f"Interactions with 6 contexts in {donors:,} donors of one sample, against {donors // 10}",
        f"{each[1] * 1e6:.0f} µs a pair against {each[0] * 1e6:.0f} µs: {each[1] / each[0]:.0f}x",
        f"at most {MOST_GROWTH}x",
        each[1] <= MOST_GROWTH * each[0],
    )


def many_batches(folder, rng, batches):
    donors, cells = 100, batches
    write_large_study(folder, cell_bank(rng, 2 * cells), donors, cells, rng)
    ids = [f"cell{number:08d}" for number in range(donors * cells)]
    lanes = [f"lane{number // donors}" for number in range(len(ids))]
    write_tsv(pd.DataFrame({"cell_id": ids, "lane": lanes}), folder / "lanes.tsv")
    jobs = run_pseudocell_rules(folder, samples="lanes.tsv", batch="lane").jobs
    what = f"Pseudocells from {len(ids):,} cells and {GENES:,} genes in {batches:,} batches"
    return nearest_request(f"{what}: the job nearest its request", jobs)


def run(quick=False):
    rng, scale = np.random.default_rng(1), 10 if quick else 1
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, name) for name in ("cells", "donors", "batches")]
        folders[1].mkdir()
        return [
            large_donors(folders[0], rng, 50_000 // scale),
            many_donors(folders[1], 5_000 // scale),
            many_batches(folders[2], rng, 1_000 // scale),
        ]
