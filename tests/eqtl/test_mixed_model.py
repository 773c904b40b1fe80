"""The donor-level sums against the same models written out with samples x samples matrices."""

from types import SimpleNamespace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from surgepic.eqtl.model.clustered import clustered_effects
from surgepic.eqtl.model.design import Design
from surgepic.eqtl.model.genotypes import Genotypes
from surgepic.eqtl.model.mixed_model import Regression, WeightedGene
from tests.support.eqtl import simulate_columns, simulate_donors, simulate_gene, simulate_window

# Variance ratios of the intercept and of two slopes.
RATIOS = {"independent": [], "intercepts": [1.5], "slopes": [1.5, 0.2, 0.7]}


@pytest.fixture(params=[False, True], ids=["real", "permuted"])
def permuted(request):
    return request.param


@pytest.fixture(params=[*RATIOS, "one sample each"])
def model(request, permuted):
    """Few and unequal donors, so that weights and leverages matter."""
    rng, ratios = np.random.default_rng(0), np.array(RATIOS.get(request.param, []))
    donors = rng.permutation(simulate_donors(rng, 20, 3, unbalanced=True))
    donors = donors if request.param in RATIOS else rng.permutation(20)
    covariates, contexts = simulate_columns(rng, donors, 3), simulate_columns(rng, donors, 2)
    main = simulate_window(rng, 4, 20, block=1)
    expression = simulate_gene(rng, donors, contexts, main[0], main=0.8, interaction=0.5)
    main -= main[:, donors].mean(axis=1, keepdims=True)
    interacting = main[:, ::-1] if permuted else main

    design = Design(donors, covariates, contexts)
    gene = WeightedGene(design, design.gene_sums(expression[None])[0], ratios)
    random = sm.add_constant(contexts)[:, : len(ratios)]
    return SimpleNamespace(
        fit=Regression(gene, Genotypes(main, interacting)),
        donors=donors,
        expression=expression,
        fixed=sm.add_constant(np.c_[covariates, contexts]),
        covariance=np.eye(len(donors)) + (donors[:, None] == donors) * (random * ratios @ random.T),
        tested=[
            np.c_[one[donors], other[donors, None] * contexts]
            for one, other in zip(main, interacting, strict=True)
        ],
    )


def test_regression_equals_statsmodels_gls(model):
    for row, tested in enumerate(model.tested):
        gls = sm.GLS(model.expression, np.c_[model.fixed, tested], model.covariance).fit()
        assert_allclose(model.fit.beta[row], gls.params[-3:], rtol=1e-6)
        assert_allclose(model.fit.squares[row], gls.ssr, rtol=1e-6)
        assert_allclose(model.fit.unscaled_variance[row], gls.bse[-3:] ** 2 / gls.scale, rtol=1e-6)


def test_clustered_errors_and_their_df_equal_sums_over_each_donors_samples(model):
    effects, inverse = clustered_effects(model.fit), np.linalg.inv(model.covariance)
    weighted = inverse @ model.fixed
    projection = inverse - weighted @ np.linalg.solve(model.fixed.T @ weighted, weighted.T)
    for row, tested in enumerate(model.tested):
        bread = np.linalg.inv(tested.T @ projection @ tested)
        beta = bread @ tested.T @ projection @ model.expression
        residuals = projection @ (model.expression - tested @ beta)
        by_donor = [tested * (model.donors == donor)[:, None] for donor in range(20)]
        blocks = np.array([own.T @ projection @ own for own in by_donor])
        leverages = np.trace(blocks @ np.linalg.inv(blocks.sum(axis=0)), axis1=1, axis2=2)
        scale = 1 / (1 - leverages / np.bincount(model.donors).clip(max=3))

        observed = np.array([bread @ own.T @ residuals for own in by_donor]) ** 2
        expected = np.diagonal(bread @ blocks @ bread, axis1=1, axis2=2)
        variance = bread.diagonal() * (scale @ observed) / expected.sum(axis=0)
        df = expected.sum(axis=0) ** 2 / (scale @ expected**2)
        assert_allclose(effects.df[row], df, rtol=1e-6)
        assert_allclose(effects.se[row], np.where(df < 1, np.nan, variance**0.5), rtol=1e-6)
