"""Fetching an input that the config gives as a URL."""

import hashlib
import time
from pathlib import Path

import requests
import urllib3

from surgepic.errors import FilePath, InputError
from surgepic.io.results import atomic

SILENT_SECONDS = 60
CHUNK_BYTES = 2**20
# Servers label such files with `Content-Encoding: gzip`, though the gzip is the file's own.
GZIPPED = (".gz", ".bgz", ".bcf")


def download(
    url: str,
    path: FilePath,
    checksum: str | None,
    *,
    retries: int = 3,
    timeout: float = SILENT_SECONDS,
) -> None:
    """Fetch the file, trying again after a broken transfer. It appears whole or not at all."""
    with atomic(path) as partial:
        for attempt in range(retries + 1):
            time.sleep(attempt)
            try:
                _fetch(url, partial, timeout)
                _verify(partial, checksum)
                return
            except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
                failure = error
        raise InputError(
            f"{url} could not be fetched: {failure}. Check the URL and its entry under "
            "`checksums`, or download the file yourself and give its path."
        ) from failure


def _fetch(url: str, path: Path, timeout: float) -> None:
    headers = {"Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=timeout) as answer:
        answer.raise_for_status()
        decode = path.suffix.lower() not in GZIPPED
        with path.open("wb") as file:
            file.writelines(answer.raw.stream(CHUNK_BYTES, decode_content=decode))


def _verify(path: Path, checksum: str | None) -> None:
    if checksum:
        algorithm, _, expected = checksum.lower().partition(":")
        with path.open("rb") as file:
            found = hashlib.file_digest(file, algorithm).hexdigest()
        if found != expected:
            raise ValueError(f"its {algorithm.upper()} is {found}, not {expected}")
