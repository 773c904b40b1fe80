from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import special_ortho_group, zscore

from surgepic.simulate.contexts import explained
from surgepic.surge.fit import fit_contexts
from surgepic.surge.folds import Folds
from surgepic.surge.replication import replication_z
from surgepic.surge.selection import align, held_out_contexts, seed_agreement, select_contexts
from tests.support.contexts import planted_study, rng, training_data

FOLDS = Folds.from_labels(np.arange(120) % 3)


@pytest.fixture(scope="module")
def study():
    return planted_study()


@pytest.fixture(scope="module")
def fit(study):
    return fit_contexts(training_data(study), rng(), max_contexts=4)


def test_planted_contexts_replicate_and_are_stable(study, fit):
    data = training_data(study)
    fits = [fit, fit_contexts(data, rng(5), max_contexts=4)]
    selection = select_contexts(data, fits, FOLDS, rng())
    assert selection.sets.shape == (3, data.samples, 2)
    assert selection.replication_z.min() > 5
    assert selection.seed_agreement.min() > 0.99
    assert 0.9 < selection.fold_agreement.min() < 0.999
    np.testing.assert_allclose(selection.sets.mean(axis=1), 0, atol=1e-9)
    np.testing.assert_allclose(selection.sets.std(axis=1), 1)


def test_a_fold_has_no_effect_on_the_space_of_its_contexts(study, fit):
    left_out = FOLDS.left_out[:1]
    fold = replace(FOLDS, left_out=left_out)
    noise = rng(3).normal(size=study.expression.shape)
    changed = training_data(replace(study, expression=np.where(left_out, noise, study.expression)))
    refit = replace(fit, contexts=fit_contexts(changed, rng(), max_contexts=2).contexts)
    before = held_out_contexts(training_data(study), fit, fold, rng())[0]
    after = held_out_contexts(changed, refit, fold, rng())[0]
    np.testing.assert_allclose(explained(before, after), 1, atol=1e-9)


def test_alignment_undoes_a_rotation_and_keeps_a_lost_context_distinct():
    basis = np.linalg.qr(zscore(rng().normal(size=(200, 4))))[0] * np.sqrt(200)
    target = zscore(basis[:, :3] @ [[1, 0.5, 0], [0, 1, 0.3], [0, 0, 1]])
    turn = special_ortho_group.rvs(3, random_state=1)
    np.testing.assert_allclose(align(basis[:, :3] @ turn, target), target, atol=1e-10)
    lacking = align(basis[:, [0, 1, 3]] @ turn, target)
    np.testing.assert_allclose(np.corrcoef(lacking.T), np.corrcoef(target.T), atol=1e-10)


def test_no_other_mix_with_the_same_correlations_lies_nearer_the_target():
    basis = np.linalg.qr(zscore(rng().normal(size=(200, 4))))[0] * np.sqrt(200)
    target = zscore(basis @ [[1, 0.8], [0, 0.5], [0.2, -0.9], [0.7, 0.6]])
    angles = np.linspace(0, 2 * np.pi, 2000)
    turns = np.array([[np.cos(angles), -np.sin(angles)], [np.sin(angles), np.cos(angles)]]).T
    turns = np.concatenate([turns, turns * [1, -1]])
    mixes = basis[:, :2] @ turns @ np.linalg.cholesky(np.corrcoef(target.T)).T
    nearest = mixes[((mixes - target) ** 2).sum(axis=(1, 2)).argmin()]
    np.testing.assert_allclose(align(basis[:, :2], target), nearest, atol=0.01)


def test_a_context_that_only_one_fold_shows_is_not_reported():
    study = planted_study(contexts=1, pairs=150, effect_sd=1)
    others = np.arange(150) >= 50
    noise = rng(3).normal(size=study.expression.shape)
    data = training_data(replace(study, expression=np.where(others, noise, study.expression)))
    fit = fit_contexts(data, rng(), max_contexts=1)
    assert explained(study.contexts, fit.contexts) > 0.5
    selection = select_contexts(data, [fit], Folds.from_labels(np.arange(150) // 50), rng())
    assert selection.fit.names == []
    assert selection.sets.shape == (3, data.samples, 0)


def test_a_context_unrelated_to_genotype_scores_like_noise(study, fit):
    """Even when it is co-expressed with every gene and carried by few donors."""
    stream, scores = rng(4), []
    for _ in range(60):
        state = zscore(stream.normal(size=len(study.donors)) * (study.donors < 9))[:, None]
        expression = study.expression + state * stream.normal(size=(40, 120))[study.donors]
        data = training_data(
            replace(study, expression=expression + state * stream.normal(size=120))
        )
        scores += list(replication_z(data, fit, np.array([state] * 3), FOLDS.of_pairs))
    assert abs(np.mean(scores)) < 0.4
    assert 0.4 < np.std(scores) < 1.1


def test_replication_z_is_standard_normal_when_all_noise_counts_twice(study, fit):
    """The worst that folds can do to each other: the second repeats the first."""
    stream, folds, scores = rng(5), np.arange(120) // 60, []
    twice = replace(study, dosages=np.tile(study.dosages[:, :60], 2))
    plain = replace(fit, donor_variances=np.zeros(120), residual_variances=np.ones(120))
    for _ in range(100):
        noise = np.tile(stream.normal(size=(len(study.donors), 60)), 2)
        contexts = zscore(stream.normal(size=(len(study.donors), 4)))
        data = training_data(replace(twice, expression=noise))
        scores += list(replication_z(data, plain, np.array([contexts] * 2), folds))
    assert abs(np.mean(scores)) < 0.3
    assert np.std(scores) == pytest.approx(1, abs=0.15)


def test_the_user_is_told_when_every_starting_context_survives(study, fit, caplog):
    data = training_data(study)
    select_contexts(data, [fit], None, rng())
    assert not caplog.text
    select_contexts(data, [fit_contexts(data, rng(), max_contexts=2)], None, rng())
    assert "Raise `max_contexts`" in caplog.text


def test_seed_agreement_ignores_order_and_sign_and_sees_a_missing_context(fit):
    contexts = fit.contexts
    np.testing.assert_allclose(seed_agreement(contexts, [-contexts[:, ::-1]]), 1)
    first, second = seed_agreement(contexts, [contexts, contexts[:, :1]])
    assert first == pytest.approx(1) and second < 0.2
    assert seed_agreement(contexts, [contexts[:, :0]]).tolist() == [0, 0]
