"""The informed fit: its prior's algebra, its climb, and what expression may and may not do."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, stats

from surgepic.simulate.contexts import explained
from surgepic.surge.data import prepare
from surgepic.surge.fit import fit_contexts, refit
from surgepic.surge.folds import Folds
from surgepic.surge.informed.prior import RELEVANCE_SHAPE, Evidence, Prior, solve
from surgepic.surge.selection import select_contexts
from surgepic.symmetric import pack, unpack
from surgepic.work.checkpoints import CheckpointFile
from tests.support.contexts import rng

PAIRS = 400


def small_problem(shown, own):
    stream = rng(shown + 10 * own)
    roots = stream.normal(size=(9, 3, 3))
    evidence = Evidence(pack(roots @ roots.mT), 3 * stream.normal(size=(9, 3)))
    prior = Prior(stream.normal(size=(3, shown)), stream.normal(size=(3, own)), stream.random(4))
    return prior, stream.normal(size=(9, 4)), evidence


def written_out(prior, x, evidence):
    """All samples' contexts as one normal vector: its mean, covariance and log evidence."""
    shown, own = (root @ root.T for root in (prior.shown_root, prior.own_root))
    before = np.kron(x / prior.relevance @ x.T, shown) + np.kron(np.eye(len(x)), own)
    precision, scores = linalg.block_diag(*unpack(evidence.precisions, 3)), evidence.scores.ravel()
    system = np.eye(len(before)) + before @ precision
    after = np.linalg.solve(system, before)
    return after @ scores, after, (scores @ after @ scores - np.linalg.slogdet(system)[1]) / 2


@pytest.mark.parametrize(("shown", "own"), [(3, 3), (2, 1), (0, 2), (3, 0)])
def test_the_solution_is_that_of_one_large_normal_model(shown, own):
    prior, x, evidence = small_problem(shown, own)
    found, (means, covariance, log_evidence) = (
        solve(prior, x, evidence),
        written_out(prior, x, evidence),
    )
    blocks = np.einsum("nanb->nab", covariance.reshape(9, 3, 9, 3))
    assert_allclose(found.means.ravel(), means, atol=1e-9)
    assert_allclose(unpack(found.covariances, 3), blocks, atol=1e-9)

    second = blocks + found.means[:, None] * found.means[..., None]
    fit = means @ evidence.scores.ravel() - np.vdot(unpack(evidence.precisions, 3), second) / 2
    of_relevance = RELEVANCE_SHAPE * (np.log(prior.relevance) - prior.relevance + 1).sum()
    assert fit - found.divergence == pytest.approx(log_evidence + of_relevance)


@pytest.mark.parametrize(("shown", "own"), [(3, 3), (2, 1), (0, 2), (3, 0)])
def test_rescaling_raises_the_evidence(shown, own):
    prior, x, evidence = small_problem(shown, own)
    trace = []
    for _ in range(8):
        trace.append(written_out(prior, x, evidence)[2])
        prior = solve(prior, x, evidence).rescaled
    assert np.diff(trace).min() > -1e-3 and trace[-1] > trace[0] + 0.1


def study(sizes, *, weighted=True, each=8, slopes=0.0, seed=0, **options):
    """State 0 mixes two of eight programmes, and state 1 is none of them."""
    stream = rng(seed)
    donors = np.repeat(np.arange(640 // each), each)
    programmes = stats.zscore(stream.normal(size=(len(donors), 8)))
    states = np.column_stack([programmes[:, 5:7] @ [0.8, 0.6], stream.normal(size=len(donors))])
    dosages = stream.binomial(2, 0.35, (donors[-1] + 1, PAIRS)).astype(float)
    effects = stream.normal(0, 0.4, PAIRS) + states @ (stream.normal(size=(PAIRS, 2)) * sizes).T
    weights = stream.lognormal(0, 0.7 * weighted, effects.shape)
    values = (dosages[donors] - 0.7) * effects + stream.normal(size=effects.shape) / weights**0.5
    values += stream.normal(0, 0.3 * (each > 1), dosages.shape)[donors]
    for programme in programmes.T[:4]:
        values += stream.normal(0, slopes, dosages.shape)[donors] * programme[:, None]
    options |= {"weights": weights} if weighted else {"covariates": programmes}
    values = values if weighted else stats.zscore(values)
    return prepare(values, dosages, donors, programmes=programmes, **options), states


def reported(data, most=5):
    fit = fit_contexts(data, rng(1), max_contexts=most)
    return select_contexts(data, [fit], Folds.from_labels(np.arange(PAIRS) % 5), rng(2)).fit


def uninformed(data):
    return replace(data, programmes=data.programmes[:, :0])


@pytest.mark.parametrize("each", [1, 8])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_faint_state_is_found_through_expression_and_a_hidden_one_is_not_lost(weighted, each):
    data, states = study([0.06, 0.25], weighted=weighted, each=each)
    fit = reported(data)
    faint, hidden = explained(states, fit.contexts)
    without = explained(states, fit_contexts(uninformed(data), rng(1), max_contexts=5).contexts)
    assert len(fit.names) == 2
    assert faint > 0.9 > 0.3 > without[0]
    assert hidden > 0.98 * without[1] > 0.7


@pytest.mark.parametrize("permuted", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_elbo_never_falls(weighted, permuted):
    order = np.roll(np.arange(80), permuted)
    data, _ = study([0.06, 0.25], weighted=weighted, slopes=0.2, donor_order=order)
    elbo = fit_contexts(data, rng(1), max_contexts=4).elbo
    assert 7 < len(elbo) < 300
    assert np.diff(elbo).min() > -0.02


def test_programmes_that_donors_follow_differently_make_candidates_but_no_context():
    studies = [study([0, 0], slopes=0.3, seed=seed)[0] for seed in range(2)]
    assert len(fit_contexts(studies[0], rng(1), max_contexts=2).names) > 2
    assert not any(reported(data, 2).names for data in studies)


def test_a_faint_state_is_found_when_noise_fills_every_place():
    data, states = study([0.08, 0], slopes=0.3)
    fit = reported(data, 2)
    assert len(fit.names) == 1 and explained(states, fit.contexts)[0] > 0.6


def test_a_permuted_refit_has_as_many_uncorrelated_contexts():
    real = reported(study([0.06, 0.25])[0])
    permuted = study([0.06, 0.25], donor_order=np.roll(np.arange(80), 1))[0]
    for size in (8, 1):
        data = replace(permuted, programmes=permuted.programmes[:, :size])
        contexts = refit(data, real, rng(3)).contexts
        assert_allclose(contexts.T @ contexts / data.samples, np.eye(2), atol=1e-8)


def test_a_fit_killed_in_its_informed_climb_resumes_to_the_same_result(tmp_path):
    class Killed(CheckpointFile):
        def save(self, state, *, final):
            super().save(state, final=True)
            if "relevance" in state and len(state["elbo"]) == 5:
                raise InterruptedError

    data, _ = study([0.06, 0.25], weighted=False)
    with pytest.raises(InterruptedError):
        fit_contexts(data, rng(1), max_contexts=3, checkpoint=Killed(tmp_path / "fit.npz"))
    resumed = fit_contexts(data, rng(1), max_contexts=3, checkpoint=Killed(tmp_path / "fit.npz"))
    assert_allclose(
        resumed.contexts, fit_contexts(data, rng(1), max_contexts=3).contexts, atol=1e-4
    )
