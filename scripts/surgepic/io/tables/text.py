"""The lines of a text file as UTF-8, however it is packed and encoded."""

import io
import math
import os
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from charset_normalizer import from_bytes

from surgepic.errors import FilePath, InputError
from surgepic.io.tables.unpack import HEAD_BYTES, unpacked
from surgepic.limits import LINE_BYTES, refuse_beyond

BLOCK_BYTES = 2**24
PEEK_BYTES = 2**18
_WIDE = ["utf_16", "utf_16_le", "utf_16_be"]
_NARROW = ["utf_8", "cp1252"]


def read_blocks(path: FilePath, *, size: int = BLOCK_BYTES, skip: int = 0) -> Iterator[bytes]:
    """Whole lines in UTF-8, about `size` bytes at a time, after the first `skip` bytes of them."""
    require_file(path)
    encoding = None
    with unpacked(path) as stream:
        for block in _whole_lines(stream, size, path):
            if not block.isascii():
                # One line decides for the file, so that the size of the blocks cannot matter.
                encoding = encoding or _narrow_encoding(block)
                block = _as_utf8(block, encoding, path)
            if len(block) > skip:
                yield block[skip:]
            skip = max(skip - len(block), 0)
            del block


def read_lines(path: FilePath) -> Iterator[str]:
    """Each line, without its ending."""
    for block in read_blocks(path, size=PEEK_BYTES):
        yield from (decode(line, path) for line in block.splitlines())


def decode(line: bytes, path: FilePath, encoding: str = "utf-8-sig") -> str:
    try:
        return line.decode(encoding)
    except UnicodeDecodeError as error:
        raise _not_text(path, line[max(error.start - 20, 0) : error.end + 20]) from error


def require_file(path: FilePath) -> None:
    try:
        size = Path(path).stat().st_size
    except PermissionError:
        size = None
    except OSError as error:
        fault = "is a link to nothing" if Path(path).is_symlink() else "does not exist"
        raise InputError(f"{path} {fault}. Check its name in the config.") from error
    if size is None or not os.access(path, os.R_OK):
        raise InputError(f"{path} cannot be read: you lack permission. Ask its owner for it.")
    if not Path(path).is_file():
        raise InputError(f"{path} is not a file. Check its name in the config.")
    if not size:
        raise InputError(f"{path} is empty. Copy it again.")


def _whole_lines(stream: io.BufferedReader, size: int, path: FilePath) -> Iterator[bytes]:
    head = stream.peek(HEAD_BYTES)[:HEAD_BYTES]
    if b"\0" in head:
        found = from_bytes(head, cp_isolation=_WIDE, threshold=1).best()
        if found is None or "\0" in str(found):
            raise _not_text(path, head[:40])
        stream = pa.transcoding_input_stream(pa.PythonFile(stream, "r"), found.encoding, "utf-8")
    rest = b""
    try:
        while chunk := stream.read(max(size, len(rest))):
            end = (chunk.rfind(b"\n") + 1) or (chunk.rfind(b"\r") + 1)
            lines = b"".join([rest, memoryview(chunk)[:end]]) if end else b""
            rest = chunk[end:] if end else rest + chunk
            del chunk  # a wide table's blocks are large, so none is held beside the next
            if lines:
                yield lines
            del lines
            refuse_beyond(LINE_BYTES, len(rest), str(path))
    except UnicodeError as error:
        raise InputError(f"{path} is truncated or damaged ({error}). Copy it again.") from error
    if rest:
        yield rest + b"\n"


def _narrow_encoding(block: bytes) -> str:
    """The first of _NARROW that fits. The library's own ranking would vary with the labels."""
    line = next(line for line in block.splitlines() if not line.isascii())
    fits = from_bytes(line, cp_isolation=_NARROW, threshold=math.inf, preemptive_behaviour=False)
    return min((fit.encoding for fit in fits), key=_NARROW.index, default=_NARROW[0])


def _as_utf8(block: bytes, encoding: str, path: FilePath) -> bytes:
    text = decode(block, path, encoding)
    if encoding == "utf_8":
        return block
    # Any bytes pass as Windows-1252, so a joined UTF-8 file would spell its labels another way.
    for line in block.splitlines():
        if not line.isascii() and line.decode(errors="ignore").encode() == line:
            raise _not_text(path, line[:60])
    return text.encode()


def _not_text(path: FilePath, near: bytes) -> InputError:
    return InputError(
        f"{path} is not text in one of UTF-8, UTF-16 and Windows-1252 throughout (near {near!r}). "
        "Save it as UTF-8 TSV or CSV."
    )
