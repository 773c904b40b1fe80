import gzip
from errno import EACCES, EAGAIN
from pathlib import Path
from unittest.mock import Mock

import h5py
import numpy as np
import pandas as pd
import pytest
from anndata import concat
from scipy import io, sparse

from surgepic.errors import InputError
from surgepic.io.counts.open import open_counts
from surgepic.ledger import REPEATED
from surgepic.plan.settings import resolve
from tests.support.cells import (
    STORAGES,
    saved,
    shuffled,
    small_cells,
    whole_matrix,
    write_10x_folder,
)
from tests.support.needs import shared


@pytest.fixture
def data():
    return small_cells(donors=2, cells_per_donor=20, genes=60)


def test_10x_h5_and_mtx_read_alike():
    folder = shared("data/cells/10x_v3/filtered_feature_bc_matrix")
    mtx, h5 = open_counts([folder]), open_counts([folder.with_suffix(".h5")])
    pd.testing.assert_frame_equal(mtx.cells, h5.cells)
    pd.testing.assert_frame_equal(mtx.genes, h5.genes)
    ids = pd.read_csv(folder / "features.tsv.gz", sep="\t", header=None)[0]
    expected = io.mmread(folder / "matrix.mtx.gz", spmatrix=False).toarray()[ids.argsort()].T
    np.testing.assert_array_equal(whole_matrix(mtx), expected)
    np.testing.assert_array_equal(whole_matrix(h5), expected)


def test_cell_ranger_2_h5(data, tmp_path):
    with h5py.File(tmp_path / "old.h5", "w") as file:
        text = {"barcodes": data.obs_names, "genes": data.var_names, "gene_names": data.var_names}
        for name, values in text.items():
            file[f"hg19/{name}"] = values.to_numpy("S")
        for name in ("data", "indices", "indptr"):
            file[f"hg19/{name}"] = getattr(data.X, name)
    counts = open_counts([tmp_path / "old.h5"])
    np.testing.assert_array_equal(whole_matrix(counts), data.X.toarray())


