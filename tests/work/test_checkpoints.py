import numpy as np
import pytest

from surgepic.surge.fit import fit_contexts
from surgepic.surge.folds import Folds
from surgepic.surge.selection import held_out_contexts
from surgepic.work.checkpoints import CheckpointFile, checkpoint_folder
from tests.support.contexts import planted_study, rng, training_data


class Preempted(CheckpointFile):
    """Saves every sweep, and interrupts the fit after so many."""

    def __init__(self, path, after=None):
        super().__init__(path, seconds=0)
        self.after, self.saves = after, 0

    def save(self, state, *, final):
        super().save(state, final=final)
        self.saves += 1
        if self.saves == self.after:
            raise KeyboardInterrupt


@pytest.fixture(scope="module")
def data():
    return training_data(planted_study())


def fit(data, checkpoint=None):
    return fit_contexts(data, rng(), max_contexts=4, checkpoint=checkpoint)


@pytest.mark.parametrize("after", [1, 6, 15])
def test_an_interrupted_fit_resumes_to_the_same_bits(data, tmp_path, after):
    with pytest.raises(KeyboardInterrupt):
        fit(data, Preempted(tmp_path / "fit.npz", after))
    checkpoint = Preempted(tmp_path / "fit.npz")
    resumed, whole = fit(data, checkpoint), fit(data)
    assert checkpoint.saves == len(whole.elbo) - after
    np.testing.assert_equal(vars(resumed), vars(whole))


def test_finished_folds_are_not_fitted_again(data, tmp_path):
    full, left_out = fit(data), Folds.from_labels(np.arange(120) % 2)
    paths = [tmp_path / "1.npz", tmp_path / "2.npz"]
    with pytest.raises(KeyboardInterrupt):
        first = [CheckpointFile(paths[0]), Preempted(paths[1], 3)]
        held_out_contexts(data, full, left_out, rng(), checkpoints=first)
    second = [Preempted(path) for path in paths]
    resumed = held_out_contexts(data, full, left_out, rng(), checkpoints=second)
    assert second[0].saves == 0
    np.testing.assert_array_equal(resumed, held_out_contexts(data, full, left_out, rng()))


def test_a_damaged_checkpoint_is_ignored(tmp_path):
    checkpoint = CheckpointFile(tmp_path / "fit.npz")
    checkpoint.save({"values": np.arange(99)}, final=True)
    whole = (tmp_path / "fit.npz").read_bytes()
    for length in (0, 3, len(whole) // 2):
        (tmp_path / "fit.npz").write_bytes(whole[:length])
        assert checkpoint.load() is None


def test_checkpoints_serve_only_the_same_inputs_and_settings(tmp_path):
    source, output = tmp_path / "input", tmp_path / "output.npz"

    def failed_job_finds_one(contents, settings):
        source.write_text(contents)
        with (
            pytest.raises(MemoryError),
            checkpoint_folder(output, {"a": source}, settings) as folder,
        ):
            checkpoint = CheckpointFile(folder / "fit.npz")
            found = checkpoint.load() is not None
            checkpoint.save({"values": np.arange(3)}, final=True)
            raise MemoryError
        return found

    assert not failed_job_finds_one("a", {"seed": 1})
    assert failed_job_finds_one("a", {"seed": 1})
    assert not failed_job_finds_one("b", {"seed": 1})
    assert not failed_job_finds_one("a", {"seed": 2})
    with checkpoint_folder(output, {"a": source}, {"seed": 2}):
        pass
    assert list(tmp_path.iterdir()) == [source]
