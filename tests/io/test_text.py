import bz2
import datetime
import errno
import gzip
import io
import lzma
import tarfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from surgepic.errors import InputError
from surgepic.io.gene_sets import read_gene_list, read_gene_sets
from surgepic.io.tables import read as tables
from surgepic.io.tables.read import read_table
from surgepic.io.tables.text import read_blocks, read_lines
from tests.support.workbooks import workbook, zipped

ROWS = [["id", "Größe", "site"], ["007", 1.5, "Zürich “A”"], [1015, None, "5 µg"], ["b", 3, "x"]]
TEXT = "id\tGröße\tsite\r\n007\t1.5\tZürich “A”\r\n1015\t\t5 µg\r\nb\t3\tx\r\n"
PLAIN = TEXT.encode()
FORMS = {
    "utf-16.txt": TEXT.encode("utf-16"),
    "unmarked-utf-16.txt": TEXT.encode("utf-16-le"),
    "big-endian.txt": f"\ufeff{TEXT}".encode("utf-16-be"),
    "windows.txt": TEXT.encode("cp1252"),
    "windows.txt.gz": gzip.compress(TEXT.encode("cp1252")),
    "gzip-under-a-plain-name.tsv": gzip.compress(PLAIN),
    "unpacked-by-a-browser.tsv.gz": PLAIN,
    "table.bz2": bz2.compress(PLAIN),
    "table.zst": pa.compress(PLAIN, "zstd", asbytes=True),
    "mac.zip": zipped({"a/": "", "a/t.tsv": PLAIN, "__MACOSX/a/._t.tsv": "x", "a/.DS_Store": "x"}),
    "gzip-inside.zip": zipped({"t.tsv.gz": gzip.compress(TEXT.encode("utf-16"))}),
    "book.xlsx": workbook(Empty=[], Data=[["My small study"], *ROWS]),
    "book.zip": zipped({"book.xlsx": workbook(Data=ROWS)}),
}


def saved(folder, content, name="table.txt"):
    (folder / name).write_bytes(content)
    return folder / name


def tarred(content):
    packed, member = io.BytesIO(), tarfile.TarInfo("table.tsv")
    member.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_table(tmp_path, name):
    assert read_table(saved(tmp_path, FORMS[name], name)).to_dict("list") == {
        "id": ["007", "1015", "b"],
        "Größe": ["1.5", "", "3"],
        "site": ["Zürich “A”", "5 µg", "x"],
    }


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("label", ["é", "CD4\xa0T", "±°µ€", "Ærø ½", "“a”…"])
def test_a_label_is_the_same_in_every_block(tmp_path, monkeypatch, encoding, label):
    monkeypatch.setattr(tables, "BLOCK_BYTES", 1)
    labels = ["plain"] * 3000 + [label, *["plain"] * 3000, "São Tomé", label]
    content = "".join(f"{n}\t{text}\n" for n, text in [("n", "label"), *enumerate(labels)])
    assert read_table(saved(tmp_path, content.encode(encoding)))["label"].tolist() == labels


@pytest.mark.parametrize("name", ["utf-16.txt", "windows.txt", "mac.zip"])
@pytest.mark.parametrize("size", [1, 30, 1000])
def test_offsets_count_the_bytes_that_blocks_hold(tmp_path, name, size):
    blocks = read_blocks(saved(tmp_path, FORMS[name]), size=size, skip=PLAIN.index(b"1015"))
    assert b"".join(blocks) == PLAIN[PLAIN.index(b"1015") :]


def test_gene_lists_and_sets_come_in_these_forms_too(tmp_path):
    assert read_gene_list(saved(tmp_path, workbook(A=[["TP53"], [None], [7157]]))) == [
        "TP53",
        "7157",
    ]
    path = saved(tmp_path, "Größe\t\tB\tA\r\n".encode("utf-16"))
    assert read_gene_sets([path]) == {"Größe": {"A", "B"}}


def test_what_excel_spoilt_is_named(tmp_path):
    with pytest.raises(InputError, match=r"dates among its genes \(2024-09-02\)"):
        read_gene_list(saved(tmp_path, workbook(A=[["TP53"], [datetime.date(2024, 9, 2)]])))
    with pytest.raises(InputError, match="'#REF!' is not a number"):
        read_table(saved(tmp_path, workbook(A=[["id", "x"], ["a", "#REF!"]])), numeric=["x"])


UNREAD = {
    r"2 sheets with content \(One, Two\)": workbook(One=ROWS, Two=ROWS),
    r"a zip of 2 files \(a.tsv, README\)": zipped({"a.tsv": PLAIN, "README": "x"}),
    "a damaged workbook": zipped({"xl/workbook.xml": "<"}),
    "an .xls": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500),
    "an .rds": gzip.compress(b"X\n\0\0\0\3\0\4\2\2"),
    "an .RData": gzip.compress(b"RDX3\nX\n\0\0\0\3"),
    "a Parquet": pd.DataFrame({"a": [1]}).to_parquet(),
    "a tar archive": tarred(PLAIN),
    "with xz": lzma.compress(PLAIN),
    "a web page": b"\n<!DOCTYPE html>\n<title>404 Not Found</title>\n",
    "git lfs pull": b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n",
    "truncated or damaged .*zip": FORMS["mac.zip"][:-30],
    "truncated or damaged .*stream": gzip.compress(PLAIN)[:-20],
    "truncated or damaged .*utf": (TEXT * 200).encode("utf-16")[:-1],
    "not text .*x00": bytes(100),
    "not text .*xf6": PLAIN + TEXT.encode("cp1252"),
    "not text .*xc3": TEXT.encode("cp1252") + PLAIN,
}


@pytest.mark.parametrize("cause", UNREAD)
def test_what_stays_unread_gets_its_true_cause(tmp_path, cause):
    with pytest.raises(InputError, match=f"table.txt .*{cause}"):
        list(read_lines(saved(tmp_path, UNREAD[cause])))


def test_faults_of_the_system_are_not_called_truncation(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ESTALE, "Stale file handle")

    path = saved(tmp_path, PLAIN)
    (tmp_path / "link").symlink_to("gone")
    with pytest.raises(InputError, match="a link to nothing"):
        read_table(tmp_path / "link")
    with monkeypatch.context() as patch, pytest.raises(InputError, match="read: Stale file handle"):
        patch.setattr(Path, "open", fail)
        read_table(path)
    monkeypatch.setattr("os.access", lambda *_: False)  # root may read any file
    with pytest.raises(InputError, match="you lack permission"):
        read_table(path)
