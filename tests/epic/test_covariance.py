import numpy as np
import pytest
from numpy.testing import assert_allclose

from surgepic.epic.covariance import Genotypes
from surgepic.epic.snp_mean import mean_test


def dosages_of(rng, count, people, soft):
    """Hard calls, of which a share of variants have one value that is not 0, 1 or 2."""
    dosages = rng.binomial(2, rng.uniform(0.1, 0.9, (count, 1)), (count, people)).astype(float)
    dosages[:, :2] = 0, 2
    for row in np.flatnonzero(rng.random(count) < soft):
        dosages[row, rng.integers(2, people)] = rng.choice([0.4, 1 + 1e-9, 3, -1])
    return dosages


@pytest.mark.parametrize("people", [3, 63, 64, 65, 500])
@pytest.mark.parametrize("shares", [(0, 0), (0.3, 0), (0.3, 0.5), (0, 1), (1, 1)])
def test_products_are_numpys_for_any_mix_of_calls_and_dosages(people, shares):
    rng = np.random.default_rng(1)
    one, other = dosages_of(rng, 37, people, shares[0]), dosages_of(rng, 9, people, shares[1])
    ours, theirs, r = Genotypes(one), Genotypes(other), np.corrcoef(one, other)[:37, 37:]
    assert_allclose(ours.covariances(theirs), np.cov(one, other, ddof=0)[:37, 37:], atol=1e-13)
    assert_allclose(ours.correlations(theirs), r, atol=1e-13)
    assert ours.total_r2(theirs) == pytest.approx(np.square(r).sum(), rel=1e-12)


def test_a_constant_variant_is_in_ld_with_nothing():
    genotypes = Genotypes(np.array([[1, 1, 1, 1], [0.5] * 4, [0, 1, 2, 0]]))
    assert_allclose(genotypes.correlations(genotypes), np.diag([0, 0, 1]), atol=1e-15)


@pytest.mark.parametrize("people", [20, 100])
@pytest.mark.parametrize("soft", [0, 0.5, 1])
def test_repeated_variants_keep_their_weight_in_the_mean(people, soft):
    rng = np.random.default_rng(2)
    dosages = dosages_of(rng, 40, people, soft)[rng.integers(40, size=90)]
    dosages[:2] = np.where(np.arange(people) < 5, [[0.3], [0.6]], dosages[2])  # alike in bits
    expected = np.linalg.eigvalsh(np.corrcoef(dosages)) / 90
    assert_allclose(mean_test(np.arange(90), dosages).weights, expected[expected > 1e-10])
