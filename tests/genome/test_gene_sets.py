import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from surgepic.errors import InputError
from surgepic.genome.gene_sets import listed, members_among, over_representation
from surgepic.io.gene_sets import read_gene_list, read_gene_sets
from tests.support.needs import shared

GENES = pd.DataFrame({"gene_id": [f"G{number}" for number in range(400)]})


def random_sets(rng, count):
    return {f"set{k}": set(rng.choice(GENES["gene_id"], 80)) | {"unknown"} for k in range(count)}


def test_each_row_equals_fishers_exact_test_and_the_planted_set_leads():
    sets = random_sets(np.random.default_rng(0), 5) | {"planted": set(GENES["gene_id"][30:70])}
    chosen = np.arange(400) < 50
    table = over_representation(members_among(sets | {"absent": {"X"}}, GENES), chosen)
    assert table["gene_set"][0] == "planted"
    assert set(table["gene_set"]) == set(sets)
    for row in table.itertuples():
        member = GENES["gene_id"].isin(sets[row.gene_set])
        expected = fisher_exact(pd.crosstab(member, chosen), alternative="greater")
        assert (row.odds_ratio, row.p) == pytest.approx(tuple(expected))
        assert set(row.genes.split(", ")) == set(GENES["gene_id"][member & chosen])


def test_random_sets_are_not_enriched():
    sets = members_among(random_sets(np.random.default_rng(1), 1000), GENES)
    assert 0.01 < (over_representation(sets, np.arange(400) < 50)["p"] < 0.05).mean() < 0.06


def test_members_match_by_any_name(caplog):
    genes = pd.DataFrame(
        {
            "gene_id": ["ENSG01.3", "ENSG02", "ENSG03", "ENSG04"],
            "symbol": ["", "C1orf43", None, ""],
            "entrez_id": ["", "", "77", ""],
        }
    )
    assert listed(["ENSG01", "C1ORF43", "77", ""], genes).tolist() == [True, True, True, False]
    assert over_representation(members_among({"a": {"TP53"}}, genes), np.ones(4, bool)).empty
    assert "No gene set shares a gene" in caplog.text


def test_files_as_spreadsheets_save_them(tmp_path):
    path = tmp_path / "sets.gmt"
    path.write_text('\ufeff"a, b"\t\tX\t Y\t\t\r\n\t\t\r\nc\turl\tZ, W\r\n')
    assert read_gene_sets([path, path]) == {"a, b": {"X", "Y"}, "c": {"Z", "W"}}
    path.write_text('\ufeff# my genes\r\n"X"\r\n\r\nY,\r\nX\r\n')
    assert read_gene_list(path) == ["X", "Y"]
    assert len(read_gene_sets([shared("data/annotation/h.all.v7.0.symbols.gmt")])) == 50


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (lambda path: read_gene_sets([path]), "a,url,X,Y\n", "line 1.*separated by tabs"),
        (lambda path: read_gene_sets([path]), "a\t\tX\na\t\tY\n", "'a' is defined twice"),
        (lambda path: read_gene_sets([path]), "# none\n", "no gene set"),
        (read_gene_list, "X\nY, Z\n", "line 2.*one gene a line"),
    ],
)
def test_unclear_files_are_refused(tmp_path, read, text, message):
    (tmp_path / "file").write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "file")
