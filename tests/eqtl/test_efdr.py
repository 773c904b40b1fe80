import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from surgepic.eqtl.analyses import shape_like
from surgepic.eqtl.cis import GeneTests
from surgepic.eqtl.efdr import empirical_fdr
from surgepic.eqtl.quantiles import PValueCounts, quantile_table
from surgepic.ledger import TESTED


@given(st.integers(0, 1000), st.integers(1, 3), st.integers(0, 1))
def test_efdr_equals_its_definition_with_ties(seed, permutations, pseudocount):
    rng = np.random.default_rng(seed)
    real, null = (rng.random(30) ** 3).round(1), rng.random(30 * permutations).round(1)
    raw = {p: (pseudocount + sum(null <= p)) / (permutations * sum(real <= p)) for p in real}
    expected = [min(1, *(rate for cut, rate in raw.items() if cut >= p)) for p in real]
    found = empirical_fdr(
        [*real, np.nan], [np.nan, *null], permutations=permutations, pseudocount=pseudocount
    )
    assert_allclose(found, [*expected, np.nan])


@given(st.integers(0, 1000))
def test_with_null_draws_the_larger_of_the_two_rates_stands(seed):
    rng = np.random.default_rng(seed)
    real, null, drawn = rng.random(30) ** 4, rng.random(30) ** rng.uniform(1, 3), rng.random(600)
    raw = {p: max(sum(null <= p), (1 + sum(drawn <= p)) / 20) / sum(real <= p) for p in real}
    expected = [min(1, *(rate for cut, rate in raw.items() if cut >= p)) for p in real]
    found = empirical_fdr(real, null, permutations=1, pseudocount=1, drawn=drawn, draws=20)
    assert_allclose(found, expected)


def test_a_permuted_run_that_tested_few_genes_is_weak_evidence():
    real = np.full(100, 1e-9)
    assert_allclose(empirical_fdr(real, [0.5] * 10, permutations=1, pseudocount=1), 0.1)
    assert_allclose(empirical_fdr(real, [np.nan], permutations=1, pseudocount=0), 1)


def test_quantiles_from_shards_equal_the_sorted_values():
    log10_p = np.r_[np.log10(np.random.default_rng(0).random(5000)), -900]
    shards = []
    for number, part in enumerate(np.array_split(log10_p, 2)):
        counts = PValueCounts()
        counts.add(GeneTests("g", "c", TESTED, len(part), 1, part, {"log10_p": part}))
        shards.append(counts.table().assign(kind="surge", run=f"permutation_{number}"))
    table = quantile_table(pd.concat(shards))
    ranks = np.rint(10 ** -table["expected"] * (len(log10_p) + 1)).astype(int)
    assert set(table["run"]) == {"permuted"}
    assert_allclose(table["observed"], -np.sort(log10_p)[ranks - 1], rtol=0.002, atol=0.002)


def test_a_permuted_context_of_one_outlier_gets_the_real_shape_and_keeps_its_order():
    real, permuted = np.random.default_rng(1).normal(size=(2, 3, 50, 2))
    permuted[:, 7] = 1000
    shaped = shape_like(permuted, real)
    assert_allclose(np.sort(shaped, axis=1), np.sort(real, axis=1))
    assert np.array_equal(shaped.argsort(axis=1), permuted.argsort(axis=1))
