"""False links between contexts and traits."""

from dataclasses import replace

import numpy as np
import pandas as pd

from surgepic.epic.correlation import correlation_table, no_correlation
from surgepic.links.bridge import bridge_table, prepare_scan
from tests.calibration import enrichment
from tests.support.epic_panels import CHROMOSOMES, prepare_chromosome
from tests.support.links_bridge import scan_inputs, simulate_cohort
from tests.support.rates import Rate, share

MOST_FAMILY_WISE = 0.07
LEAST_POWER = {10: 0.75}
PATHS = [
    ("Whole_Blood", "Spleen", "Liver"),
    ("Muscle_Skeletal", "Heart_Left_Ventricle", "Brain_Cortex"),
    ("Prostate", "Ovary", "Pancreas"),
    ("Lung", "Thyroid", "Pituitary"),
    ("Artery_Aorta", "Stomach", "Brain_Cerebellum"),
    ("Adipose_Subcutaneous", "Nerve_Tibial", "Adrenal_Gland"),
]
CONTEXTS = [f"context_{number}" for number in range(1, len(PATHS) + 1)]
BRIDGE_NULLS = ("null GWAS", "polygenic", "strongly polygenic")


def bridge_scans(study, rng, positions):
    """The scan for EPIC's own gene tests, and that for gene scores, which bring no correlation."""
    cohort = simulate_cohort(study.expression, PATHS, rng)
    inputs = scan_inputs(study.genes["gene_id"], *cohort, positions=positions)
    correlation = pd.concat(correlation_table(c.genes, c.prepared.pairs) for c in study.chromosomes)
    scores = enrichment.as_gene_scores(study.genes)
    return {
        "calibrated": prepare_scan(*inputs, study.genes, correlation),
        "gene scores": prepare_scan(*inputs, scores, no_correlation()),
    }


def bridge_tables(scan, outcomes):
    for outcome in outcomes[scan.model.rows].T:
        yield bridge_table(replace(scan, model=replace(scan.model, outcome=outcome)), CONTEXTS)


def bridge_rates(chromosomes, replicates, positions, rng):
    study = enrichment.Study([prepare_chromosome(chrom) for chrom in chromosomes])
    scans = bridge_scans(study, rng, positions)
    for name in BRIDGE_NULLS:
        scenario = enrichment.null_scenarios(study)[name]
        outcomes = enrichment.simulate(study, scenario, replicates, rng)
        for kind, scan in scans.items():
            false = sum(t["significant"].any() for t in bridge_tables(scan, outcomes[kind]))
            label = f"bridge, {name}" + ("" if kind == "calibrated" else f" ({kind})")
            rate, goal = share(false, replicates), f"at most {MOST_FAMILY_WISE}"
            yield Rate(label, "family-wise error", rate, None, goal, rate.value <= MOST_FAMILY_WISE)

    yield bridge_power(study, scans["calibrated"], 3, replicates, rng)
    for fold in (10, 30):
        own = np.random.default_rng(fold)
        yield bridge_power(study, scans["calibrated"], fold, replicates, own)


def bridge_power(study, scan, fold, replicates, rng):
    """The first context's high end is liver, whose genes have `fold` times the heritability."""
    planted = enrichment.planted_scenario(study, "Liver") | {"fold": fold}
    outcomes = enrichment.simulate(study, planted, replicates, rng)["calibrated"]
    found = sum(
        not table.query("peak and context == 'context_1' and position > 0").empty
        for table in bridge_tables(scan, outcomes)
    )
    label = f"bridge, {fold}x heritability in the genes of one end"
    rate, least = share(found, replicates), LEAST_POWER.get(fold, 0)
    return Rate(
        label,
        "peak at that end",
        rate,
        None,
        f"at least {least}" * bool(least),
        rate.value >= least,
    )


def run(quick=False):
    size = (["21"], 40, 10) if quick else (CHROMOSOMES, 500, 25)
    return list(bridge_rates(*size, np.random.default_rng(1)))
