import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from surgepic.cells import neighbours
from surgepic.cells.neighbours import neighbour_graph, principal_components
from surgepic.cells.scaling import Scaling
from tests.support.cells import dense, small_cells


def test_leading_components_equal_the_dense_svd():
    rng = np.random.default_rng(0)
    logged = sparse.csr_array(small_cells().X.log1p())
    scaling = Scaling(rng.uniform(0.5, 1, (2, 150)), rng.normal(0, 0.3, (2, 150)), 2.0)
    scaled = scaling.apply(logged, np.arange(360) % 2)
    left, values, _ = np.linalg.svd(dense(scaled) - dense(scaled).mean(0), full_matrices=False)
    ours = principal_components(scaled, 20, rng)
    np.testing.assert_allclose(np.abs(ours[:, :2]), np.abs(left[:, :2] * values[:2]), atol=0.02)


def test_edges_join_exactly_the_nearest_neighbours_across_blocks():
    points = np.random.default_rng(1).normal(size=(1000, 5))
    expected = np.zeros((1000, 1000), bool)
    np.put_along_axis(expected, cdist(points, points).argsort()[:, 1:6], True, axis=1)
    found = neighbour_graph(points, 6, None).toarray() > 0
    np.testing.assert_array_equal(found, np.triu(expected | expected.T))


def test_a_donor_too_large_to_search_in_full_gets_nearly_the_same_graph(monkeypatch):
    rng = np.random.default_rng(0)
    types = 3 * rng.normal(size=(8, 12))
    points = (types[rng.integers(8, size=9000)] + rng.normal(size=(9000, 12))).astype(np.float32)
    exact = neighbour_graph(points, 15, rng)
    monkeypatch.setattr(neighbours, "MOST_SEARCHED_IN_FULL", 100)
    assert abs(neighbour_graph(points, 15, rng) - exact).sum() < 0.01 * exact.sum()
