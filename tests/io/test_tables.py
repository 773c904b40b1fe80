import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surgepic import limits
from surgepic.errors import InputError
from surgepic.io.tables import read as tables
from surgepic.io.tables import text
from surgepic.io.tables.matrix import read_matrix
from surgepic.io.tables.read import read_layout, read_table
from tests.support.needs import shared

CLEAN = {"id": ["007", "b", "NA"], "label": ["x", "y", "x"], "value": [1.5, -0.25, np.nan]}
SAVED_AS = {
    "semicolons, decimal commas": "id;label;value\n007;x;1,5\nb;y;-0,25\nNA;x;\n",
    "aligned": "  id  label   value \n 007      x     1.5 \n   b\ty  -0.25\n  NA   x   NA\n",
    "spaces in the header only": "id label value\n007\tx\t1.5\nb\ty\t-0.25\nNA\tx\t.\n",
    "commas and spaces": "id, label, value\n007, x, 1.5\nb, y, -0.25\nNA, x, NA",
    "a title": "My study of ten men\nid\tlabel\tvalue\n007\tx\t1.5\nb\ty\t-0.25\nNA\tx\tNA\n",
    "a short title": "My study\nid\tlabel\tvalue\n007\tx\t1.5\nb\ty\t-0.25\nNA\tx\tNA\n",
    "spaces, decimal commas": "id label value\n007 x 1,5\nb y -0,25\nNA x NA\n",
    "Excel": "Study,,\nDate:,2024,\n,,\nid,label,value\n007,x,1.5\n,,\nb,y,-0.25\nNA,x,\n,,\n",
    "notes": "##a=b,c\n# by me\n#id\tlabel\tvalue\n007\tx\t1.5\nb\ty\t-0.25\n# x\nNA\tx\tnan\n",
    "delimiter ending rows": "id,label,value\n007,x,1.5,\nb,y,-0.25,\nNA,x,NA,\n",
    "delimiter ending the header": "id,label,value,\n007,x,1.5\nb,y,-0.25\nNA,x,NA\n",
    "numbered, R": '"id" "label" "value"\n"1" "007" "x" 1.5\n"2" "b" "y" -0.25\n"3" "NA" "x" NA\n',
    "numbered by pandas": ",id,label,value\n0,007,x,1.5\n1,b,y,-0.25\n2,NA,x,\n",
    "joined": "id,label,value\n007,x,1.5\nid,label,value\nb,y,\N{MINUS SIGN}0.25\nNA,x,\n",
}


