"""Layouts that have no real example at hand, and headers that leave doubt."""

import gzip
import re
from math import log

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from surgepic.errors import InputError
from surgepic.gwas.harmonise import harmonise
from surgepic.io.gwas.columns import ALIASES, FREQUENCY_OF
from surgepic.io.gwas.read import read_gwas, stream_gwas
from surgepic.ledger import Ledger
from surgepic.plan.schema import load_schema
from surgepic.work.variants import SUMSTATS_COLUMNS, write_variants
from tests.support.gwas import harmonised, simulate_gwas
from tests.support.needs import ROOT

VCF = "##fileformat=VCFv4.2\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT study\n"


def read(folder, text, **options):
    return harmonised(folder, text.replace(" ", "\t"), **options)[0]


def values(table, columns):
    return table[columns.split()].to_numpy().tolist()


def test_ldsc_sumstats_leave_unmatched_rows_blank(tmp_path):
    table = read(tmp_path, "SNP A1 A2 Z N\nrs2 A G -1.5 900.0\nrs3    \nrs1 T C 0.25 800.0\n")
    assert values(table, "variant_id effect_allele z n") == [
        ["rs1", "T", 0.25, 800],
        ["rs2", "A", -1.5, 900],
    ]


def test_pgc_with_metadata_lines(tmp_path):
    table = read(
        tmp_path,
        '##fileFormat=PGCsumstatsVCFv1.0\n##contig=<ID=8,length=1>\n##note="a,b"\n'
        "CHROM ID POS A1 A2 FCAS FCON IMPINFO BETA SE PVAL NCAS NCON NEFF\n"
        "8 rs6 101592213 C T 0.93 0.927 0.96 0.0048 0.0175 0.7839 53386 77258 58749\n",
    )
    assert values(table, "effect_allele effect_allele_frequency beta se n") == [
        ["C", 0.927, 0.0048, 0.0175, 53386 + 77258]
    ]


def test_pgc_daner_has_its_sample_size_in_the_header(tmp_path):
    table = read(
        tmp_path,
        "CHR SNP BP A1 A2 FRQ_A_400 FRQ_U_600 INFO OR SE P\n1 rs1 5 I D 0.3 0.2 1 0.9 0.1 0.292\n",
    )
    assert values(table, "effect_allele effect_allele_frequency n") == [["I", 0.2, 1000]]
    assert table["beta"][0] == pytest.approx(log(0.9))


def test_gwas_vcf_with_changing_and_short_fields(tmp_path):
    records = (
        "1 10 rs1 A G . PASS . ES:SE:LP:AF:SS 0.2:0.1:1.342:0.3:700\n"
        "1 20 . C T . PASS . SE:ES:SS:AF 0.5:-0.25:800\n"
        "1 30 rs3 C T,G . PASS . ES:SE:SS 0.1,0.2:0.3,0.4:9,9\n"
        "1 40 rs4 C T . PASS . EZ:SS -2:900\n"
    )
    table = read(tmp_path, VCF + records, name="gwas.vcf")
    assert values(table, "variant_id effect_allele z n") == [
        ["rs1", "G", 2, 700],
        ["", "T", -0.5, 800],
        ["rs4", "T", -2, 900],
    ]


def test_plink_keeps_the_additive_test_and_follows_a1(tmp_path):
    sumstats, _, removed = harmonised(
        tmp_path,
        "#CHROM POS ID REF ALT A1 TEST OBS_CT BETA SE\n"
        "1 10 rs1 A G G ADD 50 0.2 0.1\n1 10 rs1 A G G AGE 50 9 0.1\n"
        "1 20 rs2 C T C SEX 50 9 0.1\n1 20 rs2 C T C add 50 -0.3 0.1\n",
    )
    assert values(sumstats, "effect_allele other_allele beta") == [
        ["G", "A", 0.2],
        ["C", "T", -0.3],
    ]
    assert removed == {"test": 2}


