"""The count fit against statsmodels and against its own equations written out."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from surgepic.count_model import columns
from surgepic.count_model import fit as module
from surgepic.count_model.columns import Columns, weighted_products
from surgepic.count_model.exposure import Exposure
from surgepic.count_model.fit import LEAST_VARIANCE, CountFitter
from surgepic.errors import InputError
from surgepic.matrices import covariate_basis


def simulate(genes=40, donors=60, each=12, phi=0.2, psi=0.1, ambient=0.0):
    rng = np.random.default_rng(0)
    donor = np.repeat(np.arange(donors), each)
    x, sizes = rng.normal(size=(len(donor), 3)), rng.lognormal(0, 0.5, len(donor))
    level = sizes * np.exp(2.5 + rng.normal(0, 0.5, (genes, 3)) @ x.T)
    own = level * np.exp(rng.normal(0, psi**0.5, (genes, donors)))[:, donor]
    mu = own + ambient * Exposure(sizes).pooled(own)
    return rng.poisson(mu * rng.gamma(1 / phi, phi, mu.shape)).astype(float), donor, x, sizes


@pytest.fixture
def settled(monkeypatch):
    monkeypatch.setattr(module, "SETTLED", 1e-7)
    monkeypatch.setattr(module, "MOST_STEPS", 100)


def means_and_phi(counts, working, exposure):
    """Without ambient RNA or intercepts, mu is the level and the weight is mu² / V."""
    mu = working.level * exposure.pooled(counts)
    return mu, np.median((mu**2 / working.weights - mu - LEAST_VARIANCE) / mu**2, axis=1)


def test_without_intercepts_it_is_a_negative_binomial_regression(settled):
    counts, donor, x, sizes = simulate(psi=0)
    working = CountFitter(Exposure(sizes), donor, covariate_basis(x), "none").fit(counts)
    mu, phi = means_and_phi(counts, working, Exposure(sizes))
    assert phi.mean() == pytest.approx(0.2, rel=0.05)
    for gene in range(3):
        family = sm.families.NegativeBinomial(alpha=phi[gene])
        theirs = sm.GLM(counts[gene], sm.add_constant(x), family, exposure=sizes).fit()
        assert_allclose(mu[gene], theirs.mu, rtol=3e-3)  # ours has a light ridge
        assert_allclose(working.response[gene], theirs.resid_working, atol=0.01)


@pytest.mark.parametrize("ambient", [0, 0.15])
def test_responses_hold_the_donors_effects_and_weights_their_noise(ambient):
    counts, donor, x, sizes = simulate(ambient=ambient)
    exposure = Exposure(sizes, ambient=ambient / (1 + ambient))
    working = CountFitter(exposure, donor, covariate_basis(x), "donor").fit(counts)
    assert working.noise.mean() == pytest.approx(1, abs=0.03)
    weights, response = (v.reshape(40, 60, 12) for v in (working.weights, working.response))
    means = (weights * response).sum(axis=2) / weights.sum(axis=2)
    assert means.var() - np.mean(1 / weights.sum(axis=2)) == pytest.approx(0.1, rel=0.1)


def test_ending_early_changes_little(monkeypatch):
    counts, donor, x, sizes = simulate()
    arguments = Exposure(sizes), donor, covariate_basis(x), "donor"
    quick = CountFitter(*arguments).fit(counts)
    monkeypatch.setattr(module, "SETTLED", 1e-7)
    assert_allclose(quick.weights, CountFitter(*arguments).fit(counts).weights, rtol=0.05)


@pytest.mark.parametrize("intercepts", ["donor", "sample", "none"])
def test_order_neighbours_unit_and_scale_of_sizes_leave_no_trace(intercepts):
    counts, donor, x, sizes = simulate(genes=6)
    one = CountFitter(Exposure(sizes, ambient=0.05), donor, covariate_basis(x), intercepts).fit(
        counts
    )
    order = np.random.default_rng(1).permutation(len(donor))
    exposure, mixed = Exposure(7 * sizes[order], ambient=0.05, unit=30), x[order] @ np.tri(3)
    fitter = CountFitter(exposure, donor[order], covariate_basis(mixed), intercepts)
    other = fitter.fit(30 * counts[2:4, order])
    assert_allclose(other.response, one.response[2:4, order], atol=1e-5)
    assert_allclose(other.weights, one.weights[2:4, order], rtol=1e-5)


@pytest.mark.parametrize("intercepts", ["donor", "sample", "none"])
def test_extreme_genes_stay_finite_and_missing_values_say_nothing(intercepts):
    counts, donor, x, sizes = simulate(genes=6)
    counts[0], counts[1], counts[2] = 0, np.arange(len(donor)) == 3, 1e7 * (donor == 0)
    counts[3] *= 1e6 * (x[:, 0] > 1)
    counts[4, ::5] = np.nan
    working = CountFitter(Exposure(sizes), donor, covariate_basis(x), intercepts).fit(counts)
    assert np.isfinite(working.response).all() and (working.weights > 0).all()
    assert working.weights[4, ::5].max() < 1e-3 * working.weights[4].mean()
    assert working.noise[4] == pytest.approx(1, abs=0.2)


def test_what_cannot_be_counts_is_refused():
    counts, donor, x, sizes = simulate(genes=2)
    fitter = CountFitter(Exposure(sizes), donor, covariate_basis(x), "donor")
    for values, words in ((counts - 1, "negative"), (counts.T, "genes x samples")):
        with pytest.raises(InputError, match=words):
            fitter.fit(values)
    with pytest.raises(InputError, match="positive"):
        Exposure(sizes * (donor > 0))


def test_weighted_products(monkeypatch):
    monkeypatch.setattr(columns, "PAIR_VALUES", 1)
    rng = np.random.default_rng(0)
    weights, x = rng.random((3, 200)), rng.normal(size=(200, 4))
    assert_allclose(weighted_products(weights, x), np.einsum("gn,nk,nl->gkl", weights, x, x))


@pytest.mark.parametrize("each", [1, 5])
def test_split_columns_give_the_products_of_the_whole_ones(each):
    rng = np.random.default_rng(0)
    donors = rng.permutation(np.repeat(np.arange(30), each))
    given = np.column_stack([rng.normal(size=(30, 4))[donors], rng.normal(size=(len(donors), 3))])
    basis = covariate_basis(given @ rng.normal(size=(7, 7)))
    split = Columns(basis, donors)
    assert split.of_samples.shape[1] == (3 if each > 1 else 0)
    x, weights = split.times(np.eye(8)).T, rng.random((2, len(donors)))
    assert_allclose(x @ x.T, basis @ basis.T, atol=1e-12)
    assert_allclose(split.scores(weights), weights @ x, atol=1e-12)
    assert_allclose(split.products(weights), np.einsum("gn,nk,nl->gkl", weights, x, x), atol=1e-12)
    sums = np.einsum("gn,nd,nt,nk->gdtk", weights, np.eye(30)[donors], given, x)
    assert_allclose(split.sums(weights, x, given), sums, atol=1e-12)
