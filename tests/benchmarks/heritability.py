"""The heritability curve of 6 contexts, against one run of ldsc for each of its 1,200 positions.

Both start from files on disk and the real LD of chromosome 22, and both compute LD scores and run
the regression. Neither is charged for the baseline's own LD scores, which are shared.
"""

import resource
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from surgepic.io.results import write_arrays
from surgepic.ldsc.baseline import panel_baseline
from surgepic.ledger import Ledger
from surgepic.links.heritability import heritability_table
from surgepic.stages.links import score_eqtl_effects
from surgepic.work.contexts import Contexts, write_contexts
from surgepic.work.ldsc import read_baseline, read_trait_variants
from tests.support import links_ld as ld
from tests.support.dosages import write_dosages
from tests.support.epic_panels import panel_prefix, read_panel
from tests.support.links_files import write_annotations
from tests.support.links_peers import ldsc_problem, ldsc_regressions, ldsc_scores
from tests.support.timing import Figure, seconds

CONTEXTS = [f"context_{number}" for number in range(1, 7)]
POSITIONS = np.tile(np.linspace(-3, 3, 200), (len(CONTEXTS), 1))
LEAST_SPEEDUP = 200


def write_study(folder):
    rng = np.random.default_rng(1)
    variants, calls = read_panel("22")
    variants = variants.assign(effect_allele_frequency=calls.mean(axis=1) / 2)
    chromosome = ld.with_population(variants, calls, reference=calls)
    _, pairs = ld.simulate_pairs(
        chromosome, rng, contexts=6, main_se=0.03, interaction_se=0.03, genes=600
    )
    variance = 0.03 + 0.1 * ld.squared_effects(chromosome, pairs, "context_1", 3)
    z = ld.simulate_traits([chromosome], [variance], 1, rng, causal=1)[:, 0]
    baseline = panel_baseline(variants, chromosome.read_rows, window=ld.WINDOW)

    variants.assign(effect_allele="A", other_allele="G").to_parquet(folder / "variants.parquet")
    write_dosages(calls.astype(float), folder / "dosages.npy")
    pd.DataFrame().to_parquet(folder / "sizes.parquet")
    ids = variants["variant_id"].to_numpy()
    named = pairs.assign(variant_id=ids[pairs["variant_row"]])
    named.to_parquet(folder / "surge.parquet")
    named.head(0).drop(columns="context").to_parquet(folder / "standard.parquet")
    write_contexts(Contexts(CONTEXTS, *np.zeros((4, 0))), folder / "contexts.npz")
    aligned = variants.reset_index(names="panel_row").assign(z=z, n=ld.GWAS_SIZE)
    aligned.to_parquet(folder / "aligned.parquet")
    write_arrays(folder / "baseline.npz", **vars(baseline))
    return chromosome, pairs


def our_curve(folder):
    files = {"baseline": folder / "baseline.npz", "contexts": folder / "contexts.npz"}
    files |= {key: [folder / "variants.parquet"] for key in ("variants", "cohort_variants")}
    files |= {key: [folder / f"{key}.parquet"] for key in ("standard", "surge")}
    files |= {"dosages": [folder / "dosages.npy"], "sizes": folder / "sizes.parquet"}
    settings = {"baseline_ld": None, "ld_window": ld.WINDOW}
    sides = {"builds": ["GRCh37"] * 2, "names": ("cohort", "panel")}
    scored = score_eqtl_effects(files, settings, ["22"], ["22"], Ledger(), **sides)
    baseline = read_baseline(files["baseline"])
    trait = read_trait_variants(folder / "aligned.parquet", baseline)
    return heritability_table(baseline, trait, scored, CONTEXTS, POSITIONS)


def ldsc_position(folder, chromosome, annotation):
    """The CPU seconds of ldsc's two processes. Its regression is spared reading text files."""
    write_annotations(folder / "eqtl.annot.gz", chromosome.variants, {"eqtl": annotation})
    baseline = read_baseline(folder / "baseline.npz")
    trait = read_trait_variants(folder / "aligned.parquet", baseline)

    def both_steps():
        scores = ldsc_scores(folder, panel_prefix("22"), "eqtl").iloc[baseline.panel_row, -1:]
        problem = ldsc_problem(chromosome.variants, baseline, trait, annotation[:, None], scores)
        ldsc_regressions(folder, [problem])

    return seconds(both_steps, clock=lambda: cpu_seconds(resource.RUSAGE_CHILDREN))


def cpu_seconds(who=resource.RUSAGE_SELF):
    usage = resource.getrusage(who)
    return usage.ru_utime + usage.ru_stime


def run(quick=False):
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        folder = Path(name)
        chromosome, pairs = write_study(folder)
        ours = seconds(lambda: our_curve(folder), clock=cpu_seconds)
        sampled = [0.0] if quick else [-3.0, 0.0, 3.0]
        annotations = (ld.squared_effects(chromosome, pairs, "context_1", u) for u in sampled)
        theirs = np.mean([ldsc_position(folder, chromosome, one) for one in annotations])
    speedup = theirs * POSITIONS.size / ours
    return [
        Figure(
            f"Heritability at {POSITIONS.size:,} positions, {len(chromosome.variants):,} variants",
            f"{ours:.2f} s against ldsc's {theirs:.1f} s a position: {speedup:,.0f}x",
            f"at least {LEAST_SPEEDUP}x",
            speedup >= LEAST_SPEEDUP,
        )
    ]
