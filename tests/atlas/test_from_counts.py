from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from anndata import read_h5ad
from scipy import sparse, stats

from surgepic.atlas.embedding import sample_cells
from surgepic.atlas.from_counts import (
    atlas_from_sums,
    cell_quality,
    choose_genes,
    good_cells,
    sum_by_type,
    typed_cells,
)
from surgepic.atlas.lengths import gene_kilobases
from surgepic.atlas.mitochondria import mitochondrial_genes
from surgepic.cells.moments import divide_cells
from surgepic.errors import InputError
from surgepic.io.counts.open import open_counts
from surgepic.ledger import Ledger
from tests.support.cells import STORAGES, saved, shuffled, small_cells, without_soup
from tests.support.needs import shared

TYPES = ["T/NK", "célula B", "t/nk"]


@pytest.fixture
def data():
    data = small_cells(donors=2, genes=80)
    is_b = data.obs["cell_type"] == "B"
    data.obs["cell_type"] = np.where(is_b, TYPES[1], np.resize(TYPES[::2], data.n_obs))
    return data


def build(data, folder, **options):
    return build_from(saved(shuffled(data), folder / "a.h5ad"), **options)


def build_from(path, kilobases=1.0, pooled_counts=True, min_genes=10, piece=900, annotation=None):
    counts = open_counts([path])
    genes, noted = counts.genes, {"ledger": Ledger(), "where": "a.h5ad"}
    kilobases = np.broadcast_to(kilobases, len(genes))
    cells = counts.cells[["cell_id", "cell_type"]]
    mitochondrial = mitochondrial_genes(genes, annotation, max_mitochondrial=0.2, where="a.h5ad")
    cells = cells.join(cell_quality(counts.pieces(piece), len(cells), mitochondrial))
    cells = good_cells(cells, min_genes_per_cell=min_genes, max_mitochondrial=0.2, **noted)
    cells = typed_cells(cells, clustered=False, **noted)
    sample = sample_cells(cells, np.random.default_rng(0))
    sums = sum_by_type(counts.pieces(piece), cells, sample.index, len(genes))
    filters = {"min_cells_per_gene": 3, "variable_genes": 8000}
    chosen = genes.iloc[choose_genes(sums, genes["gene_id"], kilobases, **filters, **noted)]
    types = cells["cell_type"].cat.categories
    atlas = atlas_from_sums(
        sums, chosen, types, kilobases, pooled_counts=pooled_counts, pseudocount=1
    )
    removed = noted["ledger"].table().groupby("reason")["removed"].sum()
    return SimpleNamespace(**vars(atlas), sums=sums, sample=sample["cell_id"], removed=removed)


def assert_equals_definitions(data, path, piece):
    """Profiles under both methods, and t statistics, against pandas on the dense matrix."""
    counts, types = data.to_df().astype(float).sort_index(axis=1), data.obs["cell_type"]
    counts, types = counts[types.notna()], types.dropna().astype(str)
    kilobases = np.linspace(0.5, 4, data.n_vars)

    def per_million(table):
        return 1e6 * table.div(table.sum(axis=1), axis=0)

    def assert_profiles(atlas, expected):
        expected = np.log2(expected.T + 1)[(counts > 0).sum() >= 3]
        pd.testing.assert_frame_equal(atlas.profiles, expected, rtol=1e-6, check_names=False)

    atlas = build_from(path, piece=piece)
    pooled = per_million(counts.groupby(types).sum())
    assert_profiles(atlas, pooled)
    assert_profiles(build_from(path, kilobases, piece=piece), pooled / kilobases)
    published = build_from(path, kilobases, pooled_counts=False, piece=piece)
    assert_profiles(published, (per_million(counts) / kilobases).groupby(types).mean())

    logged = np.log1p(per_million(counts) / 100)
    np.testing.assert_allclose(atlas.sums.sample.toarray(), logged.loc[atlas.sample], rtol=1e-6)
    logged = logged[atlas.profiles.index]
    for name in types.unique():
        expected = stats.ttest_ind(logged[types == name], logged[types != name]).statistic
        np.testing.assert_allclose(atlas.specificity[name], expected, atol=1e-4)


