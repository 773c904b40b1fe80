"""Reading a table of a few labels and very many numbers a row.

Arrow spends time and about 12 kB on every column of every block. So the numbers of plain lines are
given to it as one column. A block with anything else in it goes to the general reader.
"""

import io
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyarrow import csv

from surgepic.errors import FilePath
from surgepic.io.tables.layout import SPACES, Layout
from surgepic.io.tables.read import Parser, squeeze, table_blocks
from surgepic.values import MISSING

PIECE_BYTES = 2**20

Piece = tuple[pa.Table, np.ndarray]  # some rows' labels, and their numbers


def stream_numbers(
    path: FilePath, layout: Layout, labels: list[str], numbers: list[str], *, rows: int | None
) -> Iterator[Piece]:
    """What `stream_arrow` gives for these columns, in pieces that have at least one row."""
    general = Parser(path, layout, labels + numbers, numbers)
    plain, count = _Plain(path, layout, labels, numbers), 0
    for block in table_blocks(path, layout, rows):
        pieces = plain.parse(block) or _in_two(general.parse(block), len(labels))
        del block
        while pieces:
            text, values = pieces.pop(0)
            wanted = len(text) if rows is None else min(len(text), rows - count)
            yield text[:wanted], values[:wanted]
            count += wanted
            if count == rows:
                return


class _Plain:
    """Lines that have every field, and after their labels only numbers that Arrow reads."""

    def __init__(
        self, path: FilePath, layout: Layout, labels: list[str], numbers: list[str]
    ) -> None:
        places = {name: place for place, name in enumerate(layout.fields)}
        columns = np.array([places[name] for name in numbers])
        self._layout, self._lead = layout, int(columns.min())
        self._columns, self._heads = columns - self._lead, None
        if max(places[name] for name in labels) < self._lead and not layout.trailing:
            self._heads = Parser(
                path, replace(layout, fields=layout.fields[: self._lead]), labels, ()
            )

    def parse(self, block: bytes) -> list[Piece]:
        """Nothing, unless all lines are plain."""
        if self._heads is None:
            return []
        stream, pieces = io.BytesIO(block), []
        while text := stream.read(PIECE_BYTES) + stream.readline():
            text = squeeze(text) if self._layout.delimiter == SPACES else text
            if not (lines := list(filter(None, text.splitlines()))):
                continue
            try:
                pieces.append(self._piece(lines, self._heads))
            except ValueError:  # ours and Arrow's too: the general reader copes, or names the fault
                return []
        return pieces

    def _piece(self, lines: list[bytes], parser: Parser) -> Piece:
        delimiter, width = self._layout.delimiter.encode(), len(self._layout.fields)
        heads, tails = [], []
        for line in lines:
            *fields, tail = line.split(delimiter, self._lead)
            if line.count(delimiter) != width - 1 or any(one.count(b'"') % 2 for one in fields):
                raise ValueError
            heads.append(delimiter.join(fields))
            tails.append(tail)
        labels = parser.parse(b"\n".join([*heads, b""]))
        if len(labels) != len(lines):
            raise ValueError
        column = b"\n".join([*tails, b""]).replace(delimiter, b"\n")
        values = csv.read_csv(
            pa.BufferReader(column),
            csv.ReadOptions(column_names=["value"], block_size=len(column) + 1, use_threads=False),
            csv.ParseOptions(
                delimiter=self._layout.delimiter, quote_char=False, ignore_empty_lines=False
            ),
            csv.ConvertOptions(column_types={"value": pa.float64()}, null_values=MISSING),
        )[0].to_numpy()
        return labels, values.reshape(len(lines), width - self._lead).take(self._columns, axis=1)


def _in_two(table: pa.Table, labels: int) -> list[Piece]:
    if not len(table):
        return []
    (numbers,) = table.select(range(labels, table.num_columns)).combine_chunks().to_batches()
    return [(table.select(range(labels)), np.asarray(numbers.to_tensor(null_to_nan=True)))]
