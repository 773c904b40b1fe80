import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from surgepic.cohort.finish import finish_cohort
from surgepic.cohort.from_table import cohort_from_table
from surgepic.cohort.gene_status import CONSTANT, UNLISTED, place_genes
from surgepic.cohort.normalise import normalise_table, quantile_normalise
from surgepic.errors import InputError
from surgepic.ledger import Ledger
from surgepic.matrices import standardise


def study(seed, genes=60, samples=80):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(genes, 3)) @ rng.normal(size=(3, samples)) / 2
    values += rng.normal(size=(genes, samples)) + rng.normal(size=(genes, 1))
    return pd.DataFrame(values, [f"g{i}" for i in range(genes)], [f"s{i}" for i in range(samples)])


def tables(values):
    samples = pd.DataFrame({"sample_id": values.columns, "donor_id": values.columns.str[-1]})
    return samples, pd.DataFrame({"gene_id": values.index, "status": ""})


def prepare(values, normalise=True):
    settings = {"outlier_z": 4, "expression_pcs": 5, "n_pcs": 6, "where": "x.tsv"}
    return cohort_from_table(
        values.to_numpy(),
        values.columns,
        *tables(values),
        normalise=normalise,
        ledger=Ledger(),
        **settings,
    )


def test_quantile_normalisation_of_a_worked_example():
    values = np.array([[5.0, 4, 3], [2, 1, 4], [3, 4, 6], [4, 2, 8]])
    values = quantile_normalise(values)[:]
    # The means of the sorted columns are 2, 3, 14/3 and 17/3; the two 4s share the last two.
    expected = np.array([[34, 31, 12], [12, 12, 18], [18, 31, 28], [28, 18, 34]]) / 6
    np.testing.assert_allclose(values, expected)


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_standardising_on_any_scale(scale):
    values = study(1).to_numpy()
    scaled = np.vstack([values + 7, np.full(80, 0.1)]) * scale
    assert list(standardise(scaled)) == [True] * 60 + [False]
    np.testing.assert_allclose(scaled[:-1], stats.zscore(values, axis=1), atol=1e-12)


def test_raw_counts_follow_the_true_log_expression_and_not_depth():
    rng = np.random.default_rng(1)
    truth = rng.normal(size=(500, 100))
    depth = rng.normal(0, 1, 100)
    counts = rng.poisson(np.exp(truth + rng.normal(5, 1, (500, 1)) + depth)).astype(float)
    counts[0] = np.arange(100) < 5
    table = normalise_table(counts, quantiles=True)
    assert list(np.flatnonzero(~table.usable)) == [0]
    assert np.median(stats.pearsonr(table.expression, truth[1:], axis=1).statistic) > 0.97
    assert np.abs(stats.pearsonr(table.expression, depth[None], axis=1).statistic).mean() < 0.1


@given(seed=st.integers(0, 10**6), normalise=st.booleans())
def test_order_and_a_constant_gene_change_nothing(seed, normalise):
    values = study(seed).round(1)
    values.iloc[3, 4] = np.nan
    expected = prepare(values, normalise)
    values.loc["flat"] = 100.0
    cohort = prepare(values.sample(frac=1, random_state=seed).iloc[:, ::-1], normalise)
    np.testing.assert_array_equal(cohort.expression, expected.expression)
    pd.testing.assert_frame_equal(cohort.samples, expected.samples)
    pd.testing.assert_frame_equal(cohort.expression_pcs, expected.expression_pcs)
    assert list(cohort.genes.loc[0, ["gene_id", "row", "status"]]) == ["flat", -1, CONSTANT]


def test_without_normalising_each_gene_is_its_z_score_and_gaps_are_its_mean():
    values = study(2)
    values.iloc[0, :3], values.iloc[1, :30], values["s9"] = np.nan, np.nan, np.nan
    cohort = prepare(values, normalise=False)
    assert list(cohort.left_out["id"]) == ["s9"]
    genes = cohort.genes.set_index("gene_id")
    assert genes["status"]["g1"].startswith("missing")
    filled = (
        values.drop("g1")
        .loc[:, cohort.samples["sample_id"]]
        .apply(lambda g: g.fillna(g.mean()), axis=1)
    )
    rows = genes["row"][filled.index]
    np.testing.assert_allclose(cohort.expression[rows], stats.zscore(filled, axis=1), atol=1e-12)
    np.testing.assert_allclose(genes["mean_expression"][filled.index], filled.mean(axis=1))


def test_a_planted_outlier_goes_only_when_normalising():
    values = study(3)
    values["s7"] = -3 * values.mean(axis=1)
    assert list(prepare(values).left_out["id"]) == ["s7"]
    assert len(prepare(values, normalise=False).samples) == 80
    assert len(prepare(study(3)).samples) == 80


def test_a_gene_that_varies_only_in_an_outlier_is_not_tested():
    values = study(4).astype(np.float32)
    values["s7"] += 30
    values.loc["g0"] = (values.columns == "s7").astype(np.float32)
    settings = {"outlier_z": 4, "outlier_pcs": 5, "n_pcs": 5, "ledger": Ledger()}
    cohort = finish_cohort(values.to_numpy(), values.index, *tables(values), **settings)
    assert (cohort.expression.shape, cohort.expression.dtype) == ((59, 79), np.float32)
    assert cohort.genes["status"][0] == CONSTANT
    np.testing.assert_allclose(cohort.expression.std(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(("scale", "rows"), [(1, 1), (0, 0)])
def test_one_gene_or_none_that_varies(scale, rows):
    cohort = prepare(study(5, genes=1) * scale)
    assert cohort.expression.shape == (rows, 80)
    assert cohort.expression_pcs.shape == (80, rows)


ANNOTATION = pd.DataFrame(
    {"gene_id": ["ENSG1", "ENSG2", "ENSG3"], "symbol": ["A", "B", "B"], "chrom": ["1", "2", "1"]}
).assign(start=5, end=9, strand="-", tss=9)


def test_every_gene_gets_a_place_or_a_reason():
    ledger = Ledger()
    genes = place_genes(["ENSG2.1", "A", "B", "Z"], ANNOTATION, ["1"], ledger, "x.tsv")
    assert list(genes.loc[1]) == ["A", "A", "1", 5, 9, "-", 9, ""]
    assert genes["status"][0] == UNLISTED
    assert "several" in genes["status"][2]
    assert "not in" in genes["status"][3]
    assert ledger.table()["after"].iloc[-1] == 1


@pytest.mark.parametrize(
    ("ids", "chrom", "message"),
    [
        (["YAL1"], "1", "look like YAL1.*like ENSG1"),
        (["A"], "2", "others are on 1"),
        (["A"], "7", "`chromosomes`"),
    ],
)
def test_genes_that_do_not_match_stop_the_run(ids, chrom, message):
    with pytest.raises(InputError, match=message):
        place_genes(ids, ANNOTATION, [chrom], Ledger(), "x.tsv")


def test_a_sample_that_lacks_most_genes_goes_only_when_normalising():
    values = study(3)
    values.iloc[5:, 7] = np.nan
    assert "s7" in set(prepare(values).left_out["id"])
    assert len(prepare(values, normalise=False).samples) == 80
