"""From variants to genes: the lead's null, the weighted combination, the joint test, null draws."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import integrate, stats

from surgepic.count_model.exposure import Exposure
from surgepic.eqtl import lead_null
from surgepic.eqtl.combining import LARGEST_P, InteractionGene, mean_and_joint
from surgepic.eqtl.lead_null import LeadNull, donor_ranks, shuffles
from surgepic.eqtl.model.genotypes import Window
from surgepic.eqtl.scans import InteractionScan, StandardScan
from surgepic.matrices import covariate_basis
from surgepic.pvalues import log10_cauchy, log10_p_of_f, log10_p_of_t
from tests.calibration.gene_level import permutation_p
from tests.support.eqtl import run_test, simulate_columns, simulate_gene, simulate_window

DONORS = 120


def gene_p(scan, expression, dosages, lead=None, block=10_000):
    gene = scan.design.gene_sums(expression[None])[0]
    tests = scan.test(gene, dosages)
    lead = lead or log10_p_of_t(tests.statistic, tests.df).min()
    null = LeadNull(donor_ranks(dosages), np.random.default_rng(1))
    model = scan.donor_regression(gene).permutable()
    window = replace(Window.of(scan.prepare(dosages)), block=block)
    return null.log10_p(lead, model, window, np.arange(len(dosages)), model.information(window))


@pytest.fixture
def bulk():
    rng = np.random.default_rng(0)
    covariates, dosages = rng.normal(size=(DONORS, 8)), simulate_window(rng, 200, DONORS)
    scan = StandardScan(np.arange(DONORS), covariates, donor_effects=True, donor_df=True)
    return rng, scan, covariate_basis(covariates), dosages


@pytest.mark.parametrize("effect", [0, 0.3, 0.45])
def test_a_genes_p_is_that_of_permutations(bulk, effect):
    rng, scan, basis, dosages = bulk
    for _ in range(3):
        expression = rng.normal(size=DONORS) + effect * dosages[30]
        if (expected := permutation_p(expression, dosages, basis, rng, 20_000)) > 0.003:
            assert 10 ** gene_p(scan, expression, dosages) == pytest.approx(expected, rel=0.3)


def test_outlying_donors_do_not_make_an_egene(bulk, monkeypatch):
    rng, scan, basis, dosages = bulk
    dosages[:60] = rng.random((60, DONORS)) < 0.05
    expression = rng.normal(size=DONORS)
    expression[np.flatnonzero(dosages[0])[:2]] += 12
    expected = permutation_p(expression, dosages, basis, rng, 20_000)
    assert 10 ** gene_p(scan, expression, dosages) == pytest.approx(expected, rel=0.4)
    monkeypatch.setattr(lead_null, "LARGEST_DEPARTURE", np.inf)
    assert 10 ** gene_p(scan, expression, dosages) < expected / 10


@pytest.mark.parametrize("lead", [-8, -400])
def test_far_out_only_distinct_variants_count(bulk, lead, monkeypatch):
    rng, scan, _, _ = bulk
    monkeypatch.setattr(lead_null, "LARGEST_DEPARTURE", np.inf)
    distinct = rng.binomial(2, 0.4, (10, DONORS)).astype(float)
    dosages = np.vstack([distinct, 2 - distinct, distinct])
    assert gene_p(scan, rng.normal(size=DONORS), dosages, lead) == pytest.approx(lead + 1, abs=0.02)


def test_neither_the_donors_order_nor_alleles_nor_blocks_matter(bulk):
    rng, scan, basis, dosages = bulk
    order = rng.permutation(DONORS)
    other = StandardScan(np.arange(DONORS), basis[order], donor_effects=True, donor_df=True)
    turned = np.where(rng.random((200, 1)) < 0.5, 2 - dosages, dosages)[:, order]
    genes = rng.normal(size=DONORS), rng.lognormal(0, 1.5, DONORS)
    before = [gene_p(scan, values, dosages) for values in genes]
    after = [gene_p(other, values[order], turned, block=40) for values in genes]
    assert_allclose(after, before, atol=1e-5)


@pytest.mark.parametrize("counts", [False, True])
def test_null_genes_are_uniform_with_repeated_samples(counts):
    rng, donors = np.random.default_rng(2), np.repeat(np.arange(60), np.arange(60) % 5 + 2)
    contexts, sizes = simulate_columns(rng, donors, 2), rng.lognormal(1, 0.5, len(donors))
    exposure = Exposure(sizes) if counts else None
    scan = StandardScan(donors, contexts, donor_effects=True, donor_df=True, exposure=exposure)
    p = []
    for _ in range(200):
        dosages = simulate_window(rng, 50, 60)
        values = simulate_gene(rng, donors, contexts, dosages[0])
        p.append(
            gene_p(scan, rng.poisson(sizes * np.exp(values / 2)) if counts else values, dosages)
        )
    assert stats.kstest(10 ** np.array(p), "uniform").pvalue > 0.01


def test_the_combination_is_cauchys_at_any_depth():
    p, weights = np.array([0.3, 1e-4, 0.9]), np.array([0.5, 0.2, 0.3])
    expected = stats.cauchy.sf(weights @ stats.cauchy.isf(p))
    assert 10 ** log10_cauchy(np.log10(p), weights, LARGEST_P) == pytest.approx(expected)
    for depth in (-19, -21, -900):
        found = log10_cauchy(np.array([-1.0, depth, 0]), weights, LARGEST_P)
        assert found == pytest.approx(depth - np.log10(0.2))


def test_the_tail_of_f_holds_where_it_underflows():
    f, terms, df = 4000.0, 3, 900
    peak = stats.f.logpdf(f, terms, df)
    area = integrate.quad(lambda x: np.exp(stats.f.logpdf(x, terms, df) - peak), f, 2 * f)[0]
    found = log10_p_of_f(np.array([f]), np.array([terms]), np.array([float(df)]))
    assert found == pytest.approx((peak + np.log(area)) / np.log(10), abs=0.01)


def test_the_mean_effect_and_the_joint_test_are_those_of_nested_regressions():
    rng, donors = np.random.default_rng(3), np.arange(2000)
    dosages = simulate_window(rng, 1, 2000)
    contexts = stats.zscore(rng.normal(size=(2000, 2)) ** 2 + dosages.T)
    values = simulate_gene(rng, donors, contexts, dosages[0], main=0.2, interaction=0.1)
    scan = InteractionScan(donors, contexts, contexts, donor_effects=False, donor_slopes=False)
    mean, joint = mean_and_joint(run_test(scan, values, dosages))
    plain = sm.add_constant(np.column_stack([contexts, dosages.T]))
    small, full = (sm.OLS(values, x).fit() for x in (plain, np.c_[plain, contexts * dosages.T]))
    assert mean == pytest.approx(small.tvalues[-1] ** 2 * small.scale / full.scale)
    assert joint == pytest.approx(np.log10(full.compare_f_test(small)[1]), rel=0.002)


def interaction_genes(each, interaction, count=150):
    rng, donors = np.random.default_rng(4), np.repeat(np.arange(DONORS), each)
    contexts = simulate_columns(rng, donors, 2)
    scan = InteractionScan(donors, contexts, contexts, donor_effects=True, donor_slopes=True)
    orders, found = shuffles(np.arange(DONORS), 20, rng), {True: [], False: []}
    for _ in range(count):
        dosages = simulate_window(rng, 100, DONORS)
        options = {"main": 0.8, "interaction": interaction, "slope_sd": 0.2}
        values = simulate_gene(rng, donors, contexts, dosages[0], **options)
        tests = scan.test(scan.design.gene_sums(values[None])[0], dosages, shuffles=orders)
        tested = np.flatnonzero(np.isfinite(tests.statistic[:, 1]))
        log10_p = log10_p_of_t(tests.statistic[tested, 1], tests.df[tested, 1])
        for weighted, levels in found.items():
            levels.append(InteractionGene(tests, weighted=weighted).level(1, tested, log10_p))
    return found


@pytest.mark.parametrize("each", [1, 5])
def test_strong_main_effects_leave_the_tests_and_their_draws_null(each):
    genes = interaction_genes(each, 0)[True]
    for name in ("log10_p", "log10_p_any"):
        hits = sum(getattr(gene, name) < np.log10(0.1) for gene in genes)
        assert hits > 2
        assert stats.binomtest(int(hits), len(genes), 0.1, "greater").pvalue > 0.01
    draws = 10 ** np.concatenate([gene.null_draws for gene in genes])
    assert 0.04 < np.mean(draws < 0.05) < 0.07
    assert 0.005 < np.mean(draws < 0.01) < 0.018


def test_weights_find_more_and_the_draws_do_not_follow_the_signal():
    found = interaction_genes(5, 0.2, 60)
    weighted, plain = (sum(gene.log10_p < -2 for gene in found[key]) for key in (True, False))
    assert weighted > 1.5 * plain > 0
    assert np.mean([gene.null_draws < np.log10(0.05) for gene in found[True]]) < 0.075


def test_donors_equally_far_from_the_mean_keep_their_ranks_in_any_order():
    rng = np.random.default_rng(1)
    dosages = rng.binomial(2, 0.3, (100, 60)).astype(float)
    distances = np.square(dosages - dosages.mean(axis=1, keepdims=True)).sum(axis=0)
    assert len(set(distances.round(6))) < len(distances)
    order = rng.permutation(60)
    np.testing.assert_array_equal(donor_ranks(2 - dosages[:, order]), donor_ranks(dosages)[order])


def test_a_context_of_one_odd_donor_costs_the_joint_test_neither_its_power_nor_its_size():
    rng, donors = np.random.default_rng(0), np.repeat(np.arange(100), 2)
    contexts = rng.normal(size=(200, 2))
    contexts[0, 1] = 18
    contexts = (contexts - contexts.mean(axis=0)) / contexts.std(axis=0)
    scan = InteractionScan(donors, contexts, contexts, donor_effects=True, donor_slopes=True)

    def log10_p(interaction, genes):
        """Of the first context alone, and of both."""
        for dosages in rng.binomial(2, 0.3, (genes, 1, 100)).astype(float):
            values = simulate_gene(rng, donors, contexts, dosages[0], interaction=interaction)
            tests = run_test(scan, values, dosages)
            yield (
                log10_p_of_t(tests.statistic[:, 1], tests.df[:, 1])[0],
                mean_and_joint(tests)[1][0],
            )

    # A second context may cost about what Bonferroni's rule would charge.
    alone, joint = np.transpose(list(log10_p(0.7, 40)))
    assert np.median(alone) < -4 and np.median(joint - alone) < np.log10(2.1)
    null = np.transpose(list(log10_p(0, 600)))[1]
    assert 0.02 < np.mean(null < np.log10(0.05)) < 0.07
