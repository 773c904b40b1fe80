from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from surgepic.errors import InputError
from surgepic.io.genotypes.open import read_people
from surgepic.plan.files import genotype_files
from tests.support.genotype_files import plink2, removed, stored, write_bgen, write_vcf_records
from tests.support.needs import shared

PEOPLE = ["d", "007", "c", "b"]
NAN = np.nan


def record(pos, rows, alleles="AC", **more):
    site = {"chrom": "01", "pos": pos, "rsid": f"rs{pos}", "alleles": list(alleles)}
    return site | {"genotypes": np.array(rows, float)} | more


SURE = record(9, [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]])


@pytest.mark.parametrize("compression", ["zlib", "zstd", None])
def test_phased_haploid_missing_and_multiallelic_records_equal_their_vcf(tmp_path, compression):
    mixed = np.array([2, 1, 1, 2], np.uint8)
    records = [
        record(50, [[0.1, 0.6, 0.3], [1, 0, 0], [NAN] * 3, [0, 0.25, 0.75]]),
        record(10, [[0.2, 0.8, 1, 0], [0, 1, 0.5, 0.5], [1, 0, 1, 0], [NAN] * 4], phased=True),
        record(40, [[0, 1], [1, 0], [0.25, 0.75], [NAN] * 2], ploidy=1),
        record(20, [[0, 1, 0], [0, 1, NAN], [0.7, 0.3, NAN], [1, 0, 0]], ploidy=mixed),
        record(
            25,
            [[1, 0, 0, 1], [0, 1, NAN, NAN], [1, 0, NAN, NAN], [0, 1, 0, 1]],
            ploidy=mixed,
            phased=True,
        ),
        record(30, np.eye(6)[[2, 3, 4, 5]], "ACG"),
        record(35, np.eye(3)[[[0, 1], [2, 2], [2, 1], [0, 0]]].reshape(4, 6), "ACG", phased=True),
    ]
    lines = [
        "1 50 rs50 A C DS 1.2 0 . 1.75",
        "1 10 rs10 A C DS 0.8 1.5 0 .",
        "1 40 rs40 A C GT:DS 1:1 0:0 1:0.75 .",
        "1 20 rs20 A C GT:DS 0/1:1 1:1 0:0.3 0/0:0",
        "1 25 rs25 A C GT 0|1 1 0 1|1",
        "1 30 rs30 A C,G GT 1/1 0/2 1/2 2/2",
        "1 35 rs35 A C,G GT 0|1 2|2 2|1 0|0",
    ]
    path = write_bgen(tmp_path, PEOPLE, records, compression=compression)
    table, dosages, _ = stored(path, "1", sorted(PEOPLE), tmp_path)
    expected = stored(write_vcf_records(tmp_path, PEOPLE, lines), "1", sorted(PEOPLE), tmp_path)
    assert len(table) == 9
    pd.testing.assert_frame_equal(table, expected[0])
    np.testing.assert_allclose(dosages, expected[1])


def test_the_info_score_and_calls_come_from_the_probabilities(tmp_path):
    # The frequency is 1/2, and two of four people have a variance of 1/2, so the score is 1/2.
    unsure = record(5, [[1, 0, 0], [0.25, 0.5, 0.25], [0.25, 0.5, 0.25], [0, 0, 1]])
    phased = record(6, [[1, 0, 1, 0], [0.5] * 4, [0.5] * 4, [0, 1, 0, 1]], phased=True)
    path = write_bgen(tmp_path, PEOPLE, [unsure, phased, SURE])
    for least, lost in ((0.49, 0), (0.51, 2), (1, 2)):
        ledger = stored(path, "1", PEOPLE[:2], tmp_path, min_imputation_r2=least)[2]
        assert removed(ledger)["imputation"] == lost
    rows = [[0.95, 0.05, 0], [0.5, 0.5, 0], [0, 0.02, 0.98], [0, 1, 0]]
    path = write_bgen(tmp_path, PEOPLE, [record(5, rows)])
    assert stored(path, "1", PEOPLE, tmp_path, genotype_field="GT")[1].tolist() == [[0, 1, 2, 1]]


@pytest.mark.parametrize(
    "export", [["bgen-1.2", "ref-first"], ["bgen-1.3", "ref-first"], ["bgen-1.2"], ["bgen-1.1"]]
)
def test_plink2s_export_equals_its_vcf(tmp_path, export):
    path = shared("data/genotypes/minimac4_1000G_chr20.dose.vcf.gz")
    plink2(tmp_path / "x", "--vcf", path, "dosage=DS", "--export", *export)
    people = sorted(read_people(path))[::-2]
    table, dosages, _ = stored(path, "20", people, tmp_path, min_maf=0.05)
    other_table, other, _ = stored(tmp_path / "x.bgen", "20", people, tmp_path, min_maf=0.05)
    if "ref-first" in export:
        pd.testing.assert_frame_equal(other_table, table)
    else:
        assert list(other_table["effect_allele"]) == list(table["other_allele"])
        other = 2 - other
    np.testing.assert_allclose(other, dosages, atol=1e-12)


@pytest.mark.parametrize(
    ("named", "text", "people"),
    [
        (False, "ID_1 ID_2 missing\n0 0 0\nf d 0\nf 007 0\ng c 0\ng b 0\n", PEOPLE),
        (False, "ID\tsex\r\n0\tD\r\nd\t1\r\n007\t2\r\nc\t1\r\nb\tNA\r\n\r\n", PEOPLE),
        (False, "ID_1 ID_2\n0 0\nd 0\n007 0\nc 0\nb 0", PEOPLE),
        (False, "ID_1 ID_2\n0 0\nf 1\nf 2\ng 1\ng 2\n", ["f_1", "f_2", "g_1", "g_2"]),
        (True, "ID\n0\nw\nx\ny\nz\n", list("wxyz")),
        (True, None, PEOPLE),
        (False, None, "does not name its people"),
        (True, "ID\n0\n007\nd\nc\nb\n", "different orders"),
        (False, "ID\n0\nd\n007\nc\n", "each of the 4 people"),
        (False, "ID\nx\nd\n007\nc\nb\n", "a line of types"),
    ],
)
def test_people_come_from_the_sample_file_or_the_bgen(tmp_path, named, text, people):
    path = write_bgen(tmp_path, PEOPLE, [SURE], named=named)
    if text:
        path.with_suffix(".sample").write_text(text, newline="")
    assert len(genotype_files({"genotypes": str(path), "chromosomes": ["1"]})) == 1 + bool(text)
    if isinstance(people, str):
        with pytest.raises(InputError, match=people):
            read_people(path)
    else:
        assert read_people(path) == people


@pytest.mark.parametrize("index", ["absent", "damaged", "another file's"])
def test_the_bgi_changes_nothing(tmp_path, index):
    bgi = Path(f"{write_bgen(tmp_path, PEOPLE, [SURE])}.bgi")
    old = bgi.read_bytes()
    path = write_bgen(tmp_path, PEOPLE, [SURE | {"pos": 3, "rsid": ".", "varid": "v"}, SURE])
    bgi.unlink()
    if index != "absent":
        bgi.write_bytes(old[50:] if index == "damaged" else old)
    assert list(stored(path, "1", PEOPLE, tmp_path)[0]["variant_id"]) == ["v", "rs9"]
    assert bgi.exists() == (index != "absent")
