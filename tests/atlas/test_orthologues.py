import logging

import pandas as pd
import pytest

from surgepic.epic.atlas_genes import match_atlas
from surgepic.errors import InputError
from surgepic.io.counts.open import open_counts
from surgepic.ledger import Ledger
from surgepic.stages.atlases import translated
from tests.support.needs import shared
from tests.support.real_traits import real_trait

MOUSE = pd.DataFrame(
    {
        "gene_id": [f"ENSMUSG0{number}.2" for number in range(6)],
        "symbol": ["Trp53", "Ins1", "Ins2", "Cd4", "Mup1", "Apoe"],
    }
)
HUMAN = pd.DataFrame(
    {"gene_id": list("ABCDE"), "symbol": ["TP53", "INS", "CD4", "MUP1", "APOE"], "log10_p": -1.0}
)
PAIRS = "Trp53\tTP53\nIns1\tINS\nIns2\tINS\nIns2\tINS\nCd4\tCD4\nCd4\tCD4L\nMup1\t\nApoe\tAPOE\n"


def matched(genes, ledger=None):
    rows = match_atlas(genes, HUMAN, ledger or Ledger(), atlas="mouse", trait="t")
    return HUMAN["symbol"][rows].tolist()


@pytest.fixture
def through(tmp_path):
    def translate(text):
        (tmp_path / "pairs.tsv").write_text(text)
        return translated(MOUSE, tmp_path / "pairs.tsv")

    return translate


@pytest.mark.parametrize("header", ["", "mouse\thuman\n", "Gene name\tGene name\n"])
@pytest.mark.parametrize("delimiter", ["\t", ","])
def test_only_single_orthologues_match_and_spelling_does_not(through, header, delimiter, caplog):
    ledger = Ledger()
    genes = through((header + PAIRS).replace("\t", delimiter))
    assert matched(genes, ledger) == ["TP53", "INS", "INS", "APOE"]
    assert ledger.table().set_index("reason")["removed"]["no orthologue, or several"] == 2
    assert not caplog.text


def test_the_table_may_have_ids_on_either_side(through):
    assert matched(through("ENSMUSG00\tA\nENSMUSG05.9\tE\n")) == ["TP53", "APOE"]


def test_matching_by_spelling_alone_is_warned_of(caplog):
    with caplog.at_level(logging.WARNING):
        assert matched(MOUSE.assign(symbol=MOUSE["symbol"].str.upper())) == ["CD4", "MUP1", "APOE"]
        assert not caplog.text
        assert matched(MOUSE) == ["CD4", "MUP1", "APOE"]
    assert "Give it `orthologues`" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("TP53\tTrp53\nAPOE\tApoe\nCD4\tCd4\n", "in its second column"),
        ("a\tb\tc\nApoe\tAPOE\t1\n", "3 columns"),
        ("mouse\thuman\n11816\t348\n", "has only 0 of the atlas's 6 genes"),
        (PAIRS + "2-Sep\tSEPTIN2\n", "2-Sep"),
    ],
)
def test_a_wrong_table_is_refused_with_its_cause(through, text, message):
    with pytest.raises(InputError, match=message):
        through(text)


def test_real_mouse_genes_reach_a_real_trait_through_their_orthologues():
    names = open_counts([shared("data/cells/mouse_30cells.h5ad")]).genes["gene_id"]
    path, trait = shared("data/annotation/mouse_human_homologs.txt"), real_trait("HDL_UKB")
    genes = translated(pd.DataFrame({"gene_id": names, "symbol": ""}), path)
    rows = match_atlas(genes, trait, Ledger(), atlas="mouse", trait="hdl")
    pairs = pd.read_csv(path, sep="\t", index_col=0).iloc[:, 0]
    human = trait["symbol"][rows].str.upper().to_numpy()
    assert len(rows) > 1500
    assert (pairs.groupby(str.upper).first()[rows.index.str.upper()].str.upper() == human).all()
    assert (rows.index.str.upper() != human).sum() > 30
