import numpy as np
import pandas as pd
import pytest

from surgepic.cells.annotations import summarise
from surgepic.cohort.covariates import encode_covariates
from surgepic.errors import InputError
from surgepic.io.counts.metadata import typed_obs
from surgepic.io.expression import Expression, read_expression
from surgepic.io.samples import read_covariates, read_samples
from surgepic.ledger import Ledger
from surgepic.stages.samples import (
    covariate_table,
    gene_annotation,
    table_samples,
    without_uncovered,
)
from surgepic.values import infer_types

SAMPLES = pd.DataFrame({"sample_id": ["a1", "a2", "b1"], "donor_id": ["01", "01", "02"]})
DESCRIBED = "id who tissue\n" + "".join(f"s{i} 0{i // 2} {'xy'[i % 2]}\n" for i in range(12))


def saved(folder, content, name="file.txt"):
    (folder / name).write_text(content)
    return folder / name


def select(folder, values=None, **changes):
    if values is None:
        values = pd.DataFrame(0.0, ["g"], [f"s{i}" for i in range(1, 13)])
    settings = {
        "samples": saved(folder, DESCRIBED, "samples.txt"),
        "donor": "who",
        "keep": {},
        "covariates": None,
        "genotyped": ["00", "01", "02", "03", "04", "09"],
        "ledger": Ledger(),
    }
    return table_samples("x.tsv", Expression(values, None), **settings | changes)


@pytest.mark.parametrize(
    "content",
    [
        "id sex age\nb1 f 5\na1 m 3\nz m 9\na2 m 3\n",
        "id b1 a2 a1\nsex f m m\nage 5 3 3\n",
        "id sex age\n02 f 5\n01 m 3\n",
        "02 01 03\nsex f m m\nage 5 3 1\n",
        "#FID IID sex age\n0 02 f 5\n0 01 m 3\n",
    ],
)
def test_covariates_of_samples_or_donors_in_rows_or_columns(tmp_path, content):
    table = read_covariates(saved(tmp_path, content), SAMPLES)
    assert table.to_dict("list") == {"sex": ["m", "m", "f"], "age": ["3", "3", "5"]}


def test_covariate_ids_that_fit_samples_and_donors_must_be_labelled(tmp_path):
    samples = pd.DataFrame({"sample_id": ["1", "2", "3"], "donor_id": ["1", "1", "2"]})
    with pytest.raises(InputError, match="sample_id or donor_id"):
        read_covariates(saved(tmp_path, "id age\n1 30\n2 40\n"), samples)
    table = read_covariates(saved(tmp_path, "donor_id age\n1 30\n2 40\n"), samples)
    assert list(table["age"]) == ["30", "30", "40"]


def test_a_partial_overlap_lists_who_is_left_out(tmp_path):
    ledger = Ledger()
    covariates = saved(tmp_path, "id age\n00 1\n01 2\n02 3\n03 4\n")
    kept, left_out = select(tmp_path, keep={"tissue": ["y"]}, covariates=covariates, ledger=ledger)
    assert list(kept["sample_id"]) == ["s1", "s3", "s5", "s7"]
    reasons = left_out.set_index("id")["reason"]
    assert reasons["s12"] == "not in the sample table"
    assert reasons["s0"] == "not in the expression table"
    assert "keep" in reasons["s2"]
    assert reasons["s11"] == reasons["05"] == "no genotypes"
    assert reasons["s9"] == reasons["04"] == "not in the covariate file"
    assert "no expression" in reasons["09"]
    counts = ledger.table().query("unit == 'samples'")
    assert [12, *counts["after"]] == [*counts["before"], 4]


