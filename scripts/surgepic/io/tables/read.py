"""The one reader of text tables. docs/inputs.md lists the forms that it takes."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from surgepic.errors import FilePath, InputError, require_columns, require_unique
from surgepic.io.tables.layout import SPACES, Layout, read_layout
from surgepic.io.tables.text import BLOCK_BYTES, PEEK_BYTES, decode, read_blocks, read_lines
from surgepic.values import MISSING, parse_numbers

__all__ = ["read_arrow", "read_layout", "read_lines", "read_table", "stream_arrow"]

# Arrow's cost per column and block would dominate wide tables in small blocks.
BLOCK_BYTES_PER_COLUMN = 4096
MOST_BLOCK_BYTES = 2**28


def read_table(
    path: FilePath,
    *,
    columns: Sequence[str] | None = None,
    numeric: Collection[str] = (),
    rows: int | None = None,
) -> pd.DataFrame:
    """`read_arrow`, as a data frame."""
    return read_arrow(path, columns=columns, numeric=numeric, rows=rows).to_pandas()


def read_arrow(
    path: FilePath,
    *,
    columns: Sequence[str] | None = None,
    numeric: Collection[str] = (),
    rows: int | None = None,
    layout: Layout | None = None,
) -> pa.Table:
    """A table, or its first `rows` rows. A file without a header needs a `layout`.

    The `numeric` columns are floats, null where missing. The others are text as written, trimmed.
    """
    parts = stream_arrow(path, columns=columns, numeric=numeric, rows=rows, layout=layout)
    return pa.concat_tables(parts)


def stream_arrow(
    path: FilePath,
    *,
    columns: Sequence[str] | None = None,
    numeric: Collection[str] = (),
    rows: int | None = None,
    layout: Layout | None = None,
) -> Iterator[pa.Table]:
    """`read_arrow` in parts of bounded size. There is always at least one part."""
    layout = layout or read_layout(path)
    parser = Parser(path, layout, layout.columns if columns is None else columns, numeric)
    count = 0
    for block in table_blocks(path, layout, rows):
        part = parser.parse(block)
        yield part if rows is None else part.slice(0, rows - count)
        count += len(part)
        if rows is not None and count >= rows:
            return


def table_blocks(path: FilePath, layout: Layout, rows: int | None) -> Iterator[bytes]:
    """One or more blocks of the table's lines. They are small if only some `rows` are wanted."""
    wide = min(BLOCK_BYTES_PER_COLUMN * len(layout.fields), MOST_BLOCK_BYTES)
    size = max(BLOCK_BYTES, wide) if rows is None else max(PEEK_BYTES, wide // 8)
    empty = True
    for block in read_blocks(path, size=size, skip=layout.offset):
        block, ended, _ = block.partition(layout.end) if layout.end else (block, b"", b"")
        yield block or b"\n"
        if ended:
            return
        empty = False
        del block
    if empty:
        yield b"\n"


class Parser:
    """Turns blocks of a table's lines into Arrow tables."""

    def __init__(
        self, path: FilePath, layout: Layout, columns: Sequence[str], numeric: Collection[str]
    ) -> None:
        require_columns(layout.columns, columns, path)
        wanted = set(columns)
        require_unique([name for name in layout.fields if name in wanted], "column names", path)
        self._path, self._layout, self._columns = path, layout, list(dict.fromkeys(columns))
        self._numeric = wanted & set(numeric)
        counts = Counter(layout.fields)
        self._fields = [
            name if name and counts[name] == 1 else f"\t{i}" for i, name in enumerate(layout.fields)
        ]
        # The first field tells an empty row from one whose wanted values are missing.
        spare = self._fields[-1:] if layout.trailing else []
        self._parsed = list(dict.fromkeys([self._fields[0], *columns, *spare]))
        self._ragged: csv.InvalidRow | None = None

    def parse(self, block: bytes) -> pa.Table:
        spaced = self._layout.delimiter == SPACES
        block = squeeze(block) if spaced else block
        plain = block.isascii()
        try:
            table, typed = self._read(block, self._numeric), True
        except pa.ArrowInvalid:  # as text, odd numbers can be converted or named
            table, typed = self._read(block, ()), False
        if b'"' in block:
            self._refuse_open_quote(block, table)
        if not plain or (not spaced and b" " in block):
            table = pa.table([_trimmed(values) for values in table.columns], table.column_names)
        if self._layout.trailing:
            self._refuse_unnamed_values(table[self._fields[-1]])
        table = self._without_filler(table)
        if typed:
            return table.select(self._columns)
        return pa.table([self._typed(table, name) for name in self._columns], self._columns)

    def _read(self, block: bytes, numeric: Collection[str]) -> pa.Table:
        types = {name: pa.float64() if name in numeric else pa.string() for name in self._parsed}
        try:
            return csv.read_csv(
                pa.BufferReader(block),
                csv.ReadOptions(
                    column_names=self._fields, block_size=len(block) + 1, use_threads=False
                ),
                csv.ParseOptions(
                    delimiter=self._layout.delimiter,
                    quote_char='"' if self._layout.quoted else False,
                    invalid_row_handler=self._on_ragged_row,
                ),
                csv.ConvertOptions(
                    column_types=types,
                    include_columns=self._parsed,
                    null_values=MISSING,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid as error:
            if row := self._ragged:
                raise InputError(
                    f"{self._path}: the line '{row.text[:80]}' has {row.actual_columns} fields, "
                    f"not {row.expected_columns}. The file may be truncated. If not, remove the "
                    "line, or write NA for missing values and quote text that holds the delimiter."
                ) from error
            if numeric:
                raise
            raise InputError(f"{self._path} cannot be read as a table: {error}") from error

    def _on_ragged_row(self, row: csv.InvalidRow) -> str:
        if row.text.startswith("#") or not row.text.strip(" \t,;\x1a"):
            return "skip"
        self._ragged = row
        return "error"

    def _refuse_open_quote(self, block: bytes, table: pa.Table) -> None:
        # Such a quote would swallow the rest of the file.
        if self._layout.quoted and block.count(b'"') % 2:
            lines = [line for line in block.splitlines() if line.strip()]
            if len(table) < len(lines):
                line = next(line for line in lines if line.count(b'"') % 2)
                raise InputError(
                    f"{self._path}: a quote is never closed in the line "
                    f"'{decode(line, self._path)[:80]}'. Close it or remove it."
                )

    def _refuse_unnamed_values(self, last: pa.ChunkedArray) -> None:
        # They show that the header's missing name is the first, so that all are off by one.
        for value in last.filter(pc.not_equal(last, ""))[:1]:
            raise InputError(
                f"{self._path}: its rows have one more field than its header, and the last holds "
                f"'{value.as_py()[:80]}'. If the first column is row names, give it a name."
            )

    def _without_filler(self, table: pa.Table) -> pa.Table:
        """Drop empty rows, and the repeated headers of files that were joined."""

        def filler(name: str) -> pa.ChunkedArray:
            if table[name].type != pa.string():
                return table[name].is_null()
            return pc.is_in(table[name], pa.array(["", name, f"#{name}"]))

        if not pc.any(filler(self._parsed[0])).as_py():
            return table
        return table.filter(pc.invert(reduce(pc.and_, map(filler, self._parsed))))

    def _typed(self, table: pa.Table, name: str) -> pa.ChunkedArray:
        values = table[name]
        if name in self._numeric and values.type == pa.string():
            numbers = parse_numbers(values, f"{self._path}, column '{name}'")
            return pa.chunked_array([pa.array(numbers, from_pandas=True)])
        return values


def _trimmed(values: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_trim_whitespace(values) if values.type == pa.string() else values


def squeeze(block: bytes) -> bytes:
    """Leave one space between fields, and none at either end of a line."""
    block = block.replace(b"\t", b" ")
    text = np.frombuffer(block, np.uint8)
    blank = text <= ord(" ")  # a space or a line break
    if not blank[0] and not (blank[1:] & blank[:-1]).any():
        return block
    surplus = text == ord(" ")
    surplus[:-1] &= blank[1:]
    text = text[~surplus]
    leading = text == ord(" ")
    leading[1:] &= text[:-1] < ord(" ")
    return text[~leading].tobytes()
