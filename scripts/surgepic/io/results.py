"""Writing and reading the workflow's own files. A file appears whole or not at all."""

import errno
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pyarrow.fs import LocalFileSystem

from surgepic.blocks import Lazy, Matrix, blocks
from surgepic.errors import FilePath, is_full_disk

PROBE_BYTES = 2**20

# A spreadsheet would run such text; a lone sign (a strand) or a plain integer is harmless.
_FORMULA = r"^(?='*(?:[=@\t\r]|[+-](?!\d*$)))"
_ESCAPED = r"^'(?='*(?:[=@\t\r]|[+-](?!\d*$)))"
TEXT_COLUMNS = (
    "cell_id",
    "cell_type",
    "chrom",
    "context",
    "donor_id",
    "effect_allele",
    "gene_id",
    "other_allele",
    "sample_id",
    "status",
    "symbol",
    "variant_id",
)


@contextmanager
def atomic(path: FilePath) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    final = Path(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    partial = final.with_name(f".partial.{final.name}")
    try:
        yield partial
        partial.replace(final)
    except Exception as error:
        # NumPy and HDF5 do not say why a write failed, and none of the writers says where.
        if is_full_disk(error) or _has_no_room(final.parent):
            raise OSError(errno.ENOSPC, "No room", str(final.resolve())) from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_tsv(table: pd.DataFrame, path: FilePath) -> None:
    """Write a table for people. Text that starts like a formula gains a leading apostrophe."""
    safe = _replace_in_text(table, _FORMULA, "'")
    # No timestamp, so that a rerun gives the same bytes. Level 9 is four times slower, for 3%.
    compression = (
        {"method": "gzip", "mtime": 0, "compresslevel": 4} if str(path).endswith(".gz") else None
    )
    with atomic(path) as partial:
        safe.to_csv(partial, sep="\t", index=False, float_format="%.10g", compression=compression)


def one_field(texts: Sequence[str]) -> list[str]:
    """Text for a table that is written without quotes."""
    plain = pd.DataFrame({"text": [" ".join(text.split()) for text in texts]}, dtype=object)
    return _replace_in_text(plain, _FORMULA, "'")["text"].tolist()


def read_parquet(path: FilePath, **options: Any) -> pd.DataFrame:
    # Arrow opens the file. If its threads held one of Python's, a short job could abort at its
    # exit (apache/arrow#34314).
    return pd.read_parquet(path, filesystem=LocalFileSystem(), **options)  # noqa: TID251


def read_tsv(path: FilePath, text: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table from `write_tsv`. IDs and the `text` columns stay text; blank is missing."""
    types = dict.fromkeys([*TEXT_COLUMNS, *text], str)
    table = pd.read_csv(path, sep="\t", dtype=types, keep_default_na=False, na_values=[""])
    return _replace_in_text(table, _ESCAPED, "")


def write_parquet(table: pd.DataFrame, path: FilePath, *, plain: bool = False) -> None:
    """A `plain` file is as large as its table, so that memory requests can go by its size."""
    options = {"compression": None, "use_dictionary": False} if plain else {}
    with atomic(path) as partial:
        table.to_parquet(partial, index=False, **options)


def write_array(array: Matrix, path: FilePath) -> None:
    """An .npy file, a block at a time. It is in C's order, as some readers seek to a row."""
    header = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    with atomic(path) as partial, partial.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for block in blocks(array):
            file.write(np.ascontiguousarray(block).data)


def open_array(path: FilePath) -> Lazy:
    """An .npy file's rows. It is mapped anew for each read, or all read would count as memory."""
    whole = np.load(path, mmap_mode="r")
    return Lazy(lambda rows: np.load(path, mmap_mode="r")[rows], whole.shape, whole.dtype, None)


def write_arrays(path: FilePath, **arrays: Any) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(file, **arrays)


def write_text(text: str, path: FilePath) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def _has_no_room(folder: Path) -> bool:
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(PROBE_BYTES))
            probe.flush()
            os.fsync(probe.fileno())
    except OSError as error:
        return is_full_disk(error)
    return False


def _replace_in_text(table: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    def replace(values: pd.Series) -> pd.Series:
        # Python's own strings: Arrow's patterns have no look-ahead.
        return values.astype("string[python]").str.replace(pattern, replacement, regex=True)

    changed, matches = table.copy(deep=False), re.compile(pattern).match
    for name in table.select_dtypes(exclude=["number", "bool"]):
        # Only where some label matches. That is quick, and leaves truth values with gaps alone.
        values, distinct = table[name].astype(object), table[name].dropna().unique()
        if any(isinstance(label, str) and matches(label) for label in distinct):
            values = replace(values).astype(object).where(values.notna())
        changed[name] = values
    changed.columns = replace(table.columns.to_series()).tolist()
    return changed
