"""Pseudocells against scran and scanpy, on real PBMCs."""

import importlib
import os
import subprocess

import numba
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from anndata import read_h5ad
from scipy import sparse

from surgepic.cells import size_factors
from surgepic.cells.filters import too_shallow
from surgepic.cells.neighbours import neighbour_graph
from tests.support.cells import dense, run_pseudocells, saved
from tests.support.cells_scanpy import cluster_donors, scale_cells
from tests.support.needs import rscript, shared

SCRAN = """
read <- function(name, type) readBin(name, type, file.size(name))
counts <- Matrix::sparseMatrix(
    i = read("indices", "integer") + 1, p = read("indptr", "integer"), x = read("data", "double"))
writeBin(scran::calculateSumFactors(counts, max.cluster.size = %d), "factors")
"""


@pytest.fixture(scope="module")
def kang():
    data = read_h5ad(shared("data/cells/kang2018_8donors.h5ad"))
    # The study ran as one batch, so pairs of donors stand in for pools.
    data.obs["pool"] = (data.obs["donor"].cat.codes // 2).astype(str)
    return data[:, data.var_names.sort_values()].copy()


@pytest.fixture
def interpreted_umap(monkeypatch):
    """Compiling UMAP, which scanpy's graph needs, takes far longer than interpreting it here."""
    with monkeypatch.context() as patch:
        patch.setattr(numba.config, "DISABLE_JIT", True)
        importlib.import_module("umap.umap_")


def run(data, folder, **settings):
    return run_pseudocells([saved(data, folder / "cells.h5ad")], folder, outlier_z=1e9, **settings)


def test_size_factors_equal_scrans(kang, tmp_path, monkeypatch):
    # Scran needs three minutes for all cells with its default rings.
    if not os.environ.get("SURGEPIC_ALL_CELLS"):
        kang = kang[:900].copy()
        monkeypatch.setattr(size_factors, "LARGEST_RING", 300)
    for name, kind in (("indices", np.int32), ("indptr", np.int32), ("data", float)):
        getattr(kang.X, name).astype(kind).tofile(tmp_path / name)
    command = [rscript("scran"), "-e", SCRAN % size_factors.LARGEST_RING]
    subprocess.run(command, cwd=tmp_path, check=True)
    theirs = np.fromfile(tmp_path / "factors")

    ours = run(kang, tmp_path, pseudocell="cell_type").normalisation.size_factors
    print("r =", r := np.corrcoef(ours, theirs)[0, 1])
    assert r > 0.999
    assert np.corrcoef(kang.X.sum(axis=1).A1, theirs)[0, 1] < 0.95, "library sizes would not pass"


def test_variable_genes_combat_scaling_and_means_equal_scanpys(kang, tmp_path):
    settings = {"batch": "pool", "variable_genes": 500, "pseudocell": "cell_type"}
    ours = run(kang, tmp_path, model="gaussian", **settings)
    factors = ours.normalisation.size_factors
    theirs = scale_cells(kang, size_factors=factors, batch="pool", variable_genes=500)
    assert kang.var_names[ours.normalisation.gene_status == ""].equals(theirs.var_names)
    scaled = ours.normalisation.scaled(sparse.csr_array(kang.X), np.arange(kang.n_obs))
    print("largest difference:", difference := np.abs(dense(scaled) - theirs.X).max())
    assert difference < 1e-4
    assert theirs.X.max() == 10

    means = theirs.to_df().groupby(ours.cells["sample_id"].to_numpy()).mean()
    means = means.loc[ours.cohort.samples["sample_id"]]
    expected = (means - means.mean()) / means.std(ddof=0)
    np.testing.assert_allclose(ours.cohort.expression.T, expected, atol=1e-4)

    # The count model takes its PCs from the same values, and tests the raw sums.
    counted = run(kang, tmp_path, **settings).cohort
    pd.testing.assert_frame_equal(counted.expression_pcs, ours.cohort.expression_pcs)
    sums = kang.to_df().groupby(ours.cells["sample_id"].to_numpy()).sum()
    tested = counted.genes.query("row >= 0")["gene_id"]
    assert len(tested) > 1000
    np.testing.assert_array_equal(counted.counts.T, sums.loc[counted.samples["sample_id"], tested])


@pytest.mark.parametrize("path", ["cells/kang2018_8donors.h5ad", "onek1k/cells_40donors.h5ad"])
def test_empty_droplets_go_and_real_shallow_types_stay(path):
    data, rng = read_h5ad(shared(f"data/{path}")), np.random.default_rng(1)
    totals = np.asarray(data.X.sum(axis=1), float).ravel()
    empty = rng.random(len(totals)) < 0.05
    totals[empty] = np.median(totals) * rng.lognormal(np.log(0.07), 0.4, empty.sum())
    dropped = pd.Series(too_shallow(totals, data.obs["donor"], "auto"))
    by_type = dropped[~empty].groupby(data.obs["cell_type"].to_numpy(str)[~empty]).mean()
    print(f"empty {dropped[empty].mean():.3f}, cells {dropped[~empty].mean():.4f}", by_type)
    assert dropped[empty].mean() > 0.95
    assert dropped[~empty].mean() < 0.005
    assert by_type.max() < 0.1


def test_neighbour_graph_equals_scanpys(kang, interpreted_umap):
    data = scale_cells(kang[:400])
    sc.pp.pca(data)
    sc.pp.neighbors(data)
    ours = neighbour_graph(data.obsm["X_pca"], 15, None).toarray()
    np.testing.assert_allclose(ours + ours.T, data.obsp["connectivities"].toarray(), atol=1e-3)


def test_pseudocells_keep_donors_apart_and_are_as_pure_as_scanpys(kang, tmp_path, interpreted_umap):
    cells = run(kang, tmp_path, resolution=10, clustering_pcs=50).cells
    ours = cells.set_index("cell_id")["sample_id"][kang.obs_names]
    theirs = cluster_donors(scale_cells(kang, size_factors=cells["size_factor"].to_numpy()))

    def purity(pseudocells):
        return 100 * pd.crosstab(pseudocells, kang.obs["cell_type"]).max(axis=1).sum() / kang.n_obs

    print(f"purity {purity(ours):.1f} in {ours.nunique()} pseudocells")
    print(f"scanpy {purity(theirs):.1f} in {theirs.nunique()}")
    assert (kang.obs["donor"].groupby(ours).nunique() == 1).all()
    assert abs(purity(ours) - purity(theirs)) < 2
    assert ours.nunique() == pytest.approx(theirs.nunique(), rel=0.1)
