import numpy as np

from surgepic.atlas import clusters


def test_cells_beyond_the_sample_join_their_clusters_which_are_named_by_size(monkeypatch):
    monkeypatch.setattr(clusters, "CLUSTERED_CELLS", 200)
    rng = np.random.default_rng(1)
    true = rng.permutation(np.repeat([2, 0, 1], [150, 500, 300]))
    labels = clusters.cluster_labels(rng.normal(size=(950, 6)) + 12 * np.eye(6)[true], 0.2, rng)
    assert list(labels) == [f"cluster_{number + 1}" for number in true]
