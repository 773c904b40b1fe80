import numpy as np
import pandas as pd
import pytest

from surgepic.cohort.kinship import Kinship, pairs_to_part, related_pairs, to_leave_out


def people(rng, count, frequencies):
    """Haplotypes: 2 x variants x people."""
    return (rng.random((2, len(frequencies), count)) < frequencies[:, None]).astype(np.int8)


def child(rng, haplotypes, *parents):
    variants = np.arange(haplotypes.shape[1])
    return np.array([haplotypes[rng.integers(2, size=len(variants)), variants, p] for p in parents])


def pairs_of(calls):
    pairs = related_pairs(calls.astype(np.int8), np.arange(calls.shape[1]))
    return {(row.donor, row.other): row.kinship for row in pairs.itertuples()}


def test_a_pair_s_kinship_is_king_s_over_the_variants_that_both_have():
    rng = np.random.default_rng(1)
    calls = people(rng, 9, rng.uniform(0.2, 0.8, 400)).sum(axis=0).astype(np.int8)
    calls[:200][rng.random((200, 9)) < np.linspace(0.5, 0, 9)] = -1
    donors = np.array([6, 0, 3])
    for row, donor in zip(Kinship(calls).of(donors), donors, strict=True):
        for other, kinship in enumerate(row):
            pair = calls[:, [donor, other]].astype(int)
            pair = pair[(pair >= 0).all(axis=1)]
            expected = 0.5 - (np.diff(pair) ** 2).sum() / (4 * (pair == 1).sum(axis=0).min())
            assert kinship == pytest.approx(expected)


def test_relatives_are_found_in_two_ancestries_despite_missing_calls():
    rng = np.random.default_rng(1)
    common = rng.uniform(0.2, 0.8, 8000)
    groups = [people(rng, 50, rng.beta(5 * common, 5 * (1 - common))) for _ in range(2)]
    haplotypes = np.concatenate(groups, axis=2)
    haplotypes[..., 1] = haplotypes[..., 0]
    for place, parents in {60: (50, 51), 61: (50, 52)}.items():
        haplotypes[..., place] = child(rng, haplotypes, *parents)
    calls = haplotypes.sum(axis=0)
    calls[rng.random(calls.shape) < np.linspace(0.5, 0, 100)] = -1
    expected = dict.fromkeys([(50, 60), (51, 60), (50, 61), (52, 61)], 0.25)
    assert pairs_of(calls) == pytest.approx(expected | {(0, 1): 0.5, (60, 61): 0.125}, abs=0.025)


@pytest.mark.parametrize("inbred", [False, True])
def test_a_cross_has_no_relatives_but_its_duplicates(inbred):
    rng = np.random.default_rng(1)
    gametes = np.repeat(rng.integers(2, size=(2, 150, 120)), 10, axis=1)
    calls = 2 * gametes[0] if inbred else gametes.sum(axis=0)
    calls[:, 7] = calls[:, 3]
    assert pairs_of(calls) == {(3, 7): 0.5}


def test_few_variants_make_no_relatives_by_chance():
    rng = np.random.default_rng(1)
    assert not pairs_of(np.repeat(people(rng, 300, np.full(120, 0.4)).sum(axis=0), 5, axis=0))


def test_the_fewest_and_the_least_worth_are_left_out():
    pairs = pd.DataFrame({"donor": [0, 1, 3], "other": [2, 2, 4]})
    assert np.flatnonzero(to_leave_out(pairs, np.array([0, 1, 9, 5, 4]))).tolist() == [2, 4]


@pytest.mark.parametrize(
    ("relatives", "donors", "parted"),
    [("auto", 10, [0, 1]), ("auto", 9, []), ("drop", 9, [0, 1, 2]), ("keep", 10, [])],
)
def test_auto_parts_first_degree_pairs_unless_most_have_a_relative(relatives, donors, parted):
    pairs = pd.DataFrame({"donor": [0, 1, 3], "other": [2, 2, 4], "excess": [0.5, 0.25, 0.125]})
    assert pairs_to_part(pairs, donors, relatives).index.tolist() == parted
