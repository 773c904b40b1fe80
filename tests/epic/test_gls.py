from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from surgepic.epic.cell_types import forward_selection
from surgepic.epic.correlation import correlation_matrix, no_correlation
from surgepic.epic.gene_model import gene_model
from surgepic.epic.gls import dfbetas, enrich
from tests.support.epic_expected import gene_results, tissues


def problem(adjusted):
    """A model, its expression and average, and the covariance that it assumes."""
    # The paper's GLS needs a positive definite P for a plain reference, as the joint run has.
    genes, correlation = gene_results("liver" if adjusted else "joint", adjusted)
    model = gene_model(genes, correlation, adjusted=adjusted)
    genes = genes.iloc[model.rows]
    expression, average = tissues(genes)
    matrix = correlation_matrix(correlation, genes["gene_id"], test="joint", repaired=adjusted)
    return model, expression, average, matrix.toarray() * np.outer(model.sd, model.sd)


def reference(model, column, average, covariance, kept=slice(None)):
    design = np.column_stack([column, average, model.covariates])
    return sm.GLS(model.outcome[kept], design[kept], covariance[kept][:, kept]).fit()


@pytest.mark.parametrize("adjusted", [True, False])
def test_gls_equals_statsmodels(adjusted):
    model, expression, average, covariance = problem(adjusted)
    ours = enrich(replace(model, block_starts=None), expression.to_numpy(), average)
    for index in range(0, 45, 6):
        fit = reference(model, expression.iloc[:, index].to_numpy(), average, covariance)
        theirs = fit.params[0], fit.bse[0], stats.t.sf(fit.tvalues[0], fit.df_resid)
        assert_allclose([ours.beta[index], ours.se[index], ours.p[index]], theirs, rtol=1e-8)


@pytest.mark.parametrize("adjusted", [True, False])
def test_dfbetas_equal_deleting_each_gene_and_refitting(adjusted):
    model, expression, average, covariance = problem(adjusted)
    column = expression["Liver"].to_numpy()
    full = reference(model, column, average, covariance)
    theirs = []
    for gene in range(len(column)):
        without = reference(model, column, average, covariance, np.arange(len(column)) != gene)
        se = np.sqrt(without.scale * full.normalized_cov_params[0, 0])
        theirs.append((full.params[0] - without.params[0]) / se)
    assert_allclose(dfbetas(model, column, average), theirs, rtol=1e-7, atol=1e-10)


def test_the_planted_tissue_leads():
    model, expression, average, _ = problem(True)
    fit = enrich(model, expression.to_numpy(), average)
    assert expression.columns[fit.z.argmax()] == "Liver"
    assert fit.p.min() < 0.01


def test_directions_give_the_null_correlation_of_z():
    model, expression, average, covariance = problem(True)
    model, columns = replace(model, block_starts=None), expression.to_numpy()[:, 4:9]
    noise = np.random.default_rng(1).multivariate_normal(np.zeros(120), covariance, 600)
    fits = [enrich(replace(model, outcome=outcome), columns, average) for outcome in noise]
    directions = fits[0].directions
    assert_allclose(
        np.cov([fit.z for fit in fits], rowvar=False), directions.T @ directions, atol=0.15
    )


def test_block_robust_errors_equal_statsmodels_when_neighbours_are_alike():
    rng = np.random.default_rng(1)
    genes = gene_results("liver")[0].sample(3000, replace=True, random_state=1)
    block = np.arange(3000) // 5
    genes = genes.assign(
        gene_id=np.arange(3000).astype(str),
        start=block * 5_000_000 + np.arange(3000) % 5,
        end=lambda table: table["start"] + rng.integers(1000, 9000, 3000),
        log10_p=np.log10(rng.random(600))[block],
        chisq=np.nan,
    )
    model = gene_model(genes, no_correlation())
    column, average = rng.normal(size=600)[block], rng.normal(size=3000)
    plain = sm.OLS(model.outcome, np.column_stack([column, average, model.covariates])).fit()
    clustered = plain.get_robustcov_results("cluster", groups=block)
    ours = enrich(model, column[:, None], average)
    assert ours.se[0] > 2 * plain.bse[0]
    assert ours.se[0] == pytest.approx(clustered.bse[0], rel=0.01)
    assert ours.p[0] == pytest.approx(stats.t.sf(ours.beta[0] / ours.se[0], 599))


def test_block_robust_errors_are_hc2_when_a_few_lone_genes_carry_the_column():
    model, _, average, _ = problem(True)
    rng, genes = np.random.default_rng(1), len(average)
    column = rng.normal(size=genes) + 15 * (np.arange(genes) % 50 == 0)
    outcome = rng.normal(size=genes) + np.abs(column) * (-1) ** (np.arange(genes) // 50)
    model = replace(model, outcome=outcome, block_starts=np.arange(genes))
    given = model.whiten(np.column_stack([model.covariates, average]))
    y, x = (sm.OLS(model.whiten(one[:, None]), given).fit().resid for one in (outcome, column))
    theirs = sm.OLS(y, x).fit()
    assert theirs.HC2_se[0] > 1.1 * theirs.HC0_se[0]
    assert enrich(model, column[:, None], average).se[0] == pytest.approx(theirs.HC2_se[0])


def test_forward_selection_tests_each_cell_type_given_all_those_chosen_before():
    model, expression, average, covariance = problem(True)
    candidates = expression[["Liver", "Lung", "Pancreas", "Spleen"]]
    outcome = model.outcome + stats.zscore(candidates.to_numpy()) @ [8, 6, 4, 2]
    model = replace(model, outcome=outcome, block_starts=None, most_df=np.inf)
    table = forward_selection(model, candidates, average, threshold=1.0)
    assert table["step"].tolist() == [1, 2, 3, 4]
    for step, row in table.iterrows():
        given = np.column_stack([average, candidates[table["cell_type"][:step]]])
        fit = reference(model, candidates[row["cell_type"]].to_numpy(), given, covariance)
        assert_allclose(row["p_conditional"], stats.t.sf(fit.tvalues[0], fit.df_resid), rtol=1e-6)


@pytest.mark.parametrize("adjusted", [True, False])
def test_no_columns_give_no_tests(adjusted):
    model, expression, average, _ = problem(adjusted)
    fit = enrich(model, expression.to_numpy()[:, :0], average)
    assert fit.p.shape == (0,)
    assert fit.directions.shape == (len(average), 0)
