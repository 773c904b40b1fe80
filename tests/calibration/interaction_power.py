"""Discoveries at eFDR 0.05 with planted interactions, through real and permuted SURGE fits.

A third of the genes have an interaction with both contexts. A discovery is a gene and a context;
it is false if the gene has no planted interaction.
"""

import numpy as np

from surgepic.eqtl.efdr import empirical_fdr
from surgepic.plan.methods import METHODS
from surgepic.seeds import generator
from tests.support.interaction_studies import (
    CONTEXTS,
    Scenario,
    learn_contexts,
    ratio_over_studies,
    scan_study,
    simulate_study,
)
from tests.support.rates import Rate

GENES, VARIANTS, STUDIES = 300, 4, 4
PLANTED_SD = 0.15
EFDR = 0.05
NO_SLOPES = Scenario("100 donors of 20 samples, no slopes", per_donor=20)
SLOPES = Scenario("100 donors of 20 samples, slope SD 0.1", per_donor=20, slope_sd=0.1)
SINGLE = Scenario("800 donors of 1 sample", donors=800, per_donor=1)


def discoveries(study, contexts, donor_order, *, donor_slopes, pseudocount):
    """The numbers of true and false discoveries."""
    genes = np.arange(len(study.expression))

    def gene_level(sets, order):
        log10_p = scan_study(study, sets, genes, donor_slopes=donor_slopes, donor_order=order)
        tests = np.isfinite(log10_p).sum(axis=1).clip(min=1)
        return np.minimum(np.fmin.reduce(log10_p, axis=1) + np.log10(tests), 0).T

    calls = np.zeros(len(genes))
    for real, null in zip(*map(gene_level, contexts, (None, donor_order)), strict=True):
        calls += empirical_fdr(real, null, permutations=1, pseudocount=pseudocount) <= EFDR
    planted = study.interactions.any(axis=1)
    return calls[planted].sum(), calls[~planted].sum()


def one_study(scenario, number, *, genes=GENES, planted_sd=PLANTED_SD):
    """(true, false) by each method, and by the default without donor slopes."""
    rng = generator(1, "interaction power", scenario.name, number)
    interactions = rng.normal(0, planted_sd, (genes, CONTEXTS))
    interactions[genes // 3 :] = 0
    study = simulate_study(rng, scenario, interactions, VARIANTS)
    order = rng.permutation(scenario.donors)
    found = {}
    for name, method in METHODS.items():
        contexts = learn_contexts(rng, study, name, order)
        tests = {name: method.donor_slopes}
        if method.donor_slopes and not scenario.slope_sd:
            tests["without slopes"] = False
        for label, slopes in tests.items():
            found[label] = discoveries(
                study, contexts, order, donor_slopes=slopes, pseudocount=method.efdr_pseudocount
            )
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