def test_cells_take_their_donors_covariates(tmp_path):
    path = saved(tmp_path, "id age\n01 30\n")
    kept, left_out = without_uncovered(SAMPLES, path, Ledger(), unit="cells")
    assert (list(kept["sample_id"]), list(left_out["id"])) == (["a1", "a2"], ["02"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"genotyped": ["NA1", "NA2"]}, "such as 00.*such as NA1.*share no IDs"),
        ({"donor": None}, "set `donor`"),
        ({"donor": "woh"}, "Did you mean 'who'"),
        ({"samples": None}, "needs a `samples` table"),
        ({"keep": {"tissue": ["x", "Y"]}}, "asks for tissue 'Y'.*holds x, y"),
        ({"genotyped": ["00", "01"]}, "only 2 donors"),
        ({"values": pd.DataFrame(0.0, ["s1", "s2"], ["g1", "g2"])}, "transposed"),
    ],
)
def test_files_that_do_not_join(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        select(tmp_path, **changes)


def test_under_five_percent_of_donors_stops(tmp_path):
    values = pd.DataFrame(0.0, ["g"], [f"d{i}" for i in range(100)])
    overlapping = {n: [f"d{i}" for i in range(100 - n, 300)] for n in (4, 5)}
    with pytest.raises(InputError, match="share only 4"):
        select(tmp_path, values, samples=None, donor=None, genotyped=overlapping[4])
    kept, _ = select(tmp_path, values, samples=None, donor=None, genotyped=overlapping[5])
    assert len(kept) == 5


def test_the_donor_column_may_be_called_sample_id(tmp_path):
    values = pd.DataFrame(0.0, ["g"], ["1", "2", "3"])
    samples = saved(tmp_path, "library,sample_id\n1,2\n2,3\n3,1\n")
    kept, _ = select(tmp_path, values, samples=samples, donor="sample_id", genotyped=list("123"))
    assert list(kept["donor_id"]) == ["2", "3", "1"]


def test_a_second_header_row_of_types_is_not_a_sample(tmp_path):
    path = saved(tmp_path, "NAME,kind,score\nTYPE,group,numeric\na,T,0.5\nb,B,2\n")
    table = infer_types(read_samples(path))
    assert table.to_dict("list") == {"sample_id": ["a", "b"], "kind": ["T", "B"], "score": [0.5, 2]}


def test_an_unclear_comma_stops_the_run_only_where_the_column_is_used():
    table = infer_types(SAMPLES.assign(reads=["1,234", "12,345", "1,234"]))
    assert list(table["reads"]) == ["1,234", "12,345", "1,234"]
    with pytest.raises(InputError, match="decimals or thousands"):
        encode_covariates(table[["reads"]], Ledger())


def test_a_bed_of_whole_genes_takes_its_strands_from_the_annotation(tmp_path):
    bed = saved(tmp_path, "#chr start end id a b\n1 9 500 g1 1 2\n1 19 900 g2 3 4\n", "x.bed")
    genes = saved(tmp_path, "gene_id chrom start end strand symbol\ng2 1 20 900 - B\n")
    annotated = gene_annotation(bed, read_expression(bed), genes)
    assert annotated[["symbol", "tss"]].to_numpy().tolist() == [["", 10], ["B", 900]]
    alone = gene_annotation(bed, read_expression(bed), None)
    assert alone[["symbol", "tss"]].to_numpy().tolist() == [["", 10], ["", 20]]


def test_numbered_categories_of_cells_are_groups_and_their_numbers_are_quantities():
    obs = pd.DataFrame({"site": pd.Categorical([1, 2, 10] * 2), "age": [30, 41, 52] * 2})
    samples = summarise(typed_obs(obs), np.arange(6))
    encoded = encode_covariates(covariate_table(samples, None, ["site", "age"]), Ledger())
    assert list(encoded) == ["site=10", "site=2", "age"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("02 f north\n01 m south\n", "has no header"),
        ("fam2 02 5\nfam1 01 3\n", "has no header"),
        ("77 0.3 51\n02 0.1 5\n01 0.2 3\n", "no header"),
        ("Our small study\nid sex age\n02 f 5\n01 m 3\n", "could be the header"),
    ],
)
def test_covariates_whose_first_line_is_no_header(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_covariates(saved(tmp_path, content), SAMPLES)


def test_a_sample_table_without_a_header_does_not_lose_its_first_sample(tmp_path):
    path = saved(tmp_path, "".join(f"s{i} x\n" for i in range(12, 0, -1)))
    with pytest.raises(InputError, match="no header: it starts with the sample s12"):
        select(tmp_path, samples=path, donor=None, genotyped=[f"s{i}" for i in range(13)])


def test_the_missing_integer_of_r_is_missing_in_a_sample_table(tmp_path):
    table = infer_types(read_samples(saved(tmp_path, "id age\nb 30\na -2147483648\n")))
    np.testing.assert_array_equal(table["age"], [30, np.nan])


@pytest.mark.parametrize("header", ["patient,0,1", "line,1,2", "patient,7,3"])
def test_covariates_may_be_numbered(tmp_path, header):
    table = read_covariates(saved(tmp_path, f"{header}\n02,0.1,5\n01,0.2,3\n"), SAMPLES)
    assert list(table) == header.split(",")[1:]
