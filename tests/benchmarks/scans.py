"""The eQTL scans beside lme4 and QTLtools, on one thread. Our times include writing all pairs."""

import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from surgepic.eqtl.analyses import Study
from surgepic.eqtl.cis import Analysis
from surgepic.eqtl.scans import StandardScan
from surgepic.stages.scans import run_scan
from tests.support import geuvadis
from tests.support.dosages import write_dosages
from tests.support.eqtl import simulate_columns, simulate_donors, simulate_gene, simulate_window
from tests.support.jobs import job_table
from tests.support.lme4 import fit_lme4
from tests.support.timing import Figure, seconds
from tests.support.workflow import run_workflow

VARIANTS = 1000
CIS_WINDOW = 1_000_000
# A third of the genes have an eQTL, and half of those an interaction.
PLANTED = [{}, {"main": 0.3}, {}, {}, {"main": 0.3, "interaction": 0.1}, {}]


def write_cohort(folder, rng, donors, contexts, n_genes):
    """A chromosome whose genes have `VARIANTS` variants each."""
    dosages = simulate_window(rng, n_genes * VARIANTS, donors.max() + 1)
    expression = [
        simulate_gene(rng, donors, contexts, dosages[gene * VARIANTS], slope_sd=0.05, **planted)
        for gene, planted in zip(range(n_genes), PLANTED * n_genes, strict=False)
    ]
    rows, genes = np.arange(len(dosages)), np.arange(n_genes)
    files = SimpleNamespace(
        genes=folder / "genes.parquet",
        variants=folder / "variants.parquet",
        expression=folder / "expression.npy",
        dosages=folder / "dosages.npy",
    )
    pd.DataFrame({"gene_id": genes.astype(str), "chrom": "1", "row": genes, "status": ""}).assign(
        tss=genes * 3 * CIS_WINDOW
    ).to_parquet(files.genes)
    pd.DataFrame({"variant_id": np.char.add("rs", rows.astype(str)), "chrom": "1"}).assign(
        pos=rows // VARIANTS * 3 * CIS_WINDOW + rows % VARIANTS,
        effect_allele="A",
        other_allele="G",
        effect_allele_frequency=dosages.mean(axis=1) / 2,
    ).to_parquet(files.variants)
    np.save(files.expression, expression)
    write_dosages(dosages, files.dosages)
    return files


def simulated(folder, donors, n_contexts, n_genes):
    """A function that gives the CPU seconds a pair of one kind of scan."""
    rng = np.random.default_rng(1)
    covariates, contexts = (
        simulate_columns(rng, donors, 33),
        simulate_columns(rng, donors, n_contexts),
    )
    files = write_cohort(folder, rng, donors, contexts, n_genes)
    outputs = SimpleNamespace(**{name: folder / name for name in ("leads", "pairs", "p_counts")})

    def ours(slopes=None):
        def scan():
            if slopes is None:
                standard = StandardScan(donors, covariates, donor_effects=True, donor_df=True)
                analyses, tags = [Analysis(standard)], {}
            else:
                order = np.arange(donors.max() + 1)
                study = Study(donors, covariates, order, donor_effects=True, donor_slopes=slopes)
                names = [f"context_{k + 1}" for k in range(n_contexts)]
                analyses = study.joint(names, contexts[None], np.zeros(n_genes))
                tags = {"kind": "surge", "run": "real"}
            run_scan(files, outputs, analyses, chrom="1", cis_window=CIS_WINDOW, **tags)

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

    scan = jobs.query("rule == 'eqtl_scan'")["seconds"].sum()
    return [
        figure(f"Standard scan of GEUVADIS chr22, {pairs:,} pairs: the scan job", scan),
        figure(
            "With the check, the VCF's conversion, PCs and the gene table",
            jobs["seconds"].sum(),
            "at least 1x",
        ),
        figure(f"With the start-up of Snakemake and of its {len(jobs)} jobs too", whole),
    ]


def run(quick=False):
    pyarrow.set_cpu_count(1)
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        figures = [*against_lme4(folder, quick), one_sample_a_donor(folder, quick)]
        return figures if quick else [*figures, *against_qtltools(folder)]
