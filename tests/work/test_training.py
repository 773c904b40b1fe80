import numpy as np
import pytest

from surgepic.work.contexts import Contexts, draw_donor_order, read_contexts, write_contexts
from surgepic.work.training import write_training_expression
from tests.support.contexts import rng


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rows", [[], [7, 0, 3]])
def test_training_expression_is_the_transposed_rows(tmp_path, monkeypatch, dtype, rows):
    monkeypatch.setattr("surgepic.work.training.COPIED_VALUES", 20)
    matrix = rng().normal(size=(8, 31)).astype(dtype)
    np.save(tmp_path / "all.npy", matrix)
    write_training_expression(tmp_path / "all.npy", np.array(rows, int), tmp_path / "some.npy")
    written = np.load(tmp_path / "some.npy", mmap_mode="r")
    np.testing.assert_array_equal(written, matrix[rows].T, strict=True)


@pytest.mark.parametrize("names", [[], ["context_1", "T/NK é"]])
def test_contexts_survive_their_file(tmp_path, names):
    order = draw_donor_order(1, "permutation_1", 5)
    sets = rng().normal(size=(2, 9, len(names)))
    contexts = Contexts(names, sets.mean(axis=0), sets, np.array([0, 1, 1, 0]), order)
    write_contexts(contexts, tmp_path / "run.npz")
    np.testing.assert_equal(vars(read_contexts(tmp_path / "run.npz")), vars(contexts))


def test_each_run_has_its_own_repeatable_donor_order():
    runs = ["real", "permutation_1", "permutation_2", "permutation_1"]
    real, first, second, again = (draw_donor_order(1, run, 30).tolist() for run in runs)
    assert real == list(range(30)) == sorted(first)
    assert real != first == again != second
