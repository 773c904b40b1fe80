"""A study of OneK1K's shape from raw counts to the report, and one of a tenth of its donors."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from surgepic.io.results import read_tsv
from surgepic.simulate.contexts import explained
from tests.support.jobs import job_table, nearest_request
from tests.support.large_cohort import write_large_cohort
from tests.support.peer_runs import run_ours
from tests.support.timing import Figure

MOST_MINUTES, MOST_MB, MOST_GROWTH, LEAST_EXPLAINED = 60, 8000, 12, 0.8


@dataclass(frozen=True)
class Run:
    shape: str
    seconds: float
    jobs: pd.DataFrame
    recovered: pd.Series  # the share of each planted context that those found explain
    contexts: int
    disk_gb: float


def timed(folder, donors, cells_per_donor, chromosomes, genes_per_chromosome):
    config, planted = write_large_cohort(
        folder, donors, cells_per_donor, chromosomes, genes_per_chromosome
    )
    seconds = run_ours(folder, config)
    results = folder / "results/cohorts/blood"
    found = read_tsv(results / "surge/contexts.tsv").set_index("sample_id").filter(like="context")
    cells = read_tsv(results / "cells.tsv.gz").set_index("cell_id")["sample_id"]
    truth = planted.groupby(cells).mean().loc[found.index]
    genes = read_tsv(results / "eqtl/genes.tsv").query("status == 'tested'")
    (log,) = folder.glob(".snakemake/log/*.surgepic.log")
    files = (path for path in (folder / "results").rglob("*") if path.is_file())
    return Run(
        f"{donors:,} donors, {len(planted):,} cells, {len(found):,} pseudocells, {len(genes):,} "
        f"genes of {genes['n_variants'].mean():,.0f} variants",
        seconds,
        job_table(folder, log.read_text()),
        pd.Series(explained(truth.to_numpy(), found.to_numpy()), truth.columns),
        found.shape[1],
        sum(path.stat().st_size for path in files) / 1e9,
    )


def figures(whole, tenth):
    jobs, growth = whole.jobs, whole.seconds / tenth.seconds
    largest, both = jobs.loc[jobs["peak"].idxmax()], pd.concat([jobs, tenth.jobs])
    shares = ", ".join(f"{name} {share:.0%}" for name, share in whole.recovered.items())
    return [
        Figure(
            whole.shape,
            f"{whole.seconds / 60:.1f} min, in {len(jobs)} jobs; {whole.disk_gb:.0f} GB of disk",
            f"at most {MOST_MINUTES} min",
            whole.seconds <= 60 * MOST_MINUTES,
        ),
        Figure(
            "The largest job",
            f"{largest['peak']:,} MB, in `{largest['rule']}`",
            f"at most {MOST_MB // 1000} GB",
            largest["peak"] <= MOST_MB,
        ),
        nearest_request("The job nearest its request, at either size", both),
        Figure(
            f"Share of each planted context that the {whole.contexts} found explain",
            shares,
            f"at least {LEAST_EXPLAINED:.0%}",
            whole.recovered.min() >= LEAST_EXPLAINED,
        ),
        Figure(
            f"Against a tenth: {tenth.shape}; {tenth.contexts} contexts found",
            f"{whole.seconds / 60:.1f} min against {tenth.seconds / 60:.1f}: {growth:.1f}x",
            f"at most {MOST_GROWTH}x",
            growth <= MOST_GROWTH,
        ),
    ]


def profile(whole, tenth):
    """A row for each rule that takes over 1% of the jobs' time or over 2 GB."""
    sums = {"seconds": "sum", "peak": "max", "requested": "max"}
    large, small = (run.jobs.groupby("rule", sort=False).agg(sums) for run in (whole, tenth))
    shown = (large["seconds"] > 0.01 * large["seconds"].sum()) | (large["peak"] > 2000)
    for row in large[shown].join(small, rsuffix="_tenth").itertuples():
        yield Figure(
            f"`{row.Index}`",
            f"{row.seconds:,.0f} s and {row.peak:,} of {row.requested:,} MB; "
            f"a tenth: {row.seconds_tenth:,.0f} s and {row.peak_tenth:,.0f} MB",
        )


def run(quick=False):
    donors, *shape = (400, 150, 2, 150) if quick else (1000, 1200, 22, 546)
    runs = []
    for count in (donors, donors // 10):
        with tempfile.TemporaryDirectory() as scratch:
            runs.append(timed(Path(scratch), count, *shape))
    return [*figures(*runs), *profile(*runs)]
