"""Chain files: the places that they give, and the files that are refused."""

import bz2
import gzip

import numpy as np
import pandas as pd
import pytest

from surgepic.errors import InputError
from surgepic.genome.chains import lift
from surgepic.io.chains import read_chain
from tests.support.chains import Block, lift_by_definition, write_chain
from tests.support.height import UCSC, ucsc_chain

KEY = "GRCh37_to_GRCh38"


@pytest.fixture
def path(tmp_path):
    return write_chain(tmp_path / "c.chain", [Block("2", 101, 200, "2", 1101)])


@pytest.mark.parametrize("key", UCSC)
def test_real_chains_lift_as_the_format_defines(key):
    pos = pd.Series(np.random.default_rng(0).integers(10_000_000, 26_000_000, 20_000))
    expected = lift_by_definition(ucsc_chain(key), "22", pos).query("chrom == '22'")
    variants = pos.to_frame("pos").assign(chrom="22", effect_allele="A", other_allele="C")
    lifted = lift(variants, read_chain(ucsc_chain(key), key), np.ones(len(pos), bool))[0]
    lifted = lifted[lifted["pos"] > 0]
    assert lifted["pos"].to_dict() == expected["pos"].to_dict()
    assert (expected["strand"] == "-").sum() > 20
    assert list(lifted["effect_allele"]) == list(expected["strand"].map({"+": "A", "-": "T"}))


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress,
        bz2.compress,
        lambda text: text.replace(b"chr", b""),  # as Ensembl's are
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
        lambda text: b"##matrix=axtChain\n" + text.rstrip(),
    ],
)
def test_packing_and_spelling_change_nothing(path, saved):
    path.write_bytes(saved(path.read_bytes()))
    lookup = read_chain(path, KEY).lookups["2"]
    places = [[place[1] for place in lookup[pos]] for pos in (100, 101, 200, 201)]
    assert places == [[], [1101], [1200], []]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: b"", "is empty"),
        (lambda text: b"chr2\t100\t200\n", "not a chain file"),
        (lambda text: b"<html>Not found</html>", "a web page"),
        (lambda text: gzip.compress(text)[:-12], "truncated or damaged"),
        (lambda text: text[:-3], "truncated or damaged chain"),
        (lambda text: text[:30], "truncated or damaged chain"),
        (lambda text: text.replace(b"243199373", b"242951149"), "from another genome to GRCh38"),
    ],
)
def test_a_bad_file_is_refused_by_cause(path, damage, message):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=rf"c\.chain .*{message}"):
        read_chain(path, KEY)


def test_a_chain_under_the_other_key_is_refused(path):
    with pytest.raises(InputError, match=f"runs from GRCh37 to GRCh38. List it as `{KEY}`"):
        read_chain(path, "GRCh38_to_GRCh37")