@pytest.mark.parametrize("layer", [None, "counts", "raw"])
@pytest.mark.parametrize("storage", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
def test_every_place_and_storage_of_an_h5ad(data, tmp_path, storage, layer):
    expected = data.X.toarray()
    data.X = storage(expected)
    if layer == "raw":
        data.raw = data.copy()
        data = data[:, :10].copy()
    elif layer:
        data.layers[layer] = data.X.copy()
    if layer:
        data.X = data.X / 3
    counts = open_counts([saved(data, tmp_path / "a.h5ad")], layer=layer)
    np.testing.assert_array_equal(whole_matrix(counts, size=200), expected)


@pytest.mark.parametrize("value", [-0.5, -1, np.nan, np.inf, 2**31])
def test_values_that_are_not_counts_are_refused_with_the_layers(data, tmp_path, value):
    data.layers["umis"] = data.X.copy()
    data.X = data.X.toarray()
    data.X[-1, 7] = value
    counts = open_counts([saved(data, tmp_path / "a.h5ad")])
    with pytest.raises(InputError, match=r"a\.h5ad.*cell00039, gene G007.*not a count.*has: umis"):
        whole_matrix(counts)
    with pytest.raises(InputError, match="not a count"):
        counts.peek()
    with pytest.raises(InputError, match=r"no layer 'counts'.*X, umis"):
        open_counts([tmp_path / "a.h5ad"], layer="counts")


def test_ids_come_from_var_and_antibodies_are_not_genes(data, tmp_path):
    data.var["gene_ids"] = "ENS" + data.var_names
    data.var["feature_types"] = (
        ["Antibody Capture"] * 5 + ["Gene Expression"] * 52 + ["GEX", None, "gene_expression"]
    )
    counts = open_counts([saved(data, tmp_path / "a.h5ad")])
    assert counts.genes.iloc[0].tolist() == ["ENSG005", "G005"]
    np.testing.assert_array_equal(whole_matrix(counts), data.X.toarray()[:, 5:])


def test_several_files_are_joined_on_their_shared_genes(data, tmp_path):
    paths = [
        saved(data[:25], tmp_path / "a.h5ad"),
        write_10x_folder(data[25:, :1:-1], tmp_path / "b"),
    ]
    counts = open_counts(paths)
    assert counts.unused_genes["gene_id"].tolist() == ["G000", "G001"]
    assert counts.cells["cell_id"].tolist() == data.obs_names.tolist()
    assert counts.cells["file"].tolist() == ["a"] * 25 + ["b"] * 15
    np.testing.assert_array_equal(whole_matrix(counts, size=100), data.X.toarray()[:, 2:])


def test_barcodes_that_repeat_between_files_need_the_files_name(data, tmp_path):
    for name in ("GSM1_", "GSM2_"):
        write_10x_folder(data[:2], tmp_path, prefix=name)
    paths = [tmp_path / "GSM1_matrix.mtx.gz", tmp_path / "GSM2_matrix.mtx.gz"]
    table = tmp_path / "cells.csv"
    table.write_text("cell,donor,age\nGSM2_cell00000,1.10,40\nGSM1_cell00000,1.1,NA\n")
    cells = open_counts(paths, samples=table, text=["donor"]).cells.set_index("cell_id")
    assert cells["donor"].dropna().to_dict() == {"GSM1_cell00000": "1.1", "GSM2_cell00000": "1.10"}
    assert cells["age"].dropna().to_dict() == {"GSM2_cell00000": 40}

    table.write_text("cell,donor\ncell00000,a\n")
    with pytest.raises(InputError, match=r"in several count files.*GSM1_cell00000"):
        open_counts(paths, samples=table)
    table.write_text("cell,donor\nother,a\n")
    with pytest.raises(InputError, match="only 0 of its 1 IDs"):
        open_counts(paths, samples=table)


def test_labels_are_text_and_blanks_are_missing(data, tmp_path):
    data = data[:4].copy()
    data.obs["person"] = [1015.0, 7.0, np.nan, 7.0]
    data.obs["sample_id"] = ["T/NK", "t/nk", "", "nan"]
    counts = open_counts([saved(data, tmp_path / "a.h5ad")])
    assert counts.labels("person", "donor").dropna().tolist() == ["1015", "7", "7"]
    assert counts.labels("sample_id", "batch").dropna().tolist() == ["T/NK", "t/nk"]
    with pytest.raises(InputError, match=r"no column 'people'.*`donor`.*person"):
        counts.labels("people", "donor")


@pytest.mark.filterwarnings("ignore:.*names are not unique")
def test_a_repeated_barcode_is_another_cell_unless_a_table_names_it(data, tmp_path, caplog):
    path = saved(concat([data, data[:1]]), tmp_path / "a.h5ad")
    assert open_counts([path]).cells["cell_id"].tolist() == [*data.obs_names, "cell00000#2"]
    assert "duplicate cell IDs: cell00000" in caplog.text
    data.obs.to_csv(tmp_path / "cells.csv")
    with pytest.raises(InputError, match=r"duplicate cell IDs: cell00000.*cells\.csv cannot tell"):
        open_counts([path], samples=tmp_path / "cells.csv")


@pytest.mark.filterwarnings("ignore:.*names are not unique")
def test_genes_that_share_an_id_are_left_out(data, tmp_path, caplog):
    expected = data.to_df().iloc[:, 2:]
    data.var_names = ["G001", *data.var_names[1:]]
    counts = open_counts([saved(shuffled(data), tmp_path / "a.h5ad")])
    assert counts.unused_genes[["gene_id", "reason"]].to_numpy().tolist() == [["G001", REPEATED]]
    assert "left out: G001" in caplog.text
    np.testing.assert_array_equal(whole_matrix(counts), expected.loc[counts.cells["cell_id"]])


@pytest.mark.parametrize("storage", STORAGES)
def test_pieces_are_sorted_and_hold_no_zeros_or_repeats(data, tmp_path, storage):
    counts = open_counts([saved(shuffled(data, storage), tmp_path / "a.h5ad")])
    for _, piece in counts.pieces(300):
        rows, columns = piece.tocoo().coords
        assert (np.diff(rows * data.n_vars + columns) > 0).all()
        assert piece.data.all()


def test_the_column_that_names_the_cells_need_not_be_first(data, tmp_path):
    path, table = saved(data, tmp_path / "a.h5ad"), tmp_path / "pool.best"
    rows = data.obs[::-1].reset_index(names="BARCODE").rename(columns={"donor": "BEST"})
    rows.insert(0, "DROPLET", "SNG")
    rows.assign(copy=rows["BARCODE"]).to_csv(table, sep="\t", index=False)
    cells = open_counts([path], samples=table).cells
    assert cells["BEST"].tolist() == data.obs["donor"].tolist()

    rows.assign(neighbour=data.obs_names).to_csv(table, sep="\t", index=False)
    with pytest.raises(InputError, match="BARCODE, neighbour all name cells"):
        open_counts([path], samples=table)
    data.obs_names = [str(number) for number in range(data.n_obs)]
    rows.assign(rank=range(data.n_obs)).to_csv(table, sep="\t", index=False)
    with pytest.raises(InputError, match="no other column"):
        open_counts([saved(data, path)], samples=table)


@pytest.mark.parametrize(
    ("name", "group", "cause"),
    [
        ("a.h5mu", "mod", "MuData"),
        ("a.h5ad", "mod", "MuData"),
        ("a.loom", "matrix", "loom"),
        ("a.h5", "row_attrs", "loom"),
        ("a.h5Seurat", "assays", "h5Seurat"),
        ("a.RDS", "x", "R object"),
        ("a.h5ad.gz", "x", "gunzip"),
    ],
)
def test_other_formats_are_named(tmp_path, name, group, cause):
    with h5py.File(tmp_path / name, "w") as file:
        file.create_group("obs")
        file.create_group(group)
    atlas = {"expression": str(tmp_path / name), "cell_type": "type"}
    assert resolve({"atlases": {"a": atlas}})["atlases"]["a"]["from_counts"]
    with pytest.raises(InputError, match=f" is .*{cause}"):
        open_counts([tmp_path / name])


@pytest.mark.parametrize(("number", "cause"), [(EACCES, "permission"), (EAGAIN, "locked")])
def test_a_file_that_cannot_be_opened_is_not_called_damaged(monkeypatch, number, cause):
    monkeypatch.setattr(h5py, "File", Mock(side_effect=OSError(number, "Unable to open file")))
    with pytest.raises(InputError, match=rf"^a\.h5ad .*{cause}"):
        open_counts(["a.h5ad"])


def test_one_file_given_twice_is_refused(data, tmp_path):
    path = saved(data, tmp_path / "a.h5ad")
    (tmp_path / "link.h5ad").symlink_to(path)
    with pytest.raises(InputError, match="same file"):
        open_counts([path, tmp_path / "link.h5ad"])


@pytest.mark.parametrize("share", [0, 0.5])
def test_truncated_files_are_named(data, tmp_path, share):
    h5ad = Path(saved(data, tmp_path / "a.h5ad"))
    h5ad.write_bytes(h5ad.read_bytes()[: int(share * h5ad.stat().st_size)])
    matrix = Path(write_10x_folder(data, tmp_path / "b"), "matrix.mtx.gz")
    lines = gzip.decompress(matrix.read_bytes()).splitlines(keepends=True)
    matrix.write_bytes(gzip.compress(b"".join(lines[: int(share * len(lines))])))
    for path in (h5ad, matrix):
        with pytest.raises(InputError, match=rf"{path.name}.*(truncated|empty)"):
            whole_matrix(open_counts([path]))


def test_an_incomplete_or_transposed_10x_folder_is_explained(data, tmp_path):
    folder = Path(write_10x_folder(data, tmp_path))
    with gzip.open(folder / "matrix.mtx.gz", "wb") as file:
        io.mmwrite(file, data.X)
    with pytest.raises(InputError, match="Features must be the rows"):
        open_counts([folder])
    (folder / "barcodes.tsv").unlink()
    with pytest.raises(InputError, match=r"exactly one barcodes\.tsv"):
        open_counts([folder])