@pytest.mark.parametrize("storage", STORAGES)
def test_profiles_and_t_statistics_equal_their_definitions(data, tmp_path, storage):
    assert_equals_definitions(data, saved(shuffled(data, storage), tmp_path / "a.h5ad"), 900)


def test_fractional_counts_are_used_unrounded(data, tmp_path):
    data.X = without_soup(data.X.toarray())
    assert_equals_definitions(data, saved(shuffled(data, "csc"), tmp_path / "a.h5ad"), 900)


def test_real_cells_with_genes_in_the_genomes_order():
    path = shared("data/cells/kang2018_8donors.h5ad")
    assert_equals_definitions(read_h5ad(path), path, 2**21)


def test_dividing_cells_leaves_the_counts_alone(data):
    counts = sparse.csr_array(shuffled(data, "untidy csr").X)
    before = counts.toarray()
    divide_cells(counts, np.ones(len(before))).log1p()
    np.testing.assert_array_equal(counts.toarray(), before)


def test_bad_and_unlabelled_cells_are_counted_and_change_nothing(data, tmp_path):
    data.X = data.X.toarray()
    data.var_names = ["MT-CO1", *data.var_names[1:]]
    data.obs.loc[data.obs_names[:3], "cell_type"] = [None, "", "NA"]
    data.X[3, 5:] = 0
    data.X[4, 0] = 1000
    data.X[7:, -1] = 0
    atlas = build(data, tmp_path)
    assert atlas.removed[atlas.removed > 0].to_dict() == {
        "no cell type label": 3,
        "too few genes seen (min_genes_per_cell)": 1,
        "too many mitochondrial counts (max_mitochondrial)": 1,
        "seen in too few cells (min_cells_per_gene)": 1,
    }
    pd.testing.assert_frame_equal(atlas.profiles, build(data[5:], tmp_path).profiles)


def test_mitochondrial_genes_are_known_by_name_or_from_the_annotation(caplog):
    ids = ["ENSG1", "ENSG2.3", "mt-Co1", "GRCh38_MT-ND1", "MTOR", "TRMT-AS1", "ENSG3"]
    genes = pd.DataFrame({"gene_id": ids, "symbol": ""})
    annotation = pd.DataFrame(
        [["ENSG3", "MT2A", "16"], ["ENSG2", "MT-CO2", "NC_012920.1"], ["ENSG1", "COX1", "MT"]],
        columns=["gene_id", "symbol", "chrom"],
    )

    def found(genes, annotation, most=0.2):
        mask = mitochondrial_genes(genes, annotation, max_mitochondrial=most, where="a.h5ad")
        return genes["gene_id"][mask].tolist()

    assert found(genes, annotation) == ids[:4]
    assert found(genes, None) == ids[2:4]
    assert found(genes[:2], None, most=1) == []
    assert not caplog.text
    assert found(genes[:2], None) == []
    assert "no cell is removed for mitochondrial counts" in caplog.text


def test_a_type_of_one_cell_is_kept_with_a_warning(data, tmp_path, caplog):
    data.obs.loc["cell00000", "cell_type"] = "rare"
    assert np.isfinite(build(data, tmp_path).specificity["rare"]).all()
    assert "rare (1)" in caplog.text


def test_losing_every_cell_names_the_setting(data, tmp_path):
    with pytest.raises(InputError, match=r"0 of 120 cells.*\(min_genes_per_cell\): 120"):
        build(data, tmp_path, min_genes=200)


def test_lengths_are_exonic_where_known_and_spans_otherwise(caplog):
    genes = pd.DataFrame({"gene_id": ["ENSG2", "ENSG9", "ENSG1"]})
    annotation = pd.DataFrame({"gene_id": ["ENSG1.4", "ENSG2.1"], "start": 1, "end": [5000, 9000]})
    lengths = annotation[["gene_id"]].assign(length=[500, 2000])
    np.testing.assert_equal(gene_kilobases(genes, annotation, lengths, ""), [2, np.nan, 0.5])
    assert not caplog.text
    np.testing.assert_equal(gene_kilobases(genes, annotation, lengths[:0], ""), [9, np.nan, 5])
    assert "spans" in caplog.text
