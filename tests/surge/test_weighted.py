"""The SURGE fit with weights: its ELBO written out, its climb, and what it finds."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from surgepic.simulate.contexts import explained
from surgepic.surge.climb import Effort, ascend
from surgepic.surge.data import prepare
from surgepic.surge.fit import fit_contexts
from surgepic.surge.folds import Folds
from surgepic.surge.priors import SHARED_EFFECT_PRECISION, precision_elbo
from surgepic.surge.replication import replication_z
from surgepic.surge.selection import select_contexts
from surgepic.surge.weighted.ascent import sweep
from surgepic.surge.weighted.posterior import random_start
from surgepic.work.checkpoints import CheckpointFile


def study(donors=40, each=8, pairs=150, size=0.25, of_donors=False, **options):
    """Weights vary 100-fold, with the first context among other things."""
    rng = np.random.default_rng(0)
    donor = np.repeat(np.arange(donors), each)
    contexts = rng.normal(size=(len(donor), 2))
    if of_donors:
        contexts[:, 1] = rng.normal(size=donors)[donor]
    dosages = rng.binomial(2, 0.35, (donors, pairs)).astype(float)
    weights = np.exp(
        contexts[:, :1] * rng.normal(0, 0.7, pairs) + rng.normal(0.5, 0.7, (len(donor), pairs))
    )
    loadings = rng.normal(0, size, (pairs, 2))
    values = (dosages[donor] - 0.7) * (rng.normal(0, 0.4, pairs) + contexts @ loadings.T)
    values += rng.normal(0, 0.2 * (each > 1), dosages.shape)[donor]
    values += rng.normal(size=values.shape) / np.sqrt(weights)
    return prepare(values, dosages, donor, weights=weights, **options), contexts, loadings


def climb(data, sweeps, *, held=False, checkpoint=None, **effort):
    start = random_start(data, np.array([30.0, 1, 300]), np.random.default_rng(1))
    return ascend(
        sweep, data, start, Effort(sweeps, **effort), hold_precisions=held, checkpoint=checkpoint
    )


@pytest.mark.parametrize("permuted", [False, True])
@pytest.mark.parametrize("each", [1, 4])
def test_the_elbo_equals_its_definition_one_value_at_a_time(each, permuted):
    data, *_ = study(12, each, 9, donor_order=np.roll(np.arange(12), permuted))
    before, (last, elbo) = (
        climb(data, 2).posterior,
        (lambda c: (c.posterior, c.elbo[-1]))(climb(data, 3)),
    )
    w, g, h = data.weights, data.genotypes[data.donors], data.interacting[data.donors]

    def second(posterior):
        return posterior.loading_covariances + np.einsum("tk,tl->tkl", *[posterior.loadings] * 2)

    def divergence(means, covariances, precisions):
        scaled = covariances * precisions
        traces = np.trace(scaled, axis1=1, axis2=2) + (means**2 * precisions).sum(axis=1)
        return (traces - means.shape[1] - np.linalg.slogdet(scaled)[1]).sum() / 2

    precisions = last.context_precisions
    spreads = np.linalg.inv(
        np.einsum("nt,tkl->nkl", w * h**2, second(before)) + np.diag(precisions)
    )
    of_shared = 1 / ((w * g**2).sum(axis=0) + SHARED_EFFECT_PRECISION)
    of_intercepts = data.donor_effects / (data.weight_sums + last.donor_precisions)
    product = last.contexts @ last.loadings.T
    moments = spreads + np.einsum("nk,nl->nkl", last.contexts, last.contexts)
    mean = last.intercepts[data.donors] + g * last.shared_effects + h * product
    variance = h**2 * (np.einsum("nkl,tkl->nt", moments, second(last)) - product**2)
    variance += g**2 * of_shared + of_intercepts[data.donors]
    expected = -(w * ((data.expression - mean) ** 2 + variance)).sum() / 2
    expected -= divergence(last.contexts, spreads, precisions)
    expected -= divergence(last.loadings, last.loading_covariances, np.ones(3))
    expected -= divergence(
        last.shared_effects[:, None], of_shared[:, None, None], SHARED_EFFECT_PRECISION
    )
    # `precision_elbo` has the terms' own log-precisions, which `divergence` has counted.
    expected += (
        precision_elbo(data.samples, precisions) - data.samples * np.log(precisions) / 2
    ).sum()
    if data.donor_effects:
        kappa = last.donor_precisions
        expected -= (
            kappa * (last.intercepts**2 + of_intercepts) - 1 - np.log(of_intercepts)
        ).sum() / 2
        expected += precision_elbo(12, kappa).sum()
    assert elbo == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize("permuted", [False, True])
@pytest.mark.parametrize(("donors", "each"), [(200, 1), (40, 8)])
def test_the_elbo_never_falls_and_ends_no_lower_than_plain_ascent(donors, each, permuted, held):
    data, *_ = study(donors, each, 60, donor_order=np.roll(np.arange(donors), permuted))
    fast = climb(data, 500, held=held)
    assert fast.converged
    assert np.diff(fast.elbo).min() > -1e-6 * abs(fast.elbo[-1])
    assert fast.elbo[-1] > climb(data, 100, held=held, accelerate=False).elbo[-1] - 0.5


@pytest.mark.parametrize("of_donors", [False, True])
def test_equal_weights_give_the_gaussian_fits_contexts(of_donors):
    data, *_ = study(of_donors=of_donors)
    values = data.expression * np.sqrt(data.weights.clip(max=1))
    values /= values.std(axis=0)
    gaussian, weighted = (
        fit_contexts(
            prepare(values, data.genotypes, data.donors, weights=weights),
            np.random.default_rng(1),
            max_contexts=2,
        )
        for weights in (None, np.full_like(values, 1.2))
    )
    assert explained(gaussian.contexts, weighted.contexts).min() > 0.95


def test_planted_contexts_and_their_loadings_are_found():
    data, contexts, loadings = study()
    fit = fit_contexts(data, np.random.default_rng(1), max_contexts=6)
    folds = Folds.from_labels(np.arange(data.pairs) % 5)
    chosen = select_contexts(data, [fit], folds, np.random.default_rng(2)).fit
    assert len(chosen.names) == 2
    assert explained(contexts, chosen.contexts).min() > 0.7
    planted, found = (
        (contexts - contexts.mean(axis=0)) @ loadings.T,
        chosen.contexts @ chosen.loadings.T,
    )
    assert np.vdot(planted, found) / np.vdot(found, found) == pytest.approx(1, abs=0.1)


def test_a_context_that_only_changes_the_weights_does_not_replicate():
    data, contexts, _ = study(60, 6, 400, size=0)
    fit = fit_contexts(data, np.random.default_rng(1), max_contexts=2)
    others = np.random.default_rng(2).normal(size=(30, len(contexts), 2)) + contexts
    z = np.array([replication_z(data, fit, one[None], np.zeros(400, int)) for one in others])
    assert z.mean() < 0.5 and z.max() < 2.3


def test_threads_blocks_and_a_restart_change_nothing(tmp_path):
    data, *_ = study(pairs=40)
    whole = climb(data, 14)
    assert np.array_equal(climb(data, 14, threads=2).posterior.contexts, whole.posterior.contexts)
    assert_allclose(climb(replace(data, block_values=200), 14).elbo, whole.elbo, rtol=1e-6)

    class Killed(CheckpointFile):
        def save(self, state, *, final):
            super().save(state, final=True)
            if len(state["elbo"]) == 9:
                raise InterruptedError

    with pytest.raises(InterruptedError):
        climb(data, 14, checkpoint=Killed(tmp_path / "fit.npz"))
    resumed = climb(data, 14, checkpoint=CheckpointFile(tmp_path / "fit.npz"))
    assert_allclose(resumed.elbo, whole.elbo, rtol=1e-7)
