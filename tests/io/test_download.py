import gzip
import hashlib
import os
import socket

import pytest

from surgepic.errors import InputError
from surgepic.io.download import download
from surgepic.plan.downloads import Downloads, url_of
from tests.support.server import serve

BODY = b"gene_id\tliver\n" * 1000
CHECKSUM = f"sha256:{hashlib.sha256(BODY).hexdigest()}"


@pytest.mark.parametrize("checksum", [CHECKSUM, None])
def test_a_transfer_that_breaks_off_is_tried_again(tmp_path, checksum):
    with serve({"/atlas.tsv": BODY}, broken_answers=1) as (url, asked):
        download(f"{url}/atlas.tsv", tmp_path / "atlas.tsv", checksum)
    assert (tmp_path / "atlas.tsv").read_bytes() == BODY
    assert len(asked) == 2


@pytest.mark.parametrize(("name", "cause"), [("changed.tsv", "SHA256"), ("absent.tsv", "404")])
def test_a_wrong_or_absent_file_is_refused_and_leaves_nothing(tmp_path, name, cause):
    with serve({"/changed.tsv": BODY + b"!"}) as (url, _), pytest.raises(InputError, match=cause):
        download(f"{url}/{name}", tmp_path / name, CHECKSUM, retries=0)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "kept"), [("atlas.tsv.gz", True), ("atlas.tsv", False)])
def test_gzip_is_undone_only_where_it_is_not_the_files_own(tmp_path, name, kept):
    packed = gzip.compress(BODY)
    with serve({f"/{name}": packed}, headers={"Content-Encoding": "gzip"}) as (url, _):
        download(f"{url}/{name}", tmp_path / name, None)
    assert (tmp_path / name).read_bytes() == (packed if kept else BODY)


def test_a_download_has_the_permissions_of_the_umask(tmp_path):
    before = os.umask(0o007)
    try:
        with serve({"/atlas.tsv": BODY}) as (url, _):
            download(f"{url}/atlas.tsv", tmp_path / "atlas.tsv", CHECKSUM)
    finally:
        os.umask(before)
    assert (tmp_path / "atlas.tsv").stat().st_mode & 0o777 == 0o660


def test_a_silent_server_is_given_up_on(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/atlas.tsv"
        with pytest.raises(InputError, match="timed out"):
            download(url, tmp_path / "atlas.tsv", None, retries=0, timeout=0.1)


def test_a_url_that_ends_in_content_keeps_the_files_name_and_finds_its_companions():
    downloads, files = Downloads(), "https://archive.test/api/records/1/files"
    *_, folder, name = downloads.locate(f"{files}/eur.bed/content?key=1").split("/")
    assert name == "eur.bed"
    assert url_of(downloads.folders, folder, "eur.bim") == f"{files}/eur.bim/content?key=1"
