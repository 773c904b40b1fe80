"""The comparison of cell types that share donors."""

from itertools import groupby

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects

from surgepic.eqtl.cis import Analysis, Chromosome, scan_chromosome
from surgepic.eqtl.heterogeneity import Estimates, TypeComparison
from surgepic.eqtl.scans import StandardScan

DONORS = 80


def compared(expression, dosages, donors, covariates):
    """`expression` is genes x types x donors, `dosages` genes x variants x donors."""
    count, each = dosages.shape[:2]
    genes = pd.DataFrame(
        {"gene_id": range(count), "tss": np.arange(count) * 1000, "row": range(count)}
    )
    chromosome = Chromosome(
        genes,
        (genes["tss"].to_numpy()[:, None] + np.arange(each)).ravel(),
        expression.reshape(count, -1).__getitem__,
        dosages.reshape(-1, DONORS).astype(float).__getitem__,
    )
    analyses = [
        Analysis(
            StandardScan(np.arange(len(own)), covariates[own], donor_effects=False, donor_df=True),
            samples=own + t * DONORS,
            donors=own,
            label=f"type {t}",
        )
        for t, own in enumerate(donors)
    ]
    comparison = TypeComparison(chromosome, analyses)
    scanned = scan_chromosome(chromosome, analyses, cis_window=100)
    for _, tests in groupby(scanned, lambda one: one.gene_id):
        comparison.add(list(tests))
    return pd.DataFrame(comparison.rows())


def study(effects, genes, variants=1, correlation=0.7):
    rng = np.random.default_rng(1)
    dosages = rng.binomial(2, 0.4, (genes, variants, DONORS))
    noise = rng.normal(size=(genes, 1 + len(effects), DONORS))
    noise = np.sqrt(correlation) * noise[:, :1] + np.sqrt(1 - correlation) * noise[:, 1:]
    return (
        noise + np.array(effects)[:, None] * dosages[:, :1],
        dosages,
        rng.normal(size=(DONORS, 5)),
    )


def test_q_equals_a_meta_analysis_of_independent_estimates():
    beta, variances = np.array([0.1, 0.5, 0.35, -0.1]), np.array([0.01, 0.02, 0.005, 0.04])
    estimates, q = Estimates(beta, np.diag(variances), 1e9), combine_effects(beta, variances).q
    assert estimates.squares()[0] == pytest.approx(q)
    assert 10 ** estimates.log10_p() == pytest.approx(stats.chi2.sf(q, 3), rel=1e-5)


def test_two_types_of_the_same_donors_give_the_regression_of_their_difference():
    expression, dosages, covariates = study([0.8, 0.4], 5)
    rows = compared(expression, dosages, [np.arange(DONORS)] * 2, covariates)
    for gene, own in rows.groupby("gene_id"):
        design = np.column_stack([dosages[gene, 0], np.ones(DONORS), covariates])
        fit = sm.OLS(expression[gene, 0] - expression[gene, 1], design).fit()
        assert own["beta"].iloc[0] - own["beta"].iloc[1] == pytest.approx(fit.params[0])
        assert 10 ** own["log10_p_heterogeneity"].iloc[0] == pytest.approx(fit.pvalues[0], rel=1e-5)


@pytest.mark.parametrize(("effect", "least"), [(1, 0.035), (0.4, 0.02), (0, 0)])
def test_a_constant_effect_is_at_the_nominal_rate_although_its_variant_is_chosen(effect, least):
    expression, dosages, covariates = study([effect] * 4, 800, variants=10)
    donors = [np.arange(80), np.arange(10, 80), np.arange(50), np.arange(30, 80)]
    rows = compared(expression, dosages, donors, covariates).drop_duplicates("gene_id")
    assert least <= np.mean(10 ** rows["log10_p_heterogeneity"] < 0.05) <= 0.065


@pytest.mark.parametrize(
    ("effects", "differing"),
    [([0, 1, 0, 0], [1]), ([1, 1, 0, 1], [2]), ([0, 1], [1]), ([1, 0, 0, -1, 0], [0, 3])],
)
def test_the_types_that_stand_apart_are_named(effects, differing):
    expression, dosages, covariates = study(effects, 50, variants=10)
    rows = compared(expression, dosages, [np.arange(DONORS)] * len(effects), covariates)
    named = rows.groupby("gene_id")["differs"].apply(lambda own: np.flatnonzero(own).tolist())
    assert np.mean([own == differing for own in named]) >= 0.9


def test_a_type_that_tests_none_of_the_chosen_variants_has_no_row():
    rng = np.random.default_rng(0)
    dosages = rng.binomial(2, 0.4, (3, 1, DONORS))
    dosages[..., :20] = 0
    donors = [np.arange(DONORS), np.arange(20)]
    rows = compared(rng.normal(size=(3, 2, DONORS)), dosages, donors, np.empty((DONORS, 0)))
    assert list(rows["cell_type"]) == ["type 0"] * 3
