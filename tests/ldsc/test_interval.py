from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from surgepic.ldsc.baseline import Baseline
from surgepic.ldsc.interval import RatioTest, interval_and_p, without_skewness
from surgepic.ldsc.regression import jackknife_error
from surgepic.ldsc.trait import TraitVariants, project_trait, trait_weights
from surgepic.ldsc.variance import BlockVariances, block_variances


def fits_of_mean(values):
    return np.vstack([values.mean(axis=0), (values.sum(axis=0) - values) / (len(values) - 1)])


def scale_test(values):
    """The mean of each column, whose SD is proportional to that mean."""
    fits, ones = fits_of_mean(values), np.ones_like(values)
    return RatioTest(fits, np.ones_like(fits), fits, BlockVariances(0 * ones, 0 * ones, ones))


def test_block_variances_equal_their_definition_by_weighted_least_squares():
    rng = np.random.default_rng(1)
    scores, further = rng.gamma(2, size=(2, 700, 3))
    counted = rng.uniform(0.5, 9, 700)
    baseline = Baseline("", *np.zeros((3, 700)), counted, scores, np.ones(3))
    rows, n = np.sort(rng.choice(700, 600, replace=False)), rng.uniform(5e4, 1e5, 600)
    trait = TraitVariants(rows, 2 * rng.chisquare(1, 600), n, blocks=12, outliers=0)
    combinations = np.array([[1, -0.4, 0], [0, 0, 2], [0.5, 3, 0], [1, 1, -1]]).T
    projection = project_trait(baseline, trait, further)
    found = block_variances(baseline, trait, further, projection, combinations)

    weights, design = trait_weights(baseline, trait), sm.add_constant(n[:, None] * scores[rows])
    mean = sm.WLS(trait.chi_square, design, weights).fit().fittedvalues
    for column, added in enumerate((n[:, None] * further[rows] @ combinations).T):
        x = sm.WLS(added, design, weights).fit().resid
        for tau in (-1e-5, 0, 3e-5):
            parts = np.maximum(counted[rows], 1) * (weights * x * (mean + tau * x)) ** 2
            np.testing.assert_allclose(found.at(tau)[:, column], parts.reshape(12, 50).sum(axis=1))
    change = (found.at(3e-5) - found.at(1e-5)).sum(axis=0)
    np.testing.assert_allclose(found.total_slope(2e-5), change / 2e-5)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("shape", [4, 30, 1e8])
def test_gamma_quantiles_become_normal_ones(shape, sign):
    levels = np.array([0.01, 0.025, 0.5, 0.975, 0.99])
    scores = (stats.gamma.ppf(levels, shape) - shape) / np.sqrt(shape)
    found = without_skewness(sign * scores, sign * 2 / np.sqrt(shape))
    assert found == pytest.approx(sign * stats.norm.ppf(levels), abs=0.04)


@pytest.mark.parametrize(("top", "bottom"), [(3, 2), (3, 0.3), (-3, 0.3), (0.1, 0.3)])
def test_with_constant_variance_the_interval_holds_the_ratios_that_a_t_test_accepts(top, bottom):
    noise = stats.zscore(np.random.default_rng(1).normal(size=(20, 2)))
    values = noise + np.array([top, bottom])
    fits, ones = fits_of_mean(values), np.ones((20, 1))
    test = RatioTest(fits[:, :1], fits[:, 1:], fits[:, :1], BlockVariances(ones, *[0 * ones] * 2))
    low, high, p = interval_and_p(test, null=0)
    # A negative denominator is ruled out, and with it the far branch of the set.
    ratios = np.sign(top) * np.geomspace(0.01, 1000, 200)
    accepted = stats.ttest_1samp(values[:, :1] - ratios * values[:, 1:], 0).pvalue > 0.05
    assert (accepted == ((low < ratios) & (ratios < high))).all()
    assert p == pytest.approx(stats.ttest_1samp(values[:, 0], 0).pvalue, rel=0.01)


def test_the_interval_of_a_variance_is_the_exact_one():
    values = np.random.default_rng(1).chisquare(1, (30, 1))
    # Give the sample the spread of a chi-square, which the exact interval takes as known.
    values = values.mean() * (1 + np.sqrt(2) * stats.zscore(values, ddof=1))
    low, high, _ = interval_and_p(scale_test(values), null=1)
    levels = stats.norm.cdf(stats.t.ppf([0.975, 0.025], 29))
    assert [*low, *high] == pytest.approx(values.sum() / stats.chi2.ppf(levels, 30), rel=0.005)


def test_each_end_misses_its_share_where_a_symmetric_interval_does_not():
    test = scale_test(np.random.default_rng(1).chisquare(1, (40, 4000)))
    low, high, _ = interval_and_p(test, null=1)
    assert [(low > 1).mean(), (high < 1).mean()] == pytest.approx([0.025, 0.025], abs=0.012)
    symmetric = test.numerator[0] + stats.t.ppf(0.975, 39) * jackknife_error(test.numerator)
    assert (symmetric < 1).mean() > 0.06


@pytest.mark.parametrize("null", [-30, 0, 1, 3, 50])
def test_p_agrees_with_the_interval_when_few_blocks_inform_it(null):
    rng = np.random.default_rng(1)
    test = scale_test(rng.chisquare(1, (12, 500)))
    mean, slope = rng.gamma(2, size=(12, 500)), rng.gamma(0.5, size=(12, 500))
    test = replace(test, variances=BlockVariances(mean**2, mean * slope, slope**2))
    low, high, p = interval_and_p(test, null)
    assert ((p < 0.05) == ((null < low) | (high < null))).all()
