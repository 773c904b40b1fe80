from errno import ENOSPC
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from surgepic.cells import size_factors
from surgepic.cells.annotations import summarise
from surgepic.cells.filters import SHALLOW, SMALL_DONOR
from surgepic.cells.normalise import NOT_VARIABLE, TOO_RARE
from surgepic.cohort.finish import UNSEEN
from surgepic.errors import InputError
from surgepic.ledger import REPEATED
from surgepic.plan.methods import METHODS
from tests.support.cells import (
    STORAGES,
    run_pseudocells,
    saved,
    shuffled,
    small_cells,
    without_soup,
    write_10x_folder,
)

SETTINGS = {"min_cells_per_donor": 10, "resolution": 2, "batch": "pool", "expression_pcs": 3}


@pytest.fixture
def data():
    return small_cells()


@pytest.fixture
def run(tmp_path):
    def run(data, **settings):
        return run_pseudocells([saved(data, tmp_path / "a.h5ad")], tmp_path, **SETTINGS | settings)

    return run


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.cells, other.cells, check_exact=True)
    np.testing.assert_array_equal(one.cohort.expression, other.cohort.expression)
    np.testing.assert_array_equal(one.cohort.counts, other.cohort.counts)
    pd.testing.assert_frame_equal(one.cohort.sizes, other.cohort.sizes, check_exact=True)


def test_pseudocells_are_of_one_donor_and_follow_the_planted_types(data, run):
    found = run(data)
    cells = found.cells.join(data.obs, on="cell_id").groupby("sample_id")
    samples = found.cohort.samples.set_index("sample_id")
    assert (cells["donor"].nunique() == 1).all()
    assert cells["cell_type"].value_counts().groupby("sample_id").max().sum() > 0.98 * data.n_obs
    assert samples["donor_id"].to_dict() == cells["donor"].first().to_dict()
    assert samples["n_cells"].equals(cells.size())
    assert samples["n_cells"].mean() > 3


def test_order_storage_and_blocks_leave_no_trace(data, run, tmp_path, monkeypatch):
    monkeypatch.setattr(size_factors, "LARGEST_RING", 130)
    monkeypatch.setattr("surgepic.io.counts.open.PIECE_VALUES", 4000)
    expected = run(data, donor_blocks=1)
    assert_same(run(shuffled(data), donor_blocks=9), expected)
    for storage in STORAGES:
        assert_same(run(shuffled(data, storage)), expected)

    parts = [write_10x_folder(shuffled(data)[k::2], tmp_path / f"lane{k}") for k in (1, 0)]
    data.obs.to_csv(tmp_path / "cells.csv")
    from_10x = run_pseudocells(parts, tmp_path, samples=tmp_path / "cells.csv", **SETTINGS)
    assert_same(from_10x, expected)


@pytest.mark.parametrize("storage", ["csr", "csc"])
def test_fractional_counts_are_used_unrounded(data, run, storage, monkeypatch):
    monkeypatch.setattr("surgepic.io.counts.open.PIECE_VALUES", 4000)
    monkeypatch.setattr(size_factors, "POOL_SIZES", [])  # which leaves library sizes
    data.X = counts = without_soup(data.X.toarray())
    found = run(shuffled(data, storage)).normalisation
    factors = counts.sum(axis=1) / counts.sum(axis=1).mean()
    np.testing.assert_allclose(found.size_factors, factors, rtol=1e-6)
    means = np.log2(1 + counts / factors[:, None]).mean(axis=0)
    np.testing.assert_allclose(found.mean_expression, means, rtol=1e-6)


@pytest.mark.filterwarnings("ignore:.*names are not unique")
def test_a_repeated_gene_keeps_its_reason(data, run):
    data.var_names = ["G001", *data.var_names[1:]]
    found = run(data)
    assert found.removed["genes", REPEATED] == 1
    assert_same(found, run(data[:, 2:]))


