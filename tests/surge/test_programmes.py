import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import zscore
from sklearn.linear_model import LinearRegression

from surgepic.simulate.contexts import explained
from surgepic.surge.programmes import find_programmes
from tests.support.contexts import rng


def expression(each=10, within=0.15, between=0.0, noise_sd=0.0):
    """Genes x samples, with donor effects that outweigh the state within donors."""
    stream, donors = rng(), np.repeat(np.arange(600 // each), each)
    states = np.array([stream.normal(size=600), stream.normal(size=600)[donors]])
    values = stream.normal(size=(500, 600)) * stream.lognormal(0, noise_sd, 600)
    values += stream.normal(size=(500, 600))[:, donors]
    values += stream.normal(size=(500, 2)) * [within, between] @ states
    return zscore(values, axis=1), donors, states.T


def test_a_faint_state_is_found_behind_the_donors_and_so_is_a_state_of_donors():
    values, donors, states = expression(between=0.5)
    scores = find_programmes(values, donors).scores
    assert scores.shape[1] == 2
    assert explained(states, scores).min() > 0.75
    assert explained(states, np.linalg.svd(values)[2][:10].T)[0] < 0.6


@pytest.mark.parametrize("each", [1, 10])
def test_noise_has_no_programme_even_where_some_samples_are_far_noisier(each):
    values, donors, _ = expression(each, within=0, noise_sd=0.7)
    assert find_programmes(values, donors).scores.shape == (600, 0)


def test_genes_that_are_left_out_have_no_say():
    values, donors, _ = expression()
    kept = np.arange(500) >= 100
    changed = np.where(kept[:, None], values, rng(1).normal(size=values.shape))
    one, other = (find_programmes(v, donors, kept).scores for v in (values, changed))
    assert one.size
    assert_allclose(one, other)


def test_signatures_give_the_regression_on_the_programmes():
    values, donors, states = expression(between=0.5)
    programmes, contexts = find_programmes(values, donors), zscore(states)
    weights, shown = programmes.signatures(contexts)
    fitted = LinearRegression().fit(programmes.scores, contexts).predict(programmes.scores)
    assert_allclose(values.T @ weights, fitted, atol=1e-6)
    assert_allclose(shown, fitted.var(axis=0))