def saved(folder, content, name="table.txt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("form", SAVED_AS)
def test_tables_as_people_save_them(tmp_path, form):
    table = read_table(saved(tmp_path, SAVED_AS[form]), numeric=["value"])
    pd.testing.assert_frame_equal(table, pd.DataFrame(CLEAN))


LABEL = st.text("abé01 ,;\"'#-", min_size=1, max_size=6).map(lambda label: f"x{label}x")


@settings(max_examples=150)
@given(
    rows=st.lists(st.tuples(LABEL, st.floats(allow_nan=False), LABEL), min_size=2, max_size=6),
    delimiter=st.sampled_from("\t,; "),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], [""], ["A table of expression values", ""], ["## source=x"]]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    compressed=st.booleans(),
)
def test_any_dialect_gives_back_the_values(
    tmp_path_factory, rows, delimiter, ending, quoting, above, encoding, compressed
):
    rows = [(" ".join(a.split()), number, " ".join(b.split())) for a, number, b in rows]
    written = io.StringIO(newline="")
    written.writelines(line + ending for line in above)
    writer = csv.writer(written, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([("id", "value", "label"), *rows])
    content = written.getvalue().encode(encoding)
    folder = tmp_path_factory.getbasetemp()
    path = saved(folder, gzip.compress(content), "t.gz") if compressed else saved(folder, content)
    table = read_table(path, numeric=["value"])
    assert list(table.columns) == ["id", "value", "label"]
    assert list(table.itertuples(index=False, name=None)) == rows


@pytest.mark.parametrize(
    "content",
    [
        "gene\t01\t02\ng1\t1\t2\ng2\t3\tNA\n",
        "01\t02\ng1\t1\t2\ng2\t3\tNA\n",
        '"","01","02"\n"g1",1,2\n"g2",3,NA\n',
        "#1.2\n2\t2\nName\tDescription\t01\t02\ng1\tone gene\t1\t2\ng2\tna\t3\t\n",
        "#1.3\n2\t2\t1\t1\nid\tkind\t01\t02\nsex\tna\tm\tf\ng1\ta\t1\t2\ng2\tb\t3\tNaN\n",
        "# featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\t01\t02\n"
        "g1\t1;1\t5;9\t7;12\t+;+\t7\t1\t2\ng2\t1\t5\t7\t+\t3\t3\tNA\n",
        "gene\t01\t02\ng1\t1\t2\ng2\t3\tNA\n__no_feature\t900\t800\nTotal\t904\t802\n",
        "gene,Entrez ID,gene_length,01,Symbol,02,rowMeans\ng1,7157,900,1,A,2,1.5\ng2,1,80,3,B,,3\n",
    ],
)
def test_matrices(tmp_path, content):
    expected = pd.DataFrame([[1, 2], [3, np.nan]], ["g1", "g2"], ["01", "02"], float)
    matrix = read_matrix(saved(tmp_path, content))
    pd.testing.assert_frame_equal(matrix, expected, check_names=False)


def test_one_column_with_row_names_from_r(tmp_path):
    table = read_table(saved(tmp_path, "donor\ns1\td1\ns2\td2\n"))
    assert table.to_dict("list") == {"row_name": ["s1", "s2"], "donor": ["d1", "d2"]}


def test_spaces_in_the_row_names_of_one_column(tmp_path):
    table = read_table(saved(tmp_path, "count\nT cell\t35\nB cell\t12\n"))
    assert table.to_dict("list") == {"row_name": ["T cell", "B cell"], "count": ["35", "12"]}


def test_row_names_from_r_never_shift_the_columns_when_the_last_is_blank(tmp_path):
    path, rows = tmp_path / "samples.tsv", [f"s{n}\td{n}\t" for n in range(300)]
    path.write_text("\n".join(['"donor"\t"note"', *(f'{row}""' for row in rows)]))
    with pytest.raises(InputError, match="the first column or the last lacks a name"):
        read_table(path)
    path.write_text("\n".join(["donor\tnote", *rows, "s\td\tlate"]))
    with pytest.raises(InputError, match=r"one more field.*'late'"):
        read_table(path, columns=["donor"])
    path.write_text("\n".join(["sample\tdonor", *rows]))
    assert read_table(path)["donor"][:2].tolist() == ["d0", "d1"]


def test_a_row_of_labels_is_not_taken_for_the_header(tmp_path):
    path = saved(tmp_path, "id s1 s2 s3\nsex m f m\nage 30 40 50\n")
    assert read_layout(path).columns == ["id", "s1", "s2", "s3"]


def test_small_blocks_and_first_rows_agree_with_pandas(monkeypatch):
    path = shared("data/gene_scores/HDL_UKB.magma.genes.out.gz")
    expected = pd.read_csv(path, sep=r"\s+", dtype=str).astype({"P": float})
    monkeypatch.setattr(tables, "BLOCK_BYTES", 50_000)
    options = {"columns": ["P", "GENE"], "numeric": ["P"]}
    pd.testing.assert_frame_equal(read_table(path, **options), expected[["P", "GENE"]])
    pd.testing.assert_frame_equal(read_table(path, rows=7, **options), expected[["P", "GENE"]][:7])


def test_rows_may_start_with_a_hash():
    path = shared("data/coloc/rheumatoid_arthritis.tsv.gz")
    assert read_table(path).shape == pd.read_csv(path, sep="\t").shape


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n", "no header"),
        ("gene\ta\tb\n", "no rows"),
        ("gene\ng1\ng2\n", "no columns of values"),
        ("gene\ta\tb\ng1\t1\t2\ng2\t1\t2\ng3\t1", "'g3\t1' has 2 fields, not 3"),
        ("gene\ta\tb\ng1\t1\t2\ng2\t#DIV/0!\t2\n", "column 'a': '#DIV/0!' is not a number"),
        ("gene\ta\tb\ng1\t1,234\t2\ng2\t12\t2\n", "decimals or thousands"),
        ("gene\ta\ta\ng1\t1\t2\n", "duplicate column names: a"),
        ("#1.2\n3\t1\nName\tDescription\ta\ng1\tx\t1\n", "states 3 rows but has 1"),
        ("TP53\t8.1\t0.2\nA1BG\t4.8\t8.4\n", "no header: it starts with TP53, 8.1, 0.2"),
        ("GAPDH,7,0,NA\nA1BG,4,8,1\n", "no header"),
        ("GENE1 0 1 2\nGENE2 4 8 1\n", "no header"),
        ("Mean by cluster\ngene 7 3\ng1 0.5 2\n", "the line with by, cluster or the next"),
        ("gene\ta\nTP53\t1\n2-Sep\t1\nMar-01\t1\n", r"dates among its genes \(2-Sep, Mar-01"),
        ("a,b,\ng1,1,2\ng2,3,4\n", "the first column or the last lacks a name"),
    ],
)
def test_bad_tables_are_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=f"table.txt.*{message}"):
        read_matrix(saved(tmp_path, content))


def test_an_open_quote_does_not_swallow_rows(tmp_path):
    with pytest.raises(InputError, match="quote is never closed"):
        read_table(saved(tmp_path, 'id,note\na,fine\nb,"oops\nc,fine\nd,fine\n'))


