from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import linalg, sparse, stats

from surgepic.epic.cell_types import forward_selection
from surgepic.epic.correlation import correlation_matrix, no_correlation
from surgepic.epic.gene_model import gene_model
from surgepic.epic.gls import dfbetas, enrich
from tests.support.epic_expected import gene_results, tissues
from tests.support.links_bridge import trait_genes


def problem(adjusted):
    """A model, its expression and average, and the covariance that it assumes."""
    # The paper's GLS needs a positive definite P for a plain reference, as the joint run has.
    genes, correlation = gene_results("liver" if adjusted else "joint", adjusted)
    model = gene_model(genes, correlation, adjusted=adjusted)
    genes = genes.iloc[model.rows]
    expression, average = tissues(genes)
    test = "snp_mean" if adjusted else "joint"
    matrix = correlation_matrix(correlation, genes["gene_id"], test=test)
    return model, expression, average, matrix.toarray() * np.outer(model.sd, model.sd)


def nuisance(model, given):
    """The covariates of the documented regression, written out."""
    given = given.reshape(len(given), -1)
    if not model.adjusted:
        return np.column_stack([given, model.covariates])
    u, w = stats.rankdata(given[:, 0]) / len(given), model.weights[:, None]
    level = np.column_stack([given, u, u**2, u**3])
    columns = np.column_stack([level, w, w * level, model.covariates])
    # Some covariates are sums of others: statsmodels needs them removed.
    return linalg.orth(columns / np.linalg.norm(columns, axis=0), rcond=1e-9)


def reference(model, column, given, covariance, kept=slice(None)):
    design = np.column_stack([model.weights * column, nuisance(model, given)])[kept]
    if model.adjusted:
        return sm.OLS(model.outcome[kept], design).fit()
    return sm.GLS(model.outcome[kept], design, covariance[kept][:, kept]).fit()


def estimate_error_and_p(model, fit, covariance):
    se = fit.bse[0]
    if model.adjusted:
        contrast = np.linalg.pinv(fit.model.exog)[0]
        se = np.sqrt(fit.scale * contrast @ covariance @ contrast)
    return fit.params[0], se, stats.t.sf(fit.params[0] / se, fit.df_resid)


@pytest.mark.parametrize("adjusted", [True, False])
def test_the_fit_equals_statsmodels(adjusted):
    model, expression, average, covariance = problem(adjusted)
    ours = enrich(replace(model, block_starts=None), expression.to_numpy(), average)
    for index in range(0, 45, 6):
        fit = reference(model, expression.iloc[:, index].to_numpy(), average, covariance)
        theirs = estimate_error_and_p(model, fit, covariance)
        assert_allclose([ours.beta[index], ours.se[index], ours.p[index]], theirs, rtol=1e-8)


def test_the_outcome_and_weights_are_as_documented():
    genes, correlation = gene_results("liver", True)
    genes = genes.assign(n_snps=np.where(genes.index == 7, 1e6, genes["n_snps"]))
    model = gene_model(genes, correlation)
    genes = genes.iloc[model.rows]
    assert_allclose(model.outcome, stats.norm.isf(10 ** genes["log10_p"]).clip(0, 6), atol=1e-9)
    raw = (genes["n_snps"] * genes["ld_score"]) ** 0.25
    assert_allclose(model.weights, np.where(genes.index == 7, 4, raw / raw.mean()))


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
    model, expression, average, _ = problem(True)
    model, columns = replace(model, block_starts=None), expression.to_numpy()[:, 4:9]
    covariance = 0.7 ** np.abs(np.subtract.outer(*[np.arange(120)] * 2))
    model = replace(model, correlation=sparse.csr_array(covariance))
    noise = np.random.default_rng(1).multivariate_normal(np.zeros(120), covariance, 600)
    fits = [enrich(replace(model, outcome=outcome), columns, average) for outcome in noise]
    directions = fits[0].directions
    found = np.corrcoef([fit.z for fit in fits], rowvar=False)
    assert_allclose(found, directions.T @ covariance @ directions, atol=0.1)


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
        sensitivity=rng.uniform(1, 9, 3000),
    )
    model = gene_model(genes, no_correlation())
    column, average = rng.normal(size=600)[block], rng.normal(size=3000)
    plain = reference(model, column, average, None)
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
    given = nuisance(model, average)
    y, x = (sm.OLS(one, given).fit().resid for one in (outcome, model.weights * column))
    theirs = sm.OLS(y, x).fit()
    assert theirs.HC2_se[0] > 1.1 * theirs.HC0_se[0]
    shrinkage = (genes - given.shape[1] - 1) / (genes - 1)
    ours = enrich(model, column[:, None], average).se[0]
    assert ours == pytest.approx(theirs.HC2_se[0] / shrinkage**0.5)


def test_forward_selection_tests_each_cell_type_given_all_those_chosen_before(monkeypatch):
    monkeypatch.setattr("surgepic.epic.cell_types.LEAST_KEPT", 0)
    model, expression, average, covariance = problem(True)
    candidates = expression[["Liver", "Lung", "Pancreas", "Spleen"]]
    outcome = model.outcome + stats.zscore(candidates.to_numpy()) @ [8, 6, 4, 2]
    model = replace(model, outcome=outcome, block_starts=None, most_df=np.inf)
    table = forward_selection(model, candidates, average, threshold=1.0)
    assert table["step"].tolist() == [1, 2, 3, 4]
    for step, row in table.iterrows():
        given = np.column_stack([average, candidates[table["cell_type"][:step]]])
        fit = reference(model, candidates[row["cell_type"]].to_numpy(), given, covariance)
        assert_allclose(
            row["p_conditional"], estimate_error_and_p(model, fit, covariance)[2], rtol=1e-6
        )


@pytest.mark.parametrize("adjusted", [True, False])
def test_no_columns_give_no_tests(adjusted):
    model, expression, average, _ = problem(adjusted)
    fit = enrich(model, expression.to_numpy()[:, :0], average)
    assert fit.p.shape == (0,)
    assert fit.directions.shape == (len(average), 0)


def test_a_trait_that_follows_expression_level_names_no_sparse_cell_type():
    """In the shallow type, expression bends upwards against the average, and so does the trait."""
    rng = np.random.default_rng(1)
    level = rng.normal(size=4000)
    expression = np.log1p(np.exp(2 * level[:, None] + [-3, 0, 1] + rng.normal(0, 0.3, (4000, 3))))
    model = gene_model(
        trait_genes(1 + np.abs(level) + rng.normal(size=4000), rng), no_correlation()
    )
    average = expression.mean(axis=1)
    linear = sm.OLS(model.outcome, np.column_stack([expression[:, 0], average, model.covariates]))
    assert linear.fit().tvalues[0] > 8
    assert np.abs(enrich(model, expression, average).z).max() < 3
