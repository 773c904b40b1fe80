import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from surgepic.surge.folds import LD_REACH, split_genome

GENE = st.tuples(st.sampled_from(["1", "2", "10", "X"]), st.integers(1, 5_000_000), st.booleans())


@given(st.lists(GENE, min_size=1, max_size=40), st.integers(2, 5))
def test_no_gene_is_tested_against_contexts_that_saw_it_or_a_neighbour(genes, count):
    chromosomes, starts, trains = map(np.array, zip(*genes, strict=True))
    training = np.flatnonzero(trains)
    of_genes, folds = split_genome(chromosomes, starts, training, count=count, window=1000)
    assert len(folds.left_out) <= count
    assert folds.of_pairs.tolist() == of_genes[training].tolist()
    for chromosome, start, fold in zip(chromosomes, starts, of_genes, strict=True):
        near = (chromosomes == chromosome) & (abs(starts - start) <= 2000 + LD_REACH)
        assert folds.left_out[fold, near[training]].all()


def test_the_gap_is_both_genes_windows_and_the_reach_of_ld():
    gap = 2 * 100_000 + LD_REACH
    starts = np.array([-1, 0, gap, gap + 1]) + 10**6
    _, folds = split_genome(np.full(4, "1"), starts, np.arange(4), count=2, window=100_000)
    assert folds.of_pairs.tolist() == [0, 0, 1, 1]
    assert folds.left_out.tolist() == [[True, True, True, False], [False, True, True, True]]


def test_enough_chromosomes_are_kept_whole_and_balanced():
    chromosomes = np.repeat(list("abcdef"), [30, 20, 20, 10, 5, 5])
    of_genes, folds = split_genome(chromosomes, np.arange(90), np.arange(90), count=3, window=10)
    assert len(set(zip(chromosomes, of_genes, strict=True))) == 6
    assert folds.left_out.sum(axis=1).tolist() == [30, 30, 30]


def test_one_chromosome_is_cut_into_separated_blocks():
    starts = np.arange(100) * 200_000
    of_genes, folds = split_genome(np.full(100, "1"), starts, np.arange(100), count=4, window=0)
    assert of_genes.tolist() == (np.arange(100) // 25).tolist()
    assert folds.left_out.sum(axis=1).tolist() == [26, 27, 27, 26]
