from functools import cache

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from surgepic.epic.gene_model import gene_model
from surgepic.epic.gls import enrich
from surgepic.figures.simulated_sheets import permuted_sheet
from surgepic.simulate.permuted_expression import permuted_counts, simulated_trait
from surgepic.simulate.rates import permuted_null
from tests.support.layout import layout_faults


@cache
def trait():
    return simulated_trait(np.random.default_rng(1))


@pytest.mark.calibration
def test_permuting_destroys_a_planted_enrichment():
    genes, correlation, profiles = trait()
    model = gene_model(genes, correlation)
    planted = profiles.copy()
    planted[model.rows, 0] += model.outcome
    assert enrich(model, planted[model.rows], planted[model.rows].mean(axis=1)).p[0] < 1e-10

    counts = permuted_counts(
        np.random.default_rng(2), genes, correlation, planted, permutations=150
    )
    sheet = permuted_sheet(counts.assign(trait="a$b$", atlas="atlas"))["epic_permuted_null"]
    rates = sheet.numbers().set_index(["method", "measure"])["rate"]
    assert 0.025 < rates["calibrated", "nominal"] < 0.065
    assert rates["calibrated", "family_wise"] < 0.1
    assert layout_faults(sheet.figure()) == []


def test_gene_scores_have_no_published_regression_and_few_genes_have_no_test():
    genes, correlation, profiles = trait()
    rng = np.random.default_rng(2)
    scores = permuted_counts(rng, genes.assign(chisq=np.nan), correlation, profiles, permutations=2)
    assert scores["method"].tolist() == ["calibrated"] * 2
    assert permuted_counts(rng, genes.head(5), correlation, profiles[:5], permutations=2).empty


def test_cell_types_that_fail_together_count_as_one_trial():
    hits = np.repeat([45, 0], [5, 95])
    counts = pd.DataFrame({"n_nominal": hits, "n_bonferroni": hits, "n_cell_types": 45})
    nominal, family = permuted_null(counts.assign(trait="t", atlas="a", method="m")).itertuples()
    assert nominal.rate == family.rate == pytest.approx(0.05)
    assert (family.low, family.high) == pytest.approx(proportion_confint(5, 100, method="wilson"))
    assert nominal.high - nominal.low == pytest.approx(family.high - family.low, rel=0.1)