@pytest.mark.parametrize(
    ("header", "columns", "effect", "frequency"),
    [
        ("A1 A2 FRQ", {}, "A", 0.25),
        ("A1 A2 A1FREQ", {"effect_allele": "A2"}, "G", 0.75),
        ("A1 A2 A1FREQ", {"other_allele": "a1"}, "G", 0.75),
        ("A1 A2 AF2", {"effect_allele": "A1"}, "A", 0.75),
        ("REF ALT af_alt", {}, "G", 0.25),
        ("REF ALT af_alt", {"effect_allele": "REF"}, "A", 0.75),
        ("Allele1 Allele2 Freq1", {}, "A", 0.25),
        ("Allele1 Allele2 AF_Allele2", {}, "G", 0.25),
        ("ALLELE0 ALLELE1 A1FREQ", {}, "G", 0.25),
        ("EA NEA EAF", {"other_allele_frequency": "EAF"}, "A", 0.75),
        ("EA NEA EAF", {"effect_allele_frequency": "none"}, "A", np.nan),
        ("EA NEA FCON", {}, "A", 0.25),
        ("A1 A2 FCON", {"effect_allele": "A2"}, "G", 0.75),
        ("EA NEA MAF", {}, "A", np.nan),
        (
            "x y f",
            {"effect_allele": "y", "other_allele": "x", "effect_allele_frequency": "f"},
            "G",
            0.25,
        ),
    ],
)
def test_the_frequency_follows_its_allele(tmp_path, header, columns, effect, frequency):
    table = read(tmp_path, f"SNP {header} BETA SE\nrs1 a g 0.25 -0.2 0.1\n", **columns)
    assert values(table, "effect_allele z") == [[effect, -2]]
    np.testing.assert_equal(table["effect_allele_frequency"][0], frequency)


def test_the_catalogs_own_columns_are_not_mixed_with_its_harmonised_ones(tmp_path):
    text = (
        "hm_rsid hm_effect_allele hm_other_allele hm_beta effect_allele other_allele beta "
        "effect_allele_frequency standard_error\nrs1 A G 0.2 G A -0.2 0.9 0.1\n"
    )
    assert values(read(tmp_path, text), "effect_allele z") == [["A", 2]]
    assert read(tmp_path, text)["effect_allele_frequency"].isna().all()
    own = read(tmp_path, text, effect_allele="effect_allele")
    assert values(own, "effect_allele other_allele z") == [["G", "A", -2]]
    with pytest.raises(InputError, match="hm_"):
        read(tmp_path, text, beta="beta")


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("SNP Allele1 Allele2 BETA SE\nrs1 A G 1 1\n", {}, "effect_allele: Allele2"),
        (
            "SNP A1 A2 AF2 BETA SE\nrs1 A G 0.1 1 1\n",
            {},
            "whether the effects are for A1 or for A2",
        ),
        ("SNP REF ALT risk_allele BETA SE\nrs1 A G A 1 1\n", {}, "effect_allele: risk_allele"),
        ("SNP major minor BETA SE\nrs1 A G 1 1\n", {}, "effect_allele: NAME, other_allele: NAME"),
        ("SNP A1 OR P\nrs1 A 1 1\n", {}, "recognised as the other allele"),
        ("SNP A1 A2 P\nrs1 A G 0.5\n", {}, "a signed effect"),
        (
            "SNP A1 A2 BETA SE\nrs1 A G 1 1\n",
            {"se": "StdErr"},
            "'StdErr', which is not in the header",
        ),
        (
            "SNP A1 A2 BETA SE\nrs1 A G 1 1\n",
            {"effect_allele": "A1", "other_allele": "A1"},
            "no variant is left",
        ),
        ("SNP A1 A2 BETA SE\nrs1 A G 1 1\n", {"beta": "A1"}, "A1"),
        ("SNP A1 A2 BETA SE\nrs1 A G 1 1\n", {"variant_id": "SE", "se": "SE"}, "both"),
        ("SNP A1 A2 BETA SE beta\nrs1 A G 1 1 2\n", {}, "BETA and beta"),
        ("SNP A1 A2 BETA SE\n", {}, "no variants"),
        ("SNP A1 A2 BETA SE\nrs1 A G high 1\n", {}, "'high' is not a number"),
        ("SNP A1 A2 BETA SE P\nrs1 A G 1 1 7.5\n", {}, "neg_log10_p: P"),
        ("CHR POS A1 A2 BETA SE\n1 0.35 A G 1 1\n", {}, "0.35 is not a base-pair position"),
        ("SNP A1 A2 TEST BETA SE\nrs1 A G DOM 1 1\n", {}, "holds DOM but no ADD"),
        (VCF + "1 1 . A G . . . GT 0/1\n", {}, "a signed effect"),
        (VCF.replace("study", "one two") + "1 1 . A G . . . ES 1 2\n", {}, "one study"),
        (VCF, {}, "no variants"),
    ],
)
def test_doubt_stops_with_the_file_and_the_fix(tmp_path, text, columns, message):
    with pytest.raises(InputError, match=rf"(?s)gwas\.tsv.*{re.escape(message)}"):
        read(tmp_path, text, **columns)


