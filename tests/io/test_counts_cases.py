"""The counts of shared/cases, which were once misread."""

import numpy as np
import pandas as pd
import pytest
from anndata import read_h5ad

from surgepic.atlas.from_counts import cell_quality
from surgepic.atlas.mitochondria import mitochondrial_genes
from surgepic.io.counts.open import open_counts
from surgepic.io.genes import read_genes
from tests.support.cells import whole_matrix
from tests.support.needs import shared


def open_case(name, samples=None, **options):
    folder = shared(f"cases/{name}")
    return open_counts([folder / "cells.h5ad"], samples=samples and folder / samples, **options)


def test_seuratdisk_factor_codes():
    options = {"layer": "raw", "text": ["donor"]}
    bad = open_case("seuratdisk_factor_codes", **options).cells
    control = open_case("seuratdisk_factor_codes", "labels.tsv", **options).cells
    pd.testing.assert_frame_equal(bad, control)
    assert set(bad["donor"]) == {str(number) for number in range(1, 41)}
    assert set(bad["type"]) == {"Alpha", "Beta", "Gamma"}


def test_r_integer_na():
    cells = open_case("r_integer_na").cells
    assert cells["age"].isna().any()
    np.testing.assert_array_equal(cells["age"], cells["age_nan"])


@pytest.mark.filterwarnings("ignore::anndata.OldFormatWarning")
@pytest.mark.parametrize("case", ["old_h5ad", "soupx_fractional"])
def test_as_anndata_reads_it(case):
    counts, data = open_case(case), read_h5ad(shared(f"cases/{case}/cells.h5ad"))
    counts.peek()
    assert counts.cells["donor"].tolist() == data.obs["donor"].tolist()
    np.testing.assert_array_equal(whole_matrix(counts), data.X.toarray())


def test_demuxlet_best():
    cells = open_case("demuxlet_best", "pool.best").cells
    singlets = cells[cells["DROPLET.TYPE"] == "SNG"]
    assert (len(singlets), singlets["SNG.BEST.GUESS"].nunique()) == (1063, 40)


def test_mito_ids_only():
    counts, genes = open_case("mito_ids_only"), read_genes(shared("cases/mito_ids_only/genes.tsv"))
    found = mitochondrial_genes(counts.genes, genes, max_mitochondrial=0.2, where="")
    cells = cell_quality(counts.pieces(), len(counts.cells), found)
    assert (cells["mitochondrial"] <= 0.2 * cells["total"]).sum() == 900
