"""Null rates of the interaction test, against contexts learned from the same simulated data.

Every gene's eQTL trains SURGE. Half of the genes have planted interactions; the others are null,
and are tested at their eQTL, at variants in LD with it, and at unlinked variants.
"""

from dataclasses import replace

import pandas as pd

from surgepic.seeds import generator
from tests.support.interaction_studies import (
    CONTEXTS,
    Scenario,
    as_counts,
    ratio_over_studies,
    simulate_study,
    stage_study,
)
from tests.support.rates import Estimate, Rate, share

METHODS = ("calibrated", "published")
GENES, VARIANTS, STUDIES = 140, 70, 4
PLANTED_SD = 0.3

RARE = (0.05, 0.05)
SINGLE = Scenario("1 sample a donor", donors=400, per_donor=1)
SCENARIOS = [
    Scenario("100 samples a donor, no slopes", per_donor=100),
    Scenario("100 samples a donor, slope SD 0.1", per_donor=100, slope_sd=0.1),
    Scenario("100 samples a donor, slope SD 0.2", per_donor=100, slope_sd=0.2),
    Scenario("10 samples a donor, no slopes"),
    Scenario("10 samples a donor, slope SD 0.2", slope_sd=0.2),
    Scenario("Unbalanced donors, no slopes", unbalanced=True),
    Scenario("Unbalanced donors, slope SD 0.2", unbalanced=True, slope_sd=0.2),
    Scenario("MAF 0.05, slope SD 0.1", frequencies=RARE, slope_sd=0.1),
    Scenario("Strong main effects (SD 1), all variants in LD", main_sd=1.0, linked=VARIANTS),
    Scenario("Noise SD exp(0.4 x context)", noise_slope=0.4),
    Scenario("A cell type of 5% of samples", rare_share=0.05),
    Scenario(
        "A noisier cell type of 5%, slope SD 0.1", rare_share=0.05, noise_slope=0.1, slope_sd=0.1
    ),
    Scenario("Unmodelled co-expression", coexpression_sd=0.3),
    Scenario("2 samples a donor, slope SD 0.2", donors=200, per_donor=2, slope_sd=0.2),
    SINGLE,
    replace(SINGLE, name="1 sample a donor, MAF 0.05", frequencies=RARE),
    replace(SINGLE, name="1 sample a donor, noise SD exp(0.4 x context)", noise_slope=0.4),
    replace(SINGLE, name="1 sample a donor, a cell type of 10%", rare_share=0.1),
    replace(SINGLE, name="1 sample a donor, co-expression", coexpression_sd=0.3),
]
# A limit of the model, shown without a goal: it is cautious where a context's far end is quiet.
QUIET = Scenario("A quieter cell type of 5%", rare_share=0.05, noise_slope=-0.1)


def null_pairs(scenario, number, *, genes=GENES, variants=VARIANTS, counts=False):
    """One study's null tests by each method, as the scan writes them."""
    rng = generator(1, "interaction nulls", scenario.name, number)
    interactions = rng.normal(0, PLANTED_SD, (genes, CONTEXTS))
    interactions[genes // 2 :] = 0
    study = simulate_study(rng, scenario, interactions, variants)
    study, found = as_counts(rng, study) if counts else study, {}
    for method in METHODS[:1] if counts else METHODS:
        with stage_study(rng, study, method) as cohort:
            cohort.learn()
            scan = cohort.scan(genes=slice(genes // 2, None))
            leads = pd.read_parquet(scan["leads"]).set_index(["gene_id", "context"])
            pairs = pd.read_parquet(scan["pairs"])
            found[method] = pairs.join(leads[["p_gene", "log10_p_any"]], on=leads.index.names)
    return found


def rate(studies, level):
    """The share of p below a level. Its interval is never narrower than for independent tests."""
    hits, tests = [(pairs["p"] < level).sum() for pairs in studies], list(map(len, studies))
    between, within = ratio_over_studies(hits, tests), share(sum(hits), sum(tests))
    return Estimate(within.value, min(between.low, within.low), max(between.high, within.high))


def rows(name, studies, tail_bound, least=0.04):
    for level, low, high in ((0.05, least, 0.06), (0.001, 0, tail_bound)):
        rates = {method: rate([one[method] for one in studies], level) for method in studies[0]}
        calibrated, published = map(rates.get, METHODS)
        row = Rate(name, f"p < {level}", calibrated, published)
        goal = f"{low}-{high}" if low else f"at most {high}"
        yield replace(row, goal=goal, met=low <= calibrated.value <= high) if tail_bound else row


def run(quick=False, counts=False):
    table, at_eqtl, by_gene = [], [], []
    for scenario in SCENARIOS[3:5] if quick else [*SCENARIOS, QUIET]:
        studies = [null_pairs(scenario, n, counts=counts) for n in range(2 if quick else STUDIES)]
        if scenario is QUIET:
            table += rows(scenario.name, studies, None)
        else:
            table += rows(scenario.name, studies, 0.003 if scenario.per_donor <= 2 else 0.002)
            at_eqtl += [{m: one[m].query("variant_id == '0'") for m in one} for one in studies]
            by_gene += [{m: of_genes(one[m]) for m in one} for one in studies]
    table += rows("Only the variants that trained SURGE, in all scenarios", at_eqtl, 0.002)
    table += rows("Genes, in all scenarios", by_gene, 0.002, least=0)
    jointly = [{m: jointly_of(one[m]) for m in one} for one in by_gene]
    return [*table, *rows("Genes over all contexts, in all scenarios", jointly, 0.002, least=0)]


def of_genes(pairs):
    return pairs.drop_duplicates(["gene_id", "context"]).eval("p = p_gene")


def jointly_of(genes):
    return genes.drop_duplicates("gene_id").eval("p = 10 ** log10_p_any")
