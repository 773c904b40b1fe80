from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from surgepic.epic.assignment import assign_chromosome
from surgepic.epic.sliding import ChiSquareTest, sliding_tests
from surgepic.epic.snp_mean import MeanTest
from surgepic.figures.simulated_sheets import gene_test_sheets
from surgepic.ledger import Ledger
from surgepic.simulate.case_control import (
    NULL_COLUMNS,
    POWER_COLUMNS,
    causal_studies,
    null_counts,
    power_counts,
)
from surgepic.simulate.panel_genes import Chromosome, choose_genes, simulated_chromosome
from surgepic.simulate.population import simulate_dosages, simulate_genes, simulate_variants
from surgepic.simulate.rates import power, type1_error
from tests.support.layout import layout_faults


@cache
def genes():
    """A large gene and a small one."""
    rng = np.random.default_rng(1)
    chosen = choose_genes([simulated_chromosome(rng, 2)], 2, rng)
    return [chromosome.prepare(gene) for chromosome, gene in chosen]


@cache
def counts():
    rng = np.random.default_rng(2)
    null = [row for gene in genes() for row in null_counts(rng, gene, people=5000, replicates=600)]
    grid = {"causal_shares": [0.05, 0.5], "effects": [0.01, 0.5]}
    causal = power_counts(rng, genes()[1], people=5000, replicates=20, **grid)
    return pd.DataFrame(null).assign(ld="test"), pd.DataFrame(causal).assign(ld="test")


def small_panel(per_gene):
    rng = np.random.default_rng(3)
    table = simulate_genes(rng, ("1",), 12)
    variants = simulate_variants(rng, table, per_gene)
    dosages = simulate_dosages(rng, variants, 301).astype(float)
    return dosages, variants.assign(effect_allele_frequency=dosages.mean(axis=1) / 2), table


def test_half_of_the_genes_are_large():
    assert [len(gene.calls) > 50 for gene in genes()] == [True, False]


@pytest.mark.parametrize(("per_gene", "found"), [(40, 4), (3, 0)])
def test_small_genes_fill_in_for_large_ones_but_tiny_ones_do_not(per_gene, found):
    dosages, variants, table = small_panel(per_gene)
    chromosome = Chromosome(dosages.__getitem__, variants, table)
    empty = Chromosome(dosages.__getitem__, variants.head(0), table)
    assert len(choose_genes([chromosome, empty], 4, np.random.default_rng(1))) == found


@pytest.mark.parametrize("gene", [0, 11])
def test_a_gene_has_the_test_of_a_real_analysis_whichever_allele_is_counted(gene):
    dosages, variants, table = small_panel(30)
    aligned = variants.assign(panel_frequency=variants["effect_allele_frequency"])
    settings = {"upstream": 10_000, "downstream": 1_500, "rare_maf": 0.01, "prune_r2": 0.8}
    assigned = assign_chromosome(
        dosages.__getitem__, aligned, table, Ledger(), **settings, max_gene_snps=200
    )
    real = sliding_tests(dosages.__getitem__, [one.kept for one in assigned], window_genes=10)[0]
    ours = Chromosome(dosages.__getitem__, variants, table).prepare(gene)
    np.testing.assert_allclose(ours.chi_square.weights, real[gene].weights, rtol=1e-6)

    flipped = Chromosome((2 - dosages).__getitem__, variants, table).prepare(gene)
    np.testing.assert_array_equal(flipped.calls, ours.calls)


@pytest.mark.parametrize("size", [0, 1])
def test_interpolated_tails_equal_the_exact_ones(size):
    gene, ratios = genes()[size], np.geomspace(0.3, 30, 41)
    chisq, mean = ratios * gene.chi_square.weights.sum(), gene.snp_mean
    pairs = [
        (
            gene.chi_square.log10_p(chisq, exact_tail=True),
            ChiSquareTest.log10_p(gene.chi_square, chisq, exact_tail=True),
        ),
        (
            gene.chi_square.log10_p(chisq, exact_tail=False),
            np.log10(stats.chi2.sf(chisq, gene.chi_square.df).clip(1e-300)),
        ),
        (mean.log10_p(ratios), MeanTest.log10_p(mean, ratios)),
    ]
    for ours, exact in pairs:
        np.testing.assert_allclose(ours[exact > -300], exact[exact > -300], atol=2e-3)


def test_the_exact_tests_keep_their_level_under_the_null():
    rates = type1_error(counts()[0]).query("alpha == 0.05").groupby("test")["rate"].mean()
    assert rates["calibrated"] == pytest.approx(0.05, abs=0.012)
    assert rates["snp_mean"] == pytest.approx(0.05, abs=0.012)


def test_every_test_finds_strong_signals_and_misses_faint_ones():
    rates = power(counts()[1])
    assert (rates.query("effect == 0.5 and causal_share == 0.5")["rate"] > 0.9).all()
    assert (rates.query("effect == 0.01 and causal_share == 0.05")["rate"] == 0).all()


@pytest.mark.parametrize(("direction", "signs"), [("same", [1, 1]), ("mixed", [-1, 1])])
def test_cases_and_controls_are_balanced_and_have_the_planted_odds_ratios(direction, signs):
    calls = np.array([[0.0, 1, 0], [0, 0, 1]])
    setting = {"direction": direction, "causal_share": 1, "effect": 0.4}
    cases, controls = causal_studies(np.random.default_rng(1), calls, 1, people=10**7, **setting)
    assert cases.sum() == controls.sum() == 10**7 / 2
    log_odds = np.log(cases[0] / controls[0])
    np.testing.assert_allclose(
        np.sort(log_odds[1:] - log_odds[0]), 0.4 * np.array(signs), atol=0.01
    )


def test_the_figures_fit_with_both_sizes_of_gene_with_one_and_with_none():
    null, causal = counts()
    none = pd.DataFrame(columns=[*NULL_COLUMNS, "ld"]), pd.DataFrame(columns=[*POWER_COLUMNS, "ld"])
    sheets = [*gene_test_sheets(null, causal).values(), *gene_test_sheets(*none).values()]
    sheets.append(gene_test_sheets(null.query("n_snps <= 50"), causal)["epic_type1_error"])
    assert [layout_faults(sheet.figure()) for sheet in sheets] == [[]] * 5
