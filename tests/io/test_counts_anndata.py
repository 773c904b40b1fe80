"""AnnData as its old versions, zarr and R's converters write it."""

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import zarr
from scipy import sparse

from surgepic.errors import InputError
from surgepic.io.counts.open import open_counts
from tests.support.cells import STORAGES, saved, shuffled, small_cells, whole_matrix

R_NA = -(2**31)


@pytest.fixture
def data():
    # As many cells as genes, so that a transposed matrix would fit.
    return shuffled(small_cells(donors=3, cells_per_donor=10, genes=30))


def assert_reads_as(data, path, **options):
    counts = open_counts([path], **options)
    assert counts.cells["cell_id"].tolist() == data.obs_names.tolist()
    assert counts.cells["donor"].tolist() == data.obs["donor"].tolist()
    expected = data.to_df().sort_index(axis=1)
    assert counts.genes["gene_id"].tolist() == expected.columns.tolist()
    np.testing.assert_array_equal(whole_matrix(counts, 100), expected)


def write_sparse(file, place, matrix, **attributes):
    for name in ("data", "indices", "indptr"):
        file[f"{place}/{name}"] = getattr(matrix, name)
    file[place].attrs.update(attributes)


def write_factor(group, name, values):
    """As SeuratDisk: codes from 0, and levels that nothing refers to."""
    codes, levels = pd.factorize(values)
    group[name] = np.where(codes < 0, R_NA, codes).astype(np.int32)
    group[f"__categories/{name}"] = list(levels)


def write_seuratdisk(data, path):
    with h5py.File(path, "w") as file:
        write_sparse(file, "X", data.X, **{"encoding-type": [b"csr_matrix"]})
        file["obs/_index"], file["var/_index"] = list(data.obs_names), [*map(str, range(30))]
        file["obs"].attrs.update({"_index": ["_index"], "column-order": "donor"})
        write_factor(file["obs"], "donor", data.obs["donor"])
        write_factor(file["var"], "gene_ids", data.var_names)
    return path


def test_factors_are_read_by_their_levels(data, tmp_path):
    path = write_seuratdisk(data, tmp_path / "a.h5ad")
    assert_reads_as(data, path)
    with h5py.File(path, "r+") as file:
        file["obs/donor"][0] = R_NA
    assert open_counts([path]).cells["donor"].isna().tolist() == [True] + [False] * 29
    with h5py.File(path, "r+") as file:
        file["obs/donor"][0] = 3
    with pytest.raises(InputError, match="'donor' has the code 3, but levels 0 to 2"):
        open_counts([path])


def test_r_and_pandas_missing_values_are_missing(data, tmp_path):
    data = data[:3].copy()
    data.obs = pd.DataFrame(
        {
            "age": np.array([40, R_NA, 2], np.int32),
            "widened": [40.0, R_NA, 2],
            "person": [2**60 + 1, -(2**63), 2**60],
            "nullable": pd.array([40, None, 2], "Int64"),
            "text": pd.array(["a", None, "b"], "string"),
            "coded": pd.Categorical(["a", "a", "b"]),
            **dict.fromkeys(["boolean", "enum", "marked"], pd.array([True, None, False])),
        },
        data.obs_names,
    )
    with anndata.settings.override(allow_write_nullable_strings=True):
        path = saved(data, tmp_path / "a.h5ad")
    with h5py.File(path, "r+") as file:
        obs = file["obs"]
        del obs["coded/codes"], obs["enum"], obs["marked"]
        obs["coded/codes"] = np.array([0, R_NA, 1], np.int32)
        logical = h5py.enum_dtype({"FALSE": 0, "TRUE": 1, "NA": 2})
        obs.create_dataset("enum", data=[1, 2, 0], dtype=logical)
        obs["marked"] = np.array([1, -128, 0], np.int8)
        obs["marked"].attrs["storage.mode"] = "logical"
    cells = open_counts([path], text=["person"]).cells.drop(columns="cell_id")
    assert cells.iloc[1].isna().all()
    assert cells.dropna().to_dict("list") == {
        **{name: [40, 2] for name in ("age", "widened", "nullable")},
        **{name: ["a", "b"] for name in ("text", "coded")},
        **{name: ["True", "False"] for name in ("boolean", "enum", "marked")},
        "person": [str(2**60 + 1), str(2**60)],
    }


@pytest.mark.parametrize("layer", [None, "raw"])
@pytest.mark.parametrize("storage", ["csr", "csc"])
def test_files_from_before_anndata_0_7(data, tmp_path, storage, layer):
    codes, levels = pd.factorize(data.obs["donor"])
    with h5py.File(tmp_path / "a.h5ad", "w") as file:
        file["obs"] = np.rec.fromarrays([data.obs_names.to_numpy("S"), codes], names="index,donor")
        file["uns/donor_categories"] = np.array(levels, "S")
        prefix = "raw." if layer else ""
        file[f"{prefix}var"] = np.rec.fromarrays([data.var_names.to_numpy("S")], names="index")
        write_sparse(file, f"{prefix}X", data.X.asformat(storage), h5sparse_format=storage)
    assert_reads_as(data, tmp_path / "a.h5ad", layer=layer)


@pytest.mark.filterwarnings("ignore:.*[zZ]arr")
@pytest.mark.parametrize("layer", [None, "counts", "raw"])
@pytest.mark.parametrize(("storage", "version"), [("dense", 2), ("untidy csr", 2), ("csc", 3)])
def test_zarr_stores(data, tmp_path, storage, version, layer):
    stored = data.copy()
    stored.X = STORAGES[storage](data.X.toarray())
    if layer:
        stored.raw, stored.layers["counts"] = stored.copy(), stored.X.copy()
        stored.X = sparse.csr_matrix(stored.shape)
    anndata.io.write_elem(zarr.open_group(tmp_path / "cells", zarr_format=version), "/", stored)
    assert_reads_as(data, tmp_path / "cells", layer=layer)


@pytest.mark.filterwarnings("ignore:.*[zZ]arr")
def test_a_zarr_store_that_lost_a_chunk_is_refused(data, tmp_path):
    data.write_zarr(tmp_path / "a.zarr")
    next((tmp_path / "a.zarr/X/data").rglob("0")).unlink()
    with pytest.raises(InputError, match="chunks of X/data are missing"):
        whole_matrix(open_counts([tmp_path / "a.zarr"]))


def test_a_matrix_of_another_size_than_its_cells_is_refused(data, tmp_path):
    with h5py.File(write_seuratdisk(data, tmp_path / "a.h5ad"), "r+") as file:
        del file["X"]
        write_sparse(file, "X", data.X[:-1])
    with pytest.raises(InputError, match="does not fit its 30 cells"):
        whole_matrix(open_counts([tmp_path / "a.h5ad"]))