def test_p_values_beyond_a_float(tmp_path):
    table = read(
        tmp_path,
        "SNP A1 A2 BETA P\nrs1 A G -0.5 3e-2000\n"
        "rs2 A G 0.1 1e-320\nrs3 A G 0.1 0.05\nrs4 A G 1 0\n",
    )
    np.testing.assert_allclose(
        table["log10_p"], [-2000 + np.log10(3), -320, np.log10(0.05), -323.3]
    )
    assert table["z"][0] < -95
    assert table["z"][2] == pytest.approx(stats.norm.isf(0.025))
    np.testing.assert_allclose(table["beta"] / table["se"], table["z"])


@pytest.mark.parametrize("logarithm", ["1234.5", "-1234.5"])
def test_logarithms_of_either_sign(tmp_path, logarithm):
    table = read(tmp_path, f"SNP A1 A2 OR LOG10P\nrs1 A G 0.5 {logarithm}\n")
    assert table["log10_p"][0] == pytest.approx(-1234.5)
    assert table["z"][0] < 0


def test_sites_come_from_ids_where_the_columns_fail(tmp_path):
    table = read(
        tmp_path,
        "SNP CHR BP A1 A2 Z N\nchr2_30_A_G NA NA A G 1 900\n2:20:A:G chr02 NA A G -1 900\n"
        "1:99 chr1 1e+05 A G 1 900\nrs5 chrx 0 A G 1 900\n",
    )
    assert values(table, "chrom pos") == [["X", 0], ["1", 100000], ["2", 20], ["2", 30]]


@pytest.mark.parametrize("damage", ["empty", "gzip", "row", "absent"])
def test_missing_empty_and_truncated_files(tmp_path, damage):
    text = simulate_gwas().to_csv(sep="\t", index=False).encode()
    path = tmp_path / ("gwas.tsv.gz" if damage == "gzip" else "gwas.tsv")
    content = {"empty": b"", "gzip": gzip.compress(text)[:-500], "row": text[:-40]}
    if damage in content:
        path.write_bytes(content[damage])
    with pytest.raises(InputError, match=r"gwas\.tsv.*(empty|truncated|does not exist)"):
        read_gwas(path)


def test_written_tables_read_back_as_plain_columns(tmp_path):
    expected, _, _ = harmonised(tmp_path, simulate_gwas().drop(columns="EAF"))
    table, _ = harmonise(
        stream_gwas(tmp_path / "gwas.tsv", tmp_path), None, n=None, ledger=Ledger()
    )
    write_variants(table, SUMSTATS_COLUMNS, tmp_path / "sumstats.parquet")
    found = pd.read_parquet(tmp_path / "sumstats.parquet", filters=[("chrom", "==", "10")])
    expected = expected.query("chrom == '10'").reset_index(drop=True)
    pd.testing.assert_frame_equal(found, expected)


def test_the_manual_and_the_schema_know_every_alias_and_role():
    manual = set(re.findall(r"[\w()]+", (ROOT / "docs/gwas.md").read_text()))
    assert set(" ".join([*ALIASES.values(), *FREQUENCY_OF.values()]).split()) <= manual
    trait = load_schema()["properties"]["traits"]["additionalProperties"]["properties"]
    assert set(trait["columns"]["propertyNames"]["enum"]) <= ALIASES.keys()


@pytest.mark.parametrize("pair", ["A1 A2", "REF ALT"])
def test_a_column_of_effect_alleles_overrules_the_pair_beside_it(tmp_path, pair):
    table = read(tmp_path, f"SNP {pair} EffectAllele BETA SE\nrs1 A G A 2 1\nrs2 C T T 3 1\n")
    assert values(table, "effect_allele other_allele z") == [["A", "G", 2], ["T", "C", 3]]


def test_named_columns_win_over_their_alternatives_in_the_header(tmp_path):
    text = "SNP A1 A2 BETA firth LOG10P N ill well\nrs1 A G 1 0.01 9 5000 100 200\n"
    table = read(tmp_path, text, p="firth", n_cases="ill", n_controls="well")
    np.testing.assert_allclose(values(table, "log10_p n"), [[-2, 300]])


@pytest.mark.parametrize(
    ("text", "fraction"),
    [
        ("SNP EA NEA BETA SE N_CASES N_CONTROLS\nrs1 A G 0.1 0.1 100 9900\n", 0.01),
        ("SNP A1 A2 FRQ_A_400 FRQ_U_600 OR SE\nrs1 A G 0.3 0.2 0.9 0.1\n", 0.4),
        ("SNP EA NEA BETA SE N\nrs1 A G 0.1 0.1 10000\n", np.nan),
    ],
)
def test_counts_of_cases_and_controls_give_the_case_fraction(tmp_path, text, fraction):
    assert read(tmp_path, text)["case_fraction"].item() == pytest.approx(fraction, nan_ok=True)


