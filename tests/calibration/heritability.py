"""The coverage of the intervals of heritability enrichment."""

import numpy as np
import pandas as pd

from surgepic.links.heritability import heritability_table
from tests.support import links_ld as ld
from tests.support.epic_panels import CHROMOSOMES
from tests.support.rates import Rate, share

LEAST_COVERAGE = 0.93
POSITIONS = np.array([[-3.0, 0.0, 3.0]])
MEAN_VARIANCE = 0.03  # of an effect, in z²: with LD, this adds about 0.5 to a variant's z²


def heritability_rates(names, replicates, rng, links=(0, 0.15)):
    """The truth is the enrichment of the true eQTL effects, and the fit sees noisy estimates.

    `links` are the shares of heritability that act through the eQTLs of the high end.
    """
    chromosomes = [ld.real_chromosome(chrom, rng) for chrom in names]
    baseline = ld.make_baseline(chromosomes)
    errors = {"main_se": 0.05, "interaction_se": 0.06}
    true, estimated = zip(
        *(ld.simulate_pairs(one, rng, **errors) for one in chromosomes), strict=True
    )
    scored = ld.score_pairs(chromosomes, estimated, baseline)
    annotations = [
        [ld.squared_effects(*both, "context_1", u) for both in zip(chromosomes, true, strict=True)]
        for u in POSITIONS[0]
    ]
    typical = np.concatenate(annotations[-1]).mean()
    for part in links:
        name = f"{part:.0%} of heritability through the high end" if part else "no link"
        variances = [MEAN_VARIANCE * (1 - part + part * one / typical) for one in annotations[-1]]
        z = ld.simulate_traits(chromosomes, variances, replicates, rng)
        tables = pd.concat(
            heritability_table(baseline, trait, scored, ["context_1"], POSITIONS)
            for trait in ld.as_traits(chromosomes, baseline, z)
        )
        for position, annotation in zip(POSITIONS[0], annotations, strict=True):
            truth = ld.true_enrichment(chromosomes, variances, annotation)
            rows = tables[(tables["position"] == position) & (tables["status"] == "tested")]
            if len(rows):
                yield coverage_rate(name, position, truth, rows)


def coverage_rate(name, position, truth, rows):
    ours, raw = (
        share(((rows[f"{kind}low"] < truth) & (truth < rows[f"{kind}high"])).sum(), len(rows))
        for kind in ("", "raw_")
    )
    scenario = (
        f"heritability, {name}, at {position:+.0f} SD: true enrichment {truth:.1f}, median "
        f"{rows['enrichment'].median():.1f} (published {rows['raw_enrichment'].median():.1f})"
    )
    goal = f"about 0.95: at least {LEAST_COVERAGE}"
    return Rate(
        scenario,
        f"95% interval covers, of {len(rows)}",
        ours,
        raw,
        goal,
        ours.value >= LEAST_COVERAGE,
    )


def run(quick=False):
    size = (["21", "22"], 30) if quick else (CHROMOSOMES, 400)
    return list(heritability_rates(*size, np.random.default_rng(1)))
