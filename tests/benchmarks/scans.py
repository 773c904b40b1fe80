"""The eQTL scans beside lme4 and QTLtools, on one thread. Our times include writing all pairs."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from tests.support import geuvadis
from tests.support.eqtl import simulate_columns, simulate_donors, simulate_gene, simulate_window
from tests.support.jobs import job_table
from tests.support.lme4 import fit_lme4
from tests.support.stages import StagedCohort
from tests.support.timing import Figure, seconds
from tests.support.workflow import run_workflow

VARIANTS = 1000
PERMUTED_REGION = "chr22:30000000-36000000"
CIS_WINDOW = 1_000_000
# A third of the genes have an eQTL, and half of those an interaction.
PLANTED = [{}, {"main": 0.3}, {}, {}, {"main": 0.3, "interaction": 0.1}, {}]


def simulated(folder, donors, n_contexts, n_genes):
    """A function that gives the CPU seconds a pair of one kind of scan."""
    rng = np.random.default_rng(1)
    covariates, contexts = (simulate_columns(rng, donors, count) for count in (33, n_contexts))
    dosages = simulate_window(rng, n_genes * VARIANTS, donors.max() + 1)
    dosages = dosages.reshape(n_genes, VARIANTS, -1)
    expression = [
        simulate_gene(rng, donors, contexts, window[0], slope_sd=0.05, **planted)
        for window, planted in zip(dosages, PLANTED * n_genes, strict=False)
    ]
    cohort = StagedCohort(folder, expression, dosages, donors, covariates)
    cohort.use_contexts(contexts)

    def ours(slopes=None):
        scan = cohort.scan_eqtls if slopes is None else lambda: cohort.scan(donor_slopes=slopes)
        return seconds(scan, clock=time.process_time) / (n_genes * VARIANTS)

    return ours


def paper_donors(samples):
    """224 unequal donors."""
    rng = np.random.default_rng(0)
    donors = simulate_donors(rng, 224, samples // 224, unbalanced=True)
    return np.sort(np.r_[:224, rng.choice(donors, samples - 224)])


def lme4_seconds_per_pair(samples, fits=5):
    """The median CPU time of lme4's intercept-only fit: 224 donors, 33 covariates, 6 contexts."""
    rng, donors = np.random.default_rng(2), paper_donors(samples)
    covariates, contexts = simulate_columns(rng, donors, 33), simulate_columns(rng, donors, 6)
    variants = simulate_window(rng, fits, 224, block=1)
    expression = simulate_gene(rng, donors, contexts, variants[0], slope_sd=0.05)
    pairs = [(expression, variant, variant, "intercept") for variant in variants]
    return np.median(fit_lme4(donors, covariates, contexts, pairs)[0])


def against_lme4(folder, quick):
    ours = simulated(folder, paper_donors(23_000), 6, 18 if quick else 120)
    peer = lme4_seconds_per_pair(23_000, 1 if quick else 5)
    size = "23,000 samples, 224 donors, 33 covariates"
    for what, slopes, goal in (("donor intercepts", False, 2000), ("donor slopes", True, 5000)):
        own = ours(slopes)
        yield Figure(
            f"Interaction scan with {what}: {size}, 6 contexts",
            f"{own * 1e6:.1f} µs a pair against {peer:.2f} s for lme4's intercept-only fit: "
            f"{peer / own:,.0f}x",
            f"at least {goal:,}x",
            peer / own >= goal,
        )
    yield Figure(
        f"Standard scan with donor intercepts: {size}", f"{ours() * 1e6:.1f} µs a pair", "", True
    )


def one_sample_a_donor(folder, quick):
    ours = simulated(folder, np.arange(400), 2, 12 if quick else 60)
    what = "Interaction scan with clustered errors: 400 donors of one sample, 2 contexts"
    return Figure(what, f"{ours(True) * 1e6:.1f} µs a pair", "", True)


def against_qtltools(folder):
    """Both start from the VCF, the BED and the covariates, and write every pair."""
    geuvadis.unpack(folder)
    config, runs, peers = geuvadis.config(folder, CIS_WINDOW), [], []
    for turn in range(3):
        started, run = time.perf_counter(), folder / f"run_{turn}"
        printed = run_workflow(run, config, "eqtl", cores=1)
        runs.append((time.perf_counter() - started, job_table(run, printed)))
        peers.append(seconds(lambda: geuvadis.run_qtltools(folder, CIS_WINDOW)))
    (whole, jobs), peer = min(runs, key=lambda run: run[0]), min(peers)
    pairs = pq.read_metadata(run / "results/cohorts/geuvadis/eqtl/pairs/22.parquet").num_rows
    with (folder / "nominal.txt").open("rb") as lines:
        peer_pairs = sum(1 for _ in lines)

    def figure(what, own, goal=""):
        ratio = (pairs / own) / (peer_pairs / peer)
        measured = f"{own:.1f} s against QTLtools' {peer:.1f} s: {ratio:.2f}x the pairs a second"
        return Figure(what, measured, goal, ratio >= 1 or not goal)

    started = time.perf_counter()
    genes = geuvadis.run_qtltools(folder, CIS_WINDOW, permuting=PERMUTED_REGION)
    permuting = time.perf_counter() - started
    permuted_pairs = sum(int(line.split()[5]) for line in genes.read_text().splitlines())
    both = peer + permuting * peer_pairs / permuted_pairs

    scan = jobs.query("rule == 'eqtl_scan'")["seconds"].sum()
    return [
        figure(f"Standard scan of GEUVADIS chr22, {pairs:,} pairs: the scan job", scan),
        figure(
            "With the check, the VCF's conversion, PCs and the gene table",
            jobs["seconds"].sum(),
            "at least 1x",
        ),
        figure(f"With the start-up of Snakemake and of its {len(jobs)} jobs too", whole),
        Figure(
            "The same, against both of QTLtools' passes, as it needs for genes' p-values",
            f"{whole:.1f} s against {both:.0f} s, from {permuted_pairs / peer_pairs:.0%} of the "
            f"pairs: {both / whole:.1f}x",
            "at least 2x",
            both / whole >= 2,
        ),
    ]


def run(quick=False):
    pyarrow.set_cpu_count(1)
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        figures = [*against_lme4(folder, quick), one_sample_a_donor(folder, quick)]
        return figures if quick else [*figures, *against_qtltools(folder)]