def test_a_full_disk_is_not_blamed_on_the_input(data, run, monkeypatch):
    full = Mock(side_effect=OSError(ENOSPC, "No space left on device"))
    monkeypatch.setattr("surgepic.work.cell_store.pickle.dump", full)
    with pytest.raises(OSError, match=r"cannot be written to .*donors: No space left"):
        run(data)


def test_keep_equals_giving_only_those_cells(data, run):
    subset = data[data.obs["cell_type"] == "T"]
    assert_same(run(data, keep={"cell_type": ["T"]}), run(subset))


def test_a_column_can_group_the_cells_and_odd_labels_survive(data, run):
    labels = ["T/NK", "t/nk", "célula B", "<b>x</b>", None]
    data.obs["fine state"] = np.resize(np.array(labels), data.n_obs)
    found = run(data, pseudocell="fine state")
    assert set(found.cohort.samples["fine state"]) == set(labels[:-1])
    assert found.cohort.samples["sample_id"].is_unique
    assert (found.cohort.samples["n_cells"] == 12).all()
    assert found.removed["cells", "no pseudocell given"] == 72


def test_combat_removes_a_planted_batch_effect(data, run):
    def batch_share(**settings):
        found = run(data, pseudocell="cell_type", model="gaussian", **settings)
        by_pool = found.cohort.samples["pool"] == "p0"
        return np.mean(np.corrcoef(found.cohort.expression, by_pool)[-1, :-1] ** 2)

    assert batch_share(batch=None) > 0.15
    assert batch_share() < 0.01


@pytest.mark.parametrize("batch", ["pool", None])
def test_counts_and_sizes_are_the_uncorrected_sums_of_the_cells(data, run, batch):
    data.obs.loc[data.obs_names[:20], "pool"] = "p1"
    found = run(shuffled(data), batch=batch, variable_genes=50, outlier_z=1.5)
    assert found.removed["cells", "in an outlying pseudocell"] > 0
    cells, ids = found.cells.join(data.obs, on="cell_id"), found.cohort.samples["sample_id"]
    sums = data.to_df().groupby(cells.set_index("cell_id")["sample_id"]).sum().loc[ids]
    rows = found.cohort.genes.set_index("gene_id")["row"][sums.columns]
    np.testing.assert_array_equal(found.cohort.counts[rows].T, sums)

    pools = cells.pivot_table("size_factor", "sample_id", "pool", "sum", fill_value=0).loc[ids]
    shares = pools.div(pools.sum(axis=1), axis=0)
    assert shares["p1"].between(0.1, 0.9).any()
    expected = np.column_stack([pools.sum(axis=1), shares])
    np.testing.assert_allclose(found.cohort.sizes.pop("total"), sums.sum(axis=1))
    np.testing.assert_allclose(found.cohort.sizes, expected[:, : 3 if batch else 1], atol=1e-4)


@pytest.mark.parametrize(
    ("least", "dropped"),
    [("auto", 10), (15, 5), (METHODS["published"].min_cell_counts, 0)],
)
def test_shallow_barcodes_are_left_out_and_counted(data, run, least, dropped):
    data.X = data.X.toarray()
    data.X[data.obs["cell_type"] == "B"] *= 3
    data.X[:10] = np.arange(data.n_vars) < np.repeat([10, 20], 5)[:, None]
    found = run(data, outlier_z=100, min_cell_counts=least)
    assert found.removed["cells", SHALLOW] == dropped
    assert found.cells["cell_id"].tolist() == data.obs_names[dropped:].tolist()


def test_depth_and_mitochondrial_share_are_means_over_the_cells(data, run):
    assert run(data).cohort.samples["mitochondrial_share"].isna().all()
    data.var_names = ["MT-CO1", "mt-Nd1", "MTOR", *data.var_names[3:]]
    counts = pd.DataFrame(data.X.toarray(), data.obs_names, data.var_names)
    totals = counts.sum(axis=1)
    share = (counts["MT-CO1"] + counts["mt-Nd1"]) / totals
    found = run(data)
    by_cell = pd.DataFrame({"depth": totals, "mitochondrial_share": share})
    expected = by_cell.groupby(found.cells.set_index("cell_id")["sample_id"]).mean()
    samples = found.cohort.samples.set_index("sample_id")
    np.testing.assert_allclose(samples[expected.columns], expected.loc[samples.index], rtol=1e-5)

    data.obs["depth"] = 7.0
    own = run(data).cohort.samples
    assert (own["depth"] == 7).all()
    np.testing.assert_array_equal(own["counted_depth"], samples["depth"])


