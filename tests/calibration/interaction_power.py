"""Discoveries at eFDR 0.05 with planted interactions, through real and permuted SURGE fits.

A third of the genes have an interaction with both contexts. A discovery is a gene and a context;
it is false if the gene has no planted interaction.
"""

import numpy as np

from surgepic.plan.methods import METHODS
from surgepic.seeds import generator
from tests.support.interaction_studies import (
    CONTEXTS,
    Scenario,
    ratio_over_studies,
    simulate_study,
    stage_study,
)
from tests.support.rates import Rate
from tests.support.stages import PERMUTED

GENES, VARIANTS, STUDIES = 300, 4, 4
PLANTED_SD = 0.15
EFDR = 0.05
NO_SLOPES = Scenario("100 donors of 20 samples, no slopes", per_donor=20)
SLOPES = Scenario("100 donors of 20 samples, slope SD 0.1", per_donor=20, slope_sd=0.1)
SINGLE = Scenario("800 donors of 1 sample", donors=800, per_donor=1)


def discoveries(study, genes):
    """The numbers of true and false discoveries in a table of interaction genes."""
    called = genes.loc[genes["efdr"] <= EFDR, "gene_id"].to_numpy(int)
    planted = study.interactions[called].any(axis=1)
    return planted.sum(), (~planted).sum()


def one_study(scenario, number, *, genes=GENES, planted_sd=PLANTED_SD):
    """(true, false) by each method, and by the default without donor slopes."""
    rng = generator(1, "interaction power", scenario.name, number)
    interactions = rng.normal(0, planted_sd, (genes, CONTEXTS))
    interactions[genes // 3 :] = 0
    study = simulate_study(rng, scenario, interactions, VARIANTS)
    found = {}
    for name, method in METHODS.items():
        with stage_study(rng, study, name) as cohort:
            cohort.learn()
            cohort.learn(PERMUTED)
            found[name] = discoveries(study, cohort.interaction_genes())
            if method.donor_slopes and not scenario.slope_sd:
                plain = cohort.interaction_genes(donor_slopes=False)
                found["without slopes"] = discoveries(study, plain)
    return found


def rows(scenario, studies):
    true, false = (
        {name: np.array([s[name][i] for s in studies]) for name in studies[0]} for i in (0, 1)
    )
    both = ("calibrated", "published")
    shares = [ratio_over_studies(false[m], np.maximum(true[m] + false[m], 1)) for m in both]
    yield Rate(scenario.name, "false share", *shares, "at most 0.06", shares[0].value <= 0.06)
    means = [ratio_over_studies(true[m], np.ones(len(studies))) for m in both]
    yield Rate(scenario.name, "true discoveries a study", *means)
    gain = ratio_over_studies(true["calibrated"], true["published"])
    measure = "true discoveries, over those of `published`"
    yield Rate(scenario.name, measure, gain, None, "at least 1.8", gain.value >= 1.8)
    if "without slopes" in true:
        kept = ratio_over_studies(true["calibrated"], true["without slopes"])
        measure = "true discoveries, over those without allowing for slopes"
        yield Rate(scenario.name, measure, kept, None, "over 0.95", kept.value > 0.95)


def run(quick=False):
    table = []
    for scenario in [SLOPES] if quick else [SLOPES, NO_SLOPES, SINGLE]:
        table += rows(scenario, [one_study(scenario, n) for n in range(2 if quick else STUDIES)])
    return table
