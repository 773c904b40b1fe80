from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import special_ortho_group
from statsmodels.multivariate.factor_rotation import rotate_factors

from surgepic.surge.fit import fit_contexts
from surgepic.surge.rotation import simple_structure, varimax
from tests.support.contexts import planted_study, rng, training_data


def test_varimax_equals_statsmodels():
    loadings = rng().normal(size=(200, 4)) * (rng(1).random((200, 4)) < 0.3)
    loadings = loadings @ special_ortho_group.rvs(4, random_state=1)
    theirs = rotate_factors(loadings / 10, "varimax", tol=1e-9, max_tries=5000)[1]
    assert_allclose(np.abs(varimax(loadings).T @ theirs).max(axis=0), 1, atol=1e-6)


def test_contexts_of_equal_variance_are_unmixed_and_every_effect_stays():
    study = planted_study(pairs=300, contexts=3)
    data = training_data(study)
    fit = fit_contexts(data, rng(), max_contexts=4)

    def likeness(found):
        return np.abs(study.contexts.T @ found.contexts / data.samples).max(axis=1).min()

    rotated = simple_structure(data, fit)[0]
    assert likeness(rotated) > 0.95 > 0.9 > likeness(fit)
    assert_allclose(rotated.contexts @ rotated.loadings.T, fit.contexts @ fit.loadings.T, atol=1e-9)
    assert_allclose(np.corrcoef(rotated.contexts.T), np.eye(3), atol=1e-9)
    assert (np.diff(rotated.pve) <= 0).all() and np.isclose(rotated.pve.sum(), fit.pve.sum())

    turn = special_ortho_group.rvs(3, random_state=2)
    mixed = replace(fit, contexts=fit.contexts @ turn, loadings=fit.loadings @ turn)
    assert_allclose(simple_structure(data, mixed)[0].contexts, rotated.contexts, atol=1e-6)
