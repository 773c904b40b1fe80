import numpy as np
import pytest
from numpy.testing import assert_allclose

from surgepic.epic.poet import THRESHOLD_CONSTANTS, _is_sparse_definite, poet
from tests.support.epic_panels import read_panel
from tests.support.epic_simulated import simulate_block


def literal_poet(dosages, constant):
    y = dosages - dosages.mean(axis=1, keepdims=True)
    p, n = y.shape
    u, s, vt = np.linalg.svd(y, full_matrices=False)
    common = u[:, :2] * s[:2] @ vt[:2]
    products = (y - common)[:, None] * (y - common)[None]
    residual = products.mean(axis=2)
    threshold = constant * products.std(axis=2, ddof=1) * (p**-0.5 + np.sqrt(np.log(p) / n))
    shrunken = np.sign(residual) * np.maximum(np.abs(residual) - threshold, 0)
    np.fill_diagonal(shrunken, np.diag(residual))
    covariance = common @ common.T / n + shrunken
    return covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))


@pytest.mark.parametrize("n_variants", [1, 2, 3, 30, 100])
def test_poet_equals_a_literal_evaluation(n_variants):
    dosages = simulate_block(np.random.default_rng(1), 60)[:n_variants].astype(float)
    ours, constant = poet(dosages)
    assert_allclose(ours, literal_poet(dosages, constant), atol=1e-9)


def test_the_constant_is_the_first_that_gives_a_semidefinite_matrix():
    dosages = read_panel("21")[1][3500:3600].astype(float)
    ours, constant = poet(dosages)
    assert constant > THRESHOLD_CONSTANTS[0]
    before = THRESHOLD_CONSTANTS[THRESHOLD_CONSTANTS.index(constant) - 1]
    assert np.linalg.eigvalsh(literal_poet(dosages, before))[0] < 0 < np.linalg.eigvalsh(ours)[0]
    assert_allclose(ours, literal_poet(dosages, constant), atol=1e-9)


@pytest.mark.parametrize("order", ["as given", "carriers first", "carriers last"])
def test_the_screen_on_half_of_the_people_loses_no_covariance(order):
    rng = np.random.default_rng(2)
    dosages = np.vstack([simulate_block(rng, 301) for _ in range(2)]).astype(float)
    carried = np.argsort((dosages / dosages.sum(axis=1, keepdims=True)).sum(axis=0))
    people = {"as given": slice(None), "carriers first": carried[::-1], "carriers last": carried}
    dosages = dosages[::2, people[order]] * rng.uniform(0.9, 1, (100, 301))
    ours, constant = poet(dosages)
    assert_allclose(ours, literal_poet(dosages, constant), atol=1e-9)


def test_every_constant_on_real_ld_is_the_first_that_serves():
    """At 3490 and 3510 the whole matrix is definite, though its sparse part is not."""
    calls, constants = read_panel("21")[1], set()
    for start in range(3480, 3530, 10):
        dosages = calls[start : start + 100].astype(float)
        first = next(
            constant
            for constant in THRESHOLD_CONSTANTS
            if np.linalg.eigvalsh(literal_poet(dosages, constant))[0] > -1e-10
        )
        assert poet(dosages)[1] == first
        constants.add(first)
    assert len(constants) > 2


@pytest.mark.parametrize("share", [0.02, 0.2, 1])
def test_a_sparse_matrix_is_definite_just_where_its_least_eigenvalue_says(share):
    rng = np.random.default_rng(3)
    lower = np.tril(rng.normal(size=(60, 60)) * (rng.random((60, 60)) < share))
    matrix = lower + lower.T
    needed = -np.linalg.eigvalsh(matrix)[0]
    assert _is_sparse_definite(matrix, needed + 1e-9)
    assert not _is_sparse_definite(matrix, needed - 1e-9)
