import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from surgepic import components as module
from surgepic.cohort.pcs import MOST_VARIANTS, PRUNE_R2, outlier_scores, prune, thin
from surgepic.components import above_noise, principal_components


def factors(features, samples):
    rng = np.random.default_rng(1)
    signal = (rng.normal(size=(features, 3)) * [3, 2, 1]) @ rng.normal(size=(3, samples))
    return stats.zscore(signal + rng.normal(size=(features, samples)), axis=1)


@pytest.mark.parametrize("shape", [(200, 60), (60, 200)])
@pytest.mark.parametrize("largest_exact", [3000, 10])
def test_pcs_equal_the_svd_whatever_the_features_signs(monkeypatch, shape, largest_exact):
    monkeypatch.setattr(module, "LARGEST_EXACT_SIDE", largest_exact)
    monkeypatch.setattr("surgepic.blocks.LARGE", (5000, 1))
    matrix = factors(*shape)
    pcs = principal_components(matrix, 3)
    expected = np.linalg.svd(matrix)[2][:3].T * np.sqrt(shape[1])
    expected *= np.sign(expected.max(axis=0) + expected.min(axis=0))
    np.testing.assert_allclose(pcs, expected, atol=1e-8)
    matrix[::2] *= -1
    np.testing.assert_allclose(principal_components(matrix[::-1], 3), pcs, atol=1e-8)


def test_no_pc_beyond_the_rank():
    assert principal_components(np.tile(factors(2, 30), (10, 1)), 8).shape == (30, 2)


@pytest.mark.parametrize("planted", [0, 1, 4])
@pytest.mark.parametrize(
    ("genes", "donors", "most_samples", "donor_sd"),
    [(1000, 150, 1, 0), (1000, 40, 20, 0), (1000, 40, 20, 0.7), (200, 40, 30, 0.7)],
)
def test_the_pcs_above_noise_are_the_planted_ones(planted, genes, donors, most_samples, donor_sd):
    """Among samples of unequal noise, and donors of unequal size whose samples are alike."""
    for seed in range(5):
        rng = np.random.default_rng(seed)
        donor = np.repeat(np.arange(donors), rng.integers(1, most_samples + 1, donors))
        values = rng.normal(size=(genes, len(donor))) * rng.lognormal(0, 0.25, len(donor))
        values += rng.normal(0, donor_sd, (genes, donors))[:, donor]
        values += rng.normal(0, 0.4, (genes, planted)) @ rng.normal(size=(planted, len(donor)))
        centred = stats.zscore(values, axis=1)
        pcs = principal_components(centred, 10)
        found = above_noise(centred, pcs, donor)
        assert planted <= found <= planted + 1
        # A sample that is far noisier than the rest can pass for a factor, and costs only itself.
        assert ((pcs[:, planted:found] ** 2).max(axis=0) > len(donor) / 2).all()


def test_outlier_scores_are_z_scores_of_scipys_mahalanobis_distance():
    matrix = factors(100, 50)
    scores = matrix.T @ np.linalg.svd(matrix)[0][:, :5]
    distances = cdist(scores, np.zeros((1, 5)), "mahalanobis", VI=np.linalg.inv(np.cov(scores.T)))
    found = outlier_scores(principal_components(matrix, 5))
    np.testing.assert_allclose(found, stats.zscore(distances[:, 0]), atol=1e-8)


def test_genotype_pc_1_follows_ancestry_and_not_a_region_of_long_ld():
    rng = np.random.default_rng(2)
    ancestry = np.arange(200) % 2
    frequencies = rng.uniform(0.3, 0.7, (1200, 1)) + rng.normal(0, 0.06, (1200, 2))
    dosages = rng.binomial(2, frequencies[:, ancestry]).astype(float)
    dosages[450:600] = dosages[450]
    positions = np.arange(1200) * 5000

    def following(matrix):
        return abs(np.corrcoef(principal_components(matrix, 1)[:, 0], ancestry)[0, 1])

    assert following(stats.zscore(dosages, axis=1)) < 0.5
    pruned = prune(dosages, positions)
    assert following(pruned) > 0.9
    assert len(pruned) == 1200 - 149
    assert np.triu(np.corrcoef(pruned) ** 2, 1).max() <= PRUNE_R2


def test_thinning_bounds_the_variants_and_skips_rare_ones():
    frequencies = [np.tile([0.01, 0.5, 0.99], 100_000), np.full(50_000, 0.05)]
    first, second = thin(frequencies, donors=100)
    assert MOST_VARIANTS / 2 < len(first) + len(second) <= MOST_VARIANTS + 2
    assert set(frequencies[0][first]) == {0.5}
    assert len(first) == pytest.approx(2 * len(second), abs=2)