def test_gwas_vcf_with_counts_and_ids_as_its_later_versions_have_them(tmp_path):
    head = VCF.replace("#CHROM", "##trait=<ID=T,TotalSamples=8000,TotalCases=400>\n#CHROM")
    records = (
        "1 20 . C T . PASS AF=0.1;RSID=rs2 NS:NC:ES:SE 7000:350:0.1:0.1\n"
        "1 10 own A G . . RSID=rs1 ES:SE:NC:NS 0.2:0.1:350:7000\n"
    )
    table = read(tmp_path, head + records)
    assert values(table, "variant_id n") == [["own", 7000], ["rs2", 7000]]
    np.testing.assert_allclose(table["case_fraction"], 0.05)
    table = read(tmp_path, head + "1 20 . C T . PASS . ES:SE 0.1:0.1\n")
    np.testing.assert_allclose(values(table, "n case_fraction"), [[8000, 0.05]])
    only_cases = head.replace("TotalSamples=8000,", "") + "1 20 . C T . PASS . ES:SE 0.1:0.1\n"
    assert read(tmp_path, only_cases)["n"].isna().all()


@pytest.mark.parametrize("with_rsids", [False, True])
def test_neale_lab_files_count_the_last_allele_of_the_id(tmp_path, with_rsids):
    gwas = simulate_gwas()
    table = pd.DataFrame(
        {
            "variant": gwas.CHR + ":" + gwas.BP.astype(str) + ":" + gwas.NEA + ":" + gwas.EA,
            "minor_allele": gwas.EA.where(gwas.EAF < 0.5, gwas.NEA),
            "minor_AF": np.minimum(gwas.EAF, 1 - gwas.EAF),
            "n_complete_samples": gwas.N,
        }
    ).assign(beta=gwas.BETA, se=gwas.SE, pval=gwas.P, **{"rsid": gwas.SNP} if with_rsids else {})
    found = harmonised(tmp_path, table.sample(frac=1, random_state=1))[0]
    expected = harmonised(tmp_path, gwas)[0]
    ignored = [] if with_rsids else ["variant_id"]
    pd.testing.assert_frame_equal(found.drop(columns=ignored), expected.drop(columns=ignored))


def test_other_ids_give_alleles_only_when_asked(tmp_path):
    text = "SNP tested BETA SE\n1:5:A:G A 2 1\nchr1_6_C_TT_b38 TT -3 1\nrs7 A 1 1\n"
    with pytest.raises(InputError, match="1:500:OTHER:EFFECT"):
        read(tmp_path, text)
    table = read(tmp_path, text, effect_allele="SNP")
    assert values(table, "effect_allele other_allele") == [["G", "A"], ["TT", "C"]]
    table = read(tmp_path, text, effect_allele="tested", other_allele="SNP")
    assert values(table, "effect_allele other_allele") == [["A", "G"], ["TT", "C"]]


@pytest.mark.parametrize("pair", ["reference_allele alternative_allele", "REF ALT"])
@pytest.mark.parametrize("named", [False, True])
def test_the_other_allele_is_whichever_of_the_site_is_left(tmp_path, pair, named):
    text = f"SNP {pair} effect_allele BETA SE\nrs1 A G A 2 1\nrs2 C T T 3 1\n"
    table = read(tmp_path, text, **{"other_allele": pair.split()[0]} if named else {})
    assert values(table, "effect_allele other_allele") == [["A", "G"], ["T", "C"]]


@pytest.mark.parametrize("mark", ["LP", "END", "IMPUTATION_SNP"])
def test_a_file_from_mungesumstats_is_not_read_as_counting_a1(tmp_path, mark):
    text = f"SNP CHR BP A1 A2 FRQ BETA SE {mark}\nrs1 1 5 A G 0.2 0.2 0.1 1.342\n"
    with pytest.raises(InputError, match="for A1 or for A2"):
        read(tmp_path, text)
    table = read(tmp_path, text, effect_allele="A2")
    assert values(table, "effect_allele effect_allele_frequency z") == [["G", 0.2, 2]]


def test_a_total_and_the_cases_give_the_case_fraction(tmp_path):
    table = read(tmp_path, "SNP EA NEA BETA SE N N_CASES\nrs1 A G 0.1 0.1 8000 2000\n")
    assert values(table, "n case_fraction") == [[8000, 0.25]]
