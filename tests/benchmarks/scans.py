"""The eQTL scans beside lme4, on one thread. Our times include writing all pairs."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow
from threadpoolctl import threadpool_limits

from tests.support.eqtl import simulate_columns, simulate_donors, simulate_gene, simulate_window
from tests.support.lme4 import fit_lme4
from tests.support.stages import StagedCohort
from tests.support.timing import Figure, seconds

VARIANTS = 1000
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


def run(quick=False):
    pyarrow.set_cpu_count(1)
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        return [*against_lme4(folder, quick), one_sample_a_donor(folder, quick)]
