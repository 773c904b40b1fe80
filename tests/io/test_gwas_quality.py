"""Rows that a GWAS file itself marks as unreliable."""

import numpy as np
import pytest

from surgepic.errors import InputError
from tests.support.gwas import harmonised, simulate_gwas

VCF = "##fileformat=VCFv4.2\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT study\n"


@pytest.fixture
def gwas():
    return simulate_gwas(rows=60).sample(frac=1, random_state=0, ignore_index=True)


def dropped(gwas, table):
    return list(gwas.index[~gwas.SNP.isin(table["variant_id"])])


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("EXTRA", "NA", "TEST_FAIL"),
        ("EXTRA", "DF=1", "DF=1;TEST_FAIL"),
        ("ERRCODE", ".", "UNFINISHED"),
        ("Is.SPA.converge", "1", "0"),
        ("Is.SPA.converge", "TRUE", "FALSE"),
        ("CONVERGE", "1", "0"),
        ("FILTER", "PASS;GENOTYPED", "GENOTYPED;LowQual"),
        ("low_confidence_variant", "false", "true"),
        ("low_confidence_variant", "FALSE", "TRUE"),
        ("FILTER", "PASS", "LowQual"),
    ],
)
def test_failed_tests_go_and_have_no_say(tmp_path, gwas, column, good, bad):
    gwas[column] = good
    gwas.loc[:9, [column, "BETA"]] = bad, 46  # enough to contradict their p-values
    table, _, removed = harmonised(tmp_path, gwas)
    assert removed == {"flag": 10}
    assert dropped(gwas, table) == list(range(10))


@pytest.mark.parametrize(
    "extra",
    [
        {"Is.SPA": "false"},
        {"Is.SPA.converge": "false"},
        {"filter": "common"},
        {"R2": 0.01},
        {"INFO": "PR;AF=0.1"},
    ],
)
def test_columns_that_only_look_like_quality_drop_nothing(tmp_path, gwas, extra):
    assert not harmonised(tmp_path, gwas.assign(**extra))[2]


@pytest.mark.parametrize("column", ["INFO", "imputationInfo", "MACH_R2", "Rsq"])
def test_poorly_imputed_variants_go_and_unknown_ones_stay(tmp_path, gwas, column):
    gwas[column] = [0.29, 0, 0.3, np.nan, -9, 0.7, *[1.02] * 54]
    table, _, removed = harmonised(tmp_path, gwas)
    assert removed == {"imputation": 2}
    assert dropped(gwas, table) == [0, 1]
    assert dropped(gwas, harmonised(tmp_path, gwas, r2=0.8)[0]) == [0, 1, 2, 5]
    assert not harmonised(tmp_path, gwas, r2=0)[2]
    assert not harmonised(tmp_path, gwas, info="none")[2]


def test_words_among_qualities(tmp_path, gwas, caplog):
    gwas["INFO"] = ["0.1", "typed", *["0.9"] * 58]
    assert dropped(gwas, harmonised(tmp_path, gwas)[0]) == [0]
    assert "1 values, such as 'typed'" in caplog.text
    with pytest.raises(InputError, match="column note: 'PR' is not a number"):
        harmonised(tmp_path, gwas.assign(note="PR"), info="note")


def test_a_gwas_vcf_has_filter_and_si(tmp_path):
    records = (
        "1 10 rs1 A G . PASS AF=0.1 ES:SE:SI 0.2:0.1:0.9\n"
        "1 20 rs2 A G . q10 . ES:SE:SI 0.2:0.1:0.9\n"
        "1 30 rs3 A G . . . ES:SE:SI 0.2:0.1:0.2\n"
        "1 40 rs4 A G . . . ES:SE 0.2:0.1\n"
    )
    table, _, removed = harmonised(tmp_path, (VCF + records).replace(" ", "\t"))
    assert list(table["variant_id"]) == ["rs1", "rs4"]
    assert removed == {"flag": 1, "imputation": 1}


def test_every_column_of_flags_counts_and_genotyped_is_no_failure(tmp_path, gwas):
    gwas["ERRCODE"] = ["UNFINISHED", *["."] * 59]
    gwas["FILTER"] = ["PASS", "LowQual", "GENOTYPED", "PASS;GENOTYPED", ".", *["PASS"] * 55]
    assert dropped(gwas, harmonised(tmp_path, gwas)[0]) == [0, 1]