def test_cells_that_cannot_be_used_are_counted(data, run):
    data.obs.loc["cell00000", "pool"] = "alone"
    data.obs.loc["cell00001", "pool"] = None
    data.obs.loc["cell00002", "donor"] = None
    data.obs.loc[["cell00003", "cell00004"], "donor"] = "tiny"
    data.X[5] *= 0
    found = run(data, outlier_z=100)
    assert found.cells["cell_id"].tolist() == data.obs_names[6:].tolist()
    for reason in ("the only cell of its batch", "no batch given", "no donor given", "no counts"):
        assert found.removed["cells", reason] == 1
    assert found.left_out.to_numpy().tolist() == [["donor", "tiny", SMALL_DONOR]]
    assert np.isfinite(found.cohort.expression).all()


@pytest.mark.parametrize("cells", [1, 2, 3])
def test_a_donor_of_very_few_cells_can_be_kept(data, run, cells):
    data.obs.loc[data.obs_names[:cells], "donor"] = "tiny"
    samples = run(data, min_cells_per_donor=1, outlier_z=100).cohort.samples
    assert samples["n_cells"][samples["donor_id"] == "tiny"].sum() == cells


def test_a_batch_of_two_identical_cells_stays_finite(data, run):
    data.X = data.X.toarray()
    data.X[60] = data.X[0]
    data.obs.loc[["cell00000", "cell00060"], "pool"] = "twins"
    assert np.isfinite(run(data).cohort.expression).all()


@pytest.mark.parametrize(
    ("model", "statuses"),
    [
        ("gaussian", {"": 100, NOT_VARIABLE: 48, TOO_RARE: 2}),
        ("auto", {"": 147, UNSEEN: 1, TOO_RARE: 2}),
    ],
)
def test_every_gene_is_kept_or_has_a_reason(data, run, model, statuses):
    data.X = data.X.toarray()
    data.X[:, :2] = 0
    data.X[0, 1] = 1
    data.X[:, 2] = data.obs["donor"] == "d0"
    genes = run(data, variable_genes=100, model=model).cohort.genes
    assert genes["status"].value_counts().to_dict() == statuses
    assert ((genes["row"] >= 0) == (genes["status"] == "")).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"batch": "donor"}, "hold a single donor"),
        ({"min_cells_per_donor": 2500}, "no donor has 2500 cells; the most is 60"),
        ({"variable_genes": 1}, "1 of 150 genes are left"),
        ({"batch": "lane"}, "no column 'lane'"),
    ],
)
def test_hopeless_settings_are_explained(data, run, settings, message):
    with pytest.raises(InputError, match=message):
        run(data, **settings)


def test_annotations_carry_over():
    annotations = pd.DataFrame(
        {
            "type": pd.Categorical(["B", "T", "T", None, "T", "B", None]),
            "score": [1, 2, 6, np.nan, 0.1, 0.1, np.nan],
        }
    )
    summary = summarise(annotations, np.array([0, 0, 0, 0, 1, 1, 2]))
    assert summary.iloc[:2].to_dict("list") == {
        "type": ["T", "B"],
        "score": [3, 0.1],
        "n_cells": [4, 2],
        "type_purity": [2 / 3, 1 / 2],
    }
    assert summary.iloc[2].drop("n_cells").isna().all()


def test_cells_with_nothing_but_a_donor_id(data, run):
    data.obs = data.obs[["donor"]].rename(columns={"donor": "donor_id"})
    samples = run(data, donor="donor_id", batch=None).cohort.samples
    assert list(samples.columns) == [
        "sample_id",
        "donor_id",
        "depth",
        "mitochondrial_share",
        "n_cells",
    ]
    assert samples["donor_id"].nunique() == 6
