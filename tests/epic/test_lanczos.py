import numpy as np
import pytest
from numpy.testing import assert_allclose

from surgepic.epic.lanczos import leading_eigenvectors
from tests.support.epic_panels import read_panel

SPECTRA = {
    "falling": 1 / np.arange(1, 301),
    "two nearly tied": np.r_[1, 1 - 1e-9, np.linspace(0.5, 0, 298)],
    "second and third close": np.r_[3, 1, 0.9999, np.linspace(0.9, 0, 297)],
    "too flat to converge": 1 - np.linspace(0, 1, 300) ** 2,
    "of low rank": np.r_[4, 3, 2, np.zeros(297)],
    "small": np.arange(10.0, 0, -1),
}


def found_projection(matrix):
    unread = np.triu(np.full(matrix.shape, np.nan), 1)
    vectors = leading_eigenvectors(matrix + unread, 2)
    return vectors.T @ vectors


@pytest.mark.parametrize("name", SPECTRA)
def test_planted_eigenvectors_are_found_from_the_lower_triangle(name):
    values = SPECTRA[name]
    vectors = np.linalg.qr(np.random.default_rng(1).normal(size=(len(values),) * 2))[0]
    planted = vectors[:, :2] @ vectors[:, :2].T
    assert_allclose(found_projection(vectors * values @ vectors.T), planted, atol=1e-8)


@pytest.mark.parametrize("size", [50, 120, 400])
def test_real_ld_gives_lapacks_eigenvectors(size):
    calls = read_panel("22")[1]
    for start in range(0, 16_000, 800):
        matrix = np.cov(calls[start : start + size])
        vectors = np.linalg.eigh(matrix)[1][:, -2:]
        assert_allclose(found_projection(matrix), vectors @ vectors.T, atol=1e-9)
