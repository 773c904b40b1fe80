import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from surgepic.epic.pruning import CROWDED, LOWEST_R2, prune_gene
from surgepic.genome.variants import minor_frequency
from tests.support.epic_simulated import simulate_block


def prune(dosages, r2=0.8, most=10**6):
    return prune_gene(dosages, minor_frequency(dosages.mean(axis=1) / 2), r2=r2, most=most)


def largest_r2(dosages):
    return np.triu(np.atleast_2d(np.corrcoef(dosages)) ** 2, 1).max()


@given(st.integers(0, 1000), st.sampled_from([12, 56, 300]), st.sampled_from([0.2, 0.5, 0.8]))
def test_the_counted_allele_and_the_order_of_people_do_not_matter(seed, people, r2):
    rng = np.random.default_rng(seed)
    dosages = simulate_block(rng, people)
    kept = prune(dosages, r2)
    swapped = np.where(rng.random((len(dosages), 1)) < 0.5, 2 - dosages, dosages)
    assert prune(rng.permutation(swapped, axis=1), r2).tolist() == kept.tolist()
    assert largest_r2(dosages[kept]) <= r2 + 1e-8


def test_imputed_dosages_are_pruned_too():
    rng = np.random.default_rng(1)
    calls = simulate_block(rng, 400)
    dosages = (calls + rng.normal(0, 0.03, calls.shape)).clip(0, 2)
    assert largest_r2(dosages) > 0.9
    assert 0.7 < largest_r2(dosages[prune(dosages)]) <= 0.8 + 1e-6


def test_the_second_round_lowers_r2_only_as_far_as_needed():
    dosages = simulate_block(np.random.default_rng(1), 400)
    steps = [prune(dosages)]
    for r2 in (0.7, 0.6, 0.5, 0.4):
        steps.append(steps[-1][prune(dosages[steps[-1]], r2)])
    assert len(steps[-1]) < len(steps[-2])
    assert prune(dosages, most=len(steps[-1])).tolist() == steps[-1].tolist()
    assert largest_r2(dosages[prune(dosages, most=1)]) <= LOWEST_R2 + 1e-8


def test_a_crowded_gene_goes_straight_to_the_lowest_r2():
    dosages = np.random.default_rng(1).binomial(2, 0.3, (CROWDED + 1, 100))
    assert len(prune(dosages)) == CROWDED + 1
    assert prune(dosages, most=CROWDED).tolist() == prune(dosages, LOWEST_R2).tolist()
