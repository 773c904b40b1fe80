"""The shared tables that were once misread."""

import pandas as pd
import pytest

from surgepic.cohort.covariates import encode_covariates
from surgepic.errors import InputError
from surgepic.io.atlases import read_atlas_table
from surgepic.io.genes import read_gene_lengths, read_genes
from surgepic.io.samples import read_covariates
from surgepic.ledger import Ledger
from tests.support.needs import shared

DONORS = [f"D{n}" for n in range(12)]


@pytest.mark.parametrize(
    ("name", "donors", "columns", "message"),
    [
        ("header_lost", ["d4", "d1", "d3", "d2"], ["sex", "age"], "'age' mixes .* 'unknown'"),
        ("minus_nine", DONORS, ["AGE", "PC1"], "'AGE' holds -9"),
        ("one_word_among_ages", DONORS, ["age"], "'age' mixes .* 'unknown'"),
    ],
)
def test_covariates(name, donors, columns, message):
    samples = pd.DataFrame({"sample_id": donors, "donor_id": donors})
    table = read_covariates(shared(f"cases/small/{name}.cov"), samples)
    assert list(table.columns) == columns
    assert table.notna().all(axis=None)
    with pytest.raises(InputError, match=message):
        encode_covariates(table, Ledger())


def test_atlases():
    with pytest.raises(InputError, match="no header"):
        read_atlas_table(shared("cases/small/atlas_without_header.tsv"), scale="linear")
    atlas = read_atlas_table(shared("cases/small/atlas_with_entrez.tsv"), scale="linear")
    assert list(atlas.columns) == ["Liver", "Lung", "Whole blood"]


def test_gff3():
    path = shared("cases/small/genes.gff3")
    genes = read_genes(path).set_index("gene_id")
    assert genes["symbol"].to_dict() == {"G1": "ONE", "G2": "TWO", "G3": "THREE"}
    assert read_gene_lengths(path).to_numpy().tolist() == [["G3", 100]]