def test_missing_and_truncated_files(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_table(tmp_path / "absent.tsv")
    whole = shared("data/yeast/expression.tsv.gz").read_bytes()
    with pytest.raises(InputError, match="truncated"):
        read_table(saved(tmp_path, whole[: len(whole) // 2], "half.tsv.gz"))


def test_an_endless_line_is_refused(tmp_path):
    path = saved(tmp_path, gzip.compress(b"a" * 2 * limits.LINE_BYTES.most, 1), "long.gz")
    with pytest.raises(InputError, match="bytes in one line, over the limit"):
        next(text.read_lines(path))


@pytest.mark.parametrize("stray", ["NA", "3"])
@pytest.mark.parametrize(
    ("header", "mark"), [("id site", " "), ("#id\tsite", "\t"), ("site", "\t")]
)
def test_a_stray_value_does_not_make_the_first_row_a_header(tmp_path, header, mark, stray):
    sites = ["north", stray, "south", "north"]
    rows = "".join(f"d{letter}{mark}{site}\n" for letter, site in zip("abcd", sites, strict=True))
    assert list(read_table(saved(tmp_path, f"{header}\n{rows}"))["site"]) == sites


@pytest.mark.parametrize(
    ("first", "second", "rest"),
    [
        ("My small study", "id\tsex\tage", "d1\tm\t40\nd2\tf\t51"),
        ("Date:\t2024", "id\tsex\tage", "d1\tm\t40\nd2\tf\t51"),
        ("sex\tage", "d1\tm\tunknown", "d2\tf\t40\nd3\tf\t51"),
        ("#id\tsex\tage", "d1\tm\tunknown", "d2\tf\t40\nd3\tf\t51"),
        ("# counts, raw, v2", "gene,7,3", "g1,5,6\ng2,1,0"),
        ("#id age", "d1\t40", "d2\t51\nd3\t36"),
        ("# made by me", "#id sex age", "d1 m 40\nd2 f 51"),
        ("gene Whole blood Liver", "g1 3 4", "g2 5 6\ng3 7 8"),
    ],
)
def test_two_lines_that_could_be_the_header_are_both_quoted(tmp_path, first, second, rest):
    with pytest.raises(InputError, match="could be the header") as refusal:
        read_table(saved(tmp_path, f"{first}\n{second}\n{rest}\n"))
    assert f"line 1 ({first!r}) or line 2 ({second!r})" in str(refusal.value)
    assert len(read_table(saved(tmp_path, f"##{first}\n{second}\n{rest}\n"))) == 2


@pytest.mark.parametrize("mark", " \t,;")
def test_a_first_row_of_words_is_a_row(tmp_path, mark):
    content = "donor sex age\nd9 m unknown\nd2 f 40\nd3 f 51\n".replace(" ", mark)
    assert read_table(saved(tmp_path, content))["age"].tolist() == ["unknown", "40", "51"]


def test_a_note_beside_one_row_does_not_make_it_the_header(tmp_path):
    content = "id,age,,\nd1,40,,check this\nd2,51,,\nd3,36,,\n"
    assert read_table(saved(tmp_path, content))["age"].tolist() == ["40", "51", "36"]


@pytest.mark.parametrize(
    "header", ["gene,0,1,2", ",2,0,1", "Gene ID,1015,7,1.10", "marker,1,2,3", "gene,END,GC,MG"]
)
def test_samples_and_cell_types_may_have_any_name(tmp_path, header):
    matrix = read_matrix(saved(tmp_path, f"{header}\ng2,4,5,6\ng1,7,8,9\n"))
    assert list(matrix.columns) == header.split(",")[1:]
    assert matrix.loc["g2"].tolist() == [4, 5, 6]


def test_endothelial_cells_are_not_the_end_of_a_gene(tmp_path):
    matrix = read_matrix(saved(tmp_path, "gene,start,end,END,MG\ng1,100,900,1,2\n"))
    assert matrix.loc["g1"].to_dict() == {"END": 1, "MG": 2}


def test_rows_of_totals_do_not_make_the_first_rows_look_like_the_whole(tmp_path):
    rows = "".join(f"g{n}\t{n}\n" for n in range(50))
    path = saved(tmp_path, f"gene\ts1\nN_unmapped\t9\nN_noFeature\t9\n{rows}")
    assert read_matrix(path, rows=3)["s1"].to_dict() == {"g0": 0, "g1": 1, "g2": 2}


@pytest.mark.parametrize("mark", " \t,")
@pytest.mark.parametrize(
    "content", ["id age sex\nAnn 40 m\nBo 51 f\n", "line site sex\nd1 north m\nd20 south f\n"]
)
def test_a_header_may_start_with_a_hash_and_a_space(tmp_path, content, mark):
    table = read_table(saved(tmp_path, "# " + content.replace(" ", mark)))
    assert [list(table), *table.to_numpy().tolist()] == list(map(str.split, content.splitlines()))
