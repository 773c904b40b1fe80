import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from surgepic.work.dosages import open_dosages, spool_dosages
from tests.support.dosages import write_dosages


@given(st.integers(0, 10**6), st.integers(1, 9), st.lists(st.booleans(), min_size=1, max_size=3))
def test_blocks_of_calls_and_dosages_come_back_in_any_order(tmp_path_factory, seed, people, hard):
    rng, path = np.random.default_rng(seed), tmp_path_factory.mktemp("store") / "x.npy"
    blocks = [rng.uniform(0, 2, (5, people)).round(0 if calls else 4) for calls in hard]
    for block in blocks:
        block[rng.random(block.shape) < 0.2] = -9
    means = rng.random(5 * len(blocks))
    order = rng.permutation(len(means))[1:]
    with spool_dosages(people, path) as spool:
        for block, part in zip(blocks, np.split(means, len(blocks)), strict=True):
            spool.add(block, part)
        spool.write(order, path)

    expected = np.where(np.vstack(blocks) < 0, means[:, None], np.vstack(blocks))[order]
    store = open_dosages(path)
    assert store.shape == expected.shape
    np.testing.assert_array_equal(store.rows(slice(None)), expected)
    np.testing.assert_allclose(store.rows(np.array([3, 0]), np.float32), expected[[3, 0]], 1e-6)
    assert list(path.parent.iterdir()) == [path]


def test_hard_calls_take_two_bits(tmp_path):
    write_dosages(np.random.default_rng(1).integers(0, 3, (1000, 500)), tmp_path / "x.npy")
    assert (tmp_path / "x.npy").stat().st_size < 1000 * 500 / 4 * 1.1
