"""Matrices and columns on disk give what the same in memory would."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.extmath import randomized_svd

from surgepic import components
from surgepic.blocks import Lazy, lazy, store
from surgepic.io.results import write_array
from surgepic.parts import Parts, quantiles, shelved
from tests.support.blocks import tiny_blocks


@pytest.fixture
def matrix():
    return np.random.default_rng(1).normal(size=(23, 17))


@pytest.fixture(autouse=True)
def tiny():
    with tiny_blocks():
        yield


def test_a_stored_matrix_gives_any_rows_and_its_transpose(tmp_path, matrix):
    stored = store(np.split(matrix, [1, 9]), tmp_path)
    assert isinstance(stored, Lazy) and not list(tmp_path.iterdir())
    rows, columns = np.array([22, 3, 4, 5, 0, 0]), matrix[0] > 0
    for which in (rows, matrix[:, 0] > 0, slice(20, 99), slice(0)):
        np.testing.assert_array_equal(stored[which], matrix[which])
    chosen = stored.select(rows, columns).T
    assert isinstance(chosen, Lazy)
    np.testing.assert_array_equal(chosen[::-1], matrix[rows][:, columns].T[::-1])


def test_what_gives_only_slices_is_a_matrix_and_is_left_unchanged(matrix):
    class Sliced:
        shape, dtype = matrix.shape, matrix.dtype

        def __getitem__(self, rows):
            return matrix[rows.start : rows.stop]

    before = matrix.copy()
    for source in (Sliced(), matrix):
        negated = lazy(source).select(np.array([7, 8, 2])).map(lambda b: np.negative(b, out=b))
        np.testing.assert_array_equal(negated.kept(), -before[[7, 8, 2]])
        np.testing.assert_array_equal(matrix, before)


@pytest.mark.parametrize("shape", [(23, 17), (0, 0), (4, 0), (0, 4), (9,), (5, 2, 3)])
def test_arrays_are_written_as_numpy_writes_them(tmp_path, shape):
    array = np.asfortranarray(np.random.default_rng(1).random(shape, np.float32))
    write_array(array, tmp_path / "ours.npy")
    np.save(tmp_path / "theirs.npy", np.ascontiguousarray(array))
    assert (tmp_path / "ours.npy").read_bytes() == (tmp_path / "theirs.npy").read_bytes()


def test_pcs_from_blocks_are_scikit_learns_even_among_noise(tmp_path, monkeypatch):
    monkeypatch.setattr(components, "LARGEST_EXACT_SIDE", 10)
    noise = np.random.default_rng(1).normal(size=(300, 200))
    noise -= noise.mean(axis=1, keepdims=True)
    options = {"n_oversamples": 20, "n_iter": 7, "transpose": False, "random_state": 0}
    expected = randomized_svd(noise, 5, **options)[2].T * np.sqrt(200)
    found = components.principal_components(store([noise], tmp_path), 5)
    np.testing.assert_allclose(np.abs(found), np.abs(expected), atol=1e-8)


@given(st.lists(st.floats(-1e300, 1e300) | st.sampled_from([0.0, -0.0, 1.0]), min_size=1))
def test_quantiles_of_parts_are_exact(values):
    parts, shares = Parts.of(np.array_split(values, 3)), [0, 0.05, 0.5, 1]
    expected = np.quantile(values, shares)
    np.testing.assert_allclose(
        quantiles(parts, shares), expected, atol=1e-12 * np.abs(values).max()
    )
    assert quantiles(parts, [0.5]) == pytest.approx([np.median(values)], rel=1e-15)


def test_quantiles_of_many_close_values_on_disk(tmp_path):
    values = 1e5 + np.random.default_rng(1).random(200_001) / 1e6
    parts = shelved(np.array_split(values, 7), tmp_path)
    assert quantiles(parts, [0.25, 0.5]) == list(np.quantile(values, [0.25, 0.5]))


@pytest.mark.parametrize("values", [[], [1, np.nan, 2]])
def test_no_quantile_of_nothing_or_of_a_gap(values):
    assert np.isnan(quantiles(Parts.of([np.array(values)]), [0.5])[0])
