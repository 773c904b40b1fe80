import numpy as np
from scipy import sparse

from surgepic.cells.size_factors import pool_cells, size_factors


def estimate(means, rng):
    counts = sparse.csr_array(rng.poisson(means).astype(np.float32))
    ring = pool_cells(counts, np.arange(len(means)), min_mean=0.1)
    return size_factors([ring], min_mean=0.1), counts.sum(axis=1)


def test_planted_depths_are_recovered():
    rng = np.random.default_rng(0)
    depth = rng.lognormal(0, 0.5, 300)
    factors, _ = estimate(np.outer(depth, rng.lognormal(0, 1, 800)), rng)
    assert np.corrcoef(factors, depth)[0, 1] > 0.98
    assert abs(np.mean(factors / depth) * depth.mean() - 1) < 0.02


def test_a_few_very_high_genes_do_not_pass_for_depth():
    rng = np.random.default_rng(1)
    means = np.tile(rng.lognormal(0, 1, 800), (300, 1))
    means[:150, :20] += 60
    factors, totals = estimate(means, rng)
    assert totals[:150].mean() / totals[150:].mean() > 1.8
    assert abs(factors[:150].mean() / factors[150:].mean() - 1) < 0.1


def test_cells_pooled_apart_are_brought_to_one_scale():
    """Half of the cells are three times as deep, and a few very high genes double their totals."""
    rng = np.random.default_rng(4)
    means = np.tile(rng.lognormal(0, 1, 800), (300, 1))
    means[::2, :20] += 60
    means[::2] *= 3
    counts = sparse.csr_array(rng.poisson(means).astype(np.float32))
    halves = np.arange(300).reshape(-1, 2).T
    rings = [pool_cells(counts[rows], rows, min_mean=0.1) for rows in halves]
    factors = size_factors(rings, min_mean=0.1)
    np.testing.assert_allclose(factors[halves].mean(axis=1), [1.5, 0.5], rtol=0.03)


def test_factors_stay_positive_when_most_genes_are_unseen():
    rng = np.random.default_rng(2)
    means = np.tile(rng.lognormal(0, 1, 200), (120, 1))
    means[:40, 5:] = 0
    means[:40, :5] = 10
    assert estimate(means, rng)[0].min() > 0


def test_fewer_cells_than_a_pool_get_library_sizes():
    factors, totals = estimate(np.full((10, 50), 3.0), np.random.default_rng(3))
    np.testing.assert_allclose(factors, totals / totals.mean(), rtol=1e-6)
