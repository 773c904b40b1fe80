"""Opening a text file, whatever it is packed in. Its first bytes tell, not its name."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from surgepic.errors import FilePath, InputError, examples
from surgepic.io.tables.workbook import sheet_as_text

HEAD_BYTES = 4096
MOST_LAYERS = 3  # as in a gzipped table in a zip
_CODECS = {
    rb"\x1f\x8b": "gzip",
    rb"BZh\d1AY&SY": "bz2",
    rb"\x28\xb5\x2f\xfd": "zstd",
    rb"\x04\x22\x4d\x18": "lz4",
}
_EXPORT = "Export the table as TSV or CSV."
_UNREAD = {
    rb"\xd0\xcf\x11\xe0": "an .xls or password-protected workbook. Save it as .xlsx, unprotected.",
    rb"[XB]\n\0\0\0|A\n[23]\n": f"an .rds file of R. {_EXPORT}",
    rb"RD[XAB][23]\n": f"an .RData file of R. {_EXPORT}",
    rb"PAR1\x15": f"a Parquet file. {_EXPORT}",
    rb"ARROW1\0": f"a Feather file. {_EXPORT}",
    rb"\x89HDF": f"an HDF5 file, such as .h5ad, where text is expected. {_EXPORT}",
    rb"%PDF-": f"a PDF. {_EXPORT}",
    rb"(?s).{257}ustar[\0 ]": "a tar archive. Unpack it, and name the file inside.",
    rb"\xfd7zXZ\0|7z\xbc\xaf|Rar!\x1a": "compressed with xz, 7-Zip or RAR. Unpack it first.",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|\?xml)": (
        "a web page or XML, as a failed download leaves. Download the file itself."
    ),
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`.",
}


@contextmanager
def unpacked(path: FilePath) -> Iterator[io.BufferedReader]:
    """The bytes inside any compression or zip. A workbook's sheet comes as tab-separated text."""
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(Path(path).open("rb"))
            for _ in range(MOST_LAYERS):
                if (inner := _inside(stream, path)) is None:
                    break
                stream = stack.enter_context(io.BufferedReader(inner))
            for signature, what in _UNREAD.items():
                if re.match(signature, stream.peek(HEAD_BYTES)):
                    raise InputError(f"{path} is {what}")
            yield stream
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        if isinstance(error, OSError) and error.errno:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from error
        raise InputError(f"{path} is truncated or damaged ({error}). Copy it again.") from error


def _inside(stream: io.BufferedReader, path: FilePath) -> Any:
    head = stream.peek(HEAD_BYTES)
    for signature, codec in _CODECS.items():
        if re.match(signature, head):
            return pa.input_stream(stream, compression=codec)
    return _in_zip(stream, path) if head.startswith((b"PK\x03\x04", b"PK\x05\x06")) else None


def _in_zip(stream: io.BufferedReader, path: FilePath) -> Any:
    archive = zipfile.ZipFile(stream)
    if "xl/workbook.xml" in archive.namelist():
        stream.seek(0)
        return io.BytesIO(sheet_as_text(stream, path))
    # macOS adds hidden files to every zip that it makes.
    names = [
        name
        for name in archive.namelist()
        if not name.endswith("/") and not Path(name).name.startswith(".")
    ]
    if len(names) != 1:
        raise InputError(
            f"{path} is a zip of {len(names)} files ({examples(names)}). "
            "Unpack it and name one of them, or export the table as TSV or CSV."
        )
    try:
        return archive.open(names[0])
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise InputError(f"{path} cannot be unzipped ({error}). Unpack it first.") from error
