"""Finding a text table's delimiter and header from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate

from surgepic.errors import InputError
from surgepic.io.results import FilePath
from surgepic.io.text import PEEK_BYTES, decode, read_blocks
from surgepic.io.values import MISSING, NUMBER

SPACES = " "  # as a delimiter: any run of spaces and tabs
ROW_NAME = "row_name"
SAMPLED_LINES = 100
SAMPLED_BYTES = 2**20
FEWEST_SAMPLED_LINES = 8
FIELDS_JUDGED = 50
ROWS_JUDGED = 20

Row = list[str]


@dataclass(frozen=True)
class Layout:
    """How to read a table's rows."""

    fields: tuple[str, ...]  # the name of each field of a row; "" for one to ignore
    delimiter: str
    offset: int = 0  # bytes before the first row
    preamble: tuple[str, ...] = ()  # the lines above the header
    quoted: bool = True
    trailing: bool = False  # whether rows, but not the header, end with a delimiter

    @property
    def columns(self) -> list[str]:
        return [name for name in self.fields if name]


@dataclass(frozen=True)
class _Reading:
    """The first lines as one delimiter splits them."""

    delimiter: str
    header_line: int
    header: Row
    body: list[Row]  # the rows below the header that have the usual number of fields


def read_layout(path: FilePath) -> Layout:
    """The layout of a table with a header."""
    raw = _first_lines(path)
    lines = [decode(line, path).rstrip("\r\n") for line in raw]
    if any("\0" in line for line in lines):
        raise InputError(f"{path} is not a text table. Save it as UTF-8 TSV or CSV.")
    if not any(map(_has_content, lines)):
        raise InputError(f"{path} has no header and no rows. Copy it again.")
    reading = _best_reading(lines)
    row_names = _has_unnamed_row_names(reading, lines, path)
    layout = Layout(
        fields=_field_names(reading, row_names),
        delimiter=reading.delimiter,
        offset=sum(map(len, raw[: reading.header_line + 1])),
        preamble=tuple(lines[: reading.header_line]),
        trailing=_is_one_short(reading) and not row_names,
    )
    if shape := gct_shape(layout):
        # GCT 1.3 has rows that describe the samples between its header and its genes.
        ends = list(accumulate(map(len, raw)))
        layout = replace(layout, offset=ends[min(reading.header_line + shape[3], len(raw) - 1)])
    return layout


def gct_shape(layout: Layout) -> list[int] | None:
    """A GCT file's stated rows, samples, columns of annotation and rows of annotation."""
    if len(layout.preamble) != 2 or not _is_gct(layout.preamble[0]):
        return None
    return [*map(int, re.findall(r"\d+", layout.preamble[1])), 1, 0, 0, 0][:4]


def _first_lines(path: FilePath) -> list[bytes]:
    lines: list[bytes] = []
    count, size = 0.0, 0
    for block in read_blocks(path, size=PEEK_BYTES):
        for line in block.splitlines(keepends=True):
            lines.append(line)
            if line.strip() and not line.startswith(b"##"):
                # A line that starts with "#" is usually a comment, but some files' rows all do.
                count += 0.1 if line.startswith(b"#") else 1
                size += len(line)
            if count >= SAMPLED_LINES or (count >= FEWEST_SAMPLED_LINES and size > SAMPLED_BYTES):
                return lines
    return lines


def _best_reading(lines: list[str]) -> _Reading:
    marked = [reading for mark in "\t;," if (reading := _read_with(lines, mark))]
    best = max(marked, key=_fit, default=None)
    spaced = _read_with(lines, SPACES)
    if best and spaced and _fit(spaced) > _fit(best):
        # Spaces also split a title into words, so they win only if the rival's header is data.
        words = re.split(r'[\s,;"]+', lines[best.header_line])
        doubtful = not best.body or _named(best.header) == 1 or _count_numbers(words)
        return spaced if doubtful else best
    return best or spaced or _one_column(lines)


def _fit(reading: _Reading) -> tuple[bool, int]:
    """A header with one name is more likely to be one that another delimiter would split."""
    return _named(reading.header) > 1, len(reading.body)


def _read_with(lines: list[str], delimiter: str) -> _Reading | None:
    rows = {i: _split(line, delimiter) for i, line in enumerate(lines) if _has_content(line)}
    plain = [row for row in rows.values() if not row[0].startswith("#")] or list(rows.values())
    counts = Counter(map(len, plain))
    width = max(counts, key=lambda count: (counts[count], count))
    if width < 2:
        return None
    filled = max(_named(row) for row in plain if len(row) == width)
    numbers, ordered = list(rows), list(rows.values())
    for at, number in enumerate(numbers):
        below = ordered[at + 1 :]
        gap = number + 1 not in rows and bool(below)
        if _is_gct(lines[0]) and at < 2:
            continue
        if _is_header(ordered[at], below, gap, width, filled, delimiter):
            body = [row for row in below if len(row) == width]
            return _Reading(delimiter, number, ordered[at], body)
    return None


def _is_header(
    row: Row, below: list[Row], gap: bool, width: int, filled: int, delimiter: str
) -> bool:
    """Whether a line is the header, and not a title or comment above it."""
    header_follows = len(below) > 1 and _like_header(below[0]) and _hold_numbers(below[1:])
    if row[0].startswith("#"):
        another = any(
            line[0].startswith("#") and _named(line) >= filled and _like_header(line)
            for line in below[:1]
        )
        return _named(row) >= filled and len(row) <= width + 1 and not (another or header_follows)
    if _named(row) == filled:
        return not (delimiter == SPACES and header_follows)
    if _named(row) < filled - 1 or header_follows or gap:
        return False
    # R leaves the row names unnamed, and writes no name with a space in it.
    return _named(row) > 1 or (len(row) == 1 and " " not in row[0])


def _like_header(row: Row) -> bool:
    names = row[: _named(row)]
    return not _count_numbers(names) and len(set(names)) == len(names)


def _hold_numbers(rows: list[Row]) -> bool:
    """Whether most rows have a number, as opposed to text with a stray NA or number."""
    numeric = [
        any(re.match(NUMBER, field) for field in row[:FIELDS_JUDGED]) for row in rows[:ROWS_JUDGED]
    ]
    return sum(numeric) > len(numeric) / 2


def _is_one_short(reading: _Reading) -> bool:
    return bool(reading.body) and len(reading.header) == len(reading.body[0]) - 1


def _has_unnamed_row_names(reading: _Reading, lines: list[str], path: FilePath) -> bool:
    """As R writes them. If no row has a last value, the rows just end with a delimiter."""
    if not _is_one_short(reading):
        return False
    if any(row[-1] for row in reading.body):
        return True
    if any(line.endswith('""') for line in lines[reading.header_line + 1 :]):
        raise InputError(
            f"{path}: its rows have one more field than its header, and the last is blank. Either "
            "the first column or the last lacks a name. Give it one."
        )
    return False


def _field_names(reading: _Reading, row_names: bool) -> tuple[str, ...]:
    names = reading.header[: _named(reading.header)]
    names[0] = names[0].lstrip("#").strip()
    body = reading.body
    if reading.delimiter == SPACES and body and len(names) == len(body[0]) + 1 and not names[0]:
        names = names[1:]  # "# chrom pos"
    if row_names:
        names = ["", *names]
    if not names[0] and not _numbers_the_rows(body):
        names[0] = ROW_NAME
    width = len(body[0]) if body else len(reading.header)
    return (*names, *[""] * (width - len(names)))


def _numbers_the_rows(body: list[Row]) -> bool:
    """Whether the first field is blank, or is the count that R and pandas put before the IDs."""
    if not body or len(body[0]) < 2:
        return False
    first, second = [row[0] for row in body], [row[1] for row in body]
    counts = [[str(start + i) for i in range(len(body))] for start in (0, 1)]
    ids_follow = len(set(second)) == len(second) and _count_numbers(second) < len(
        second[:FIELDS_JUDGED]
    )
    return not any(first) or (first in counts and ids_follow)


def _one_column(lines: list[str]) -> _Reading:
    filled = [i for i, line in enumerate(lines) if _has_content(line)]
    first = next((i for i in filled if not lines[i].startswith("#")), filled[-1])
    return _Reading("\t", first, _split(lines[first], "\t"), [])


def _split(line: str, delimiter: str) -> Row:
    if delimiter == SPACES:
        line = " ".join(line.split())
    if '"' not in line:
        return [field.strip() for field in line.split(delimiter)]
    try:
        return [field.strip() for field in next(csv.reader([line], delimiter=delimiter))]
    except csv.Error:  # a wide line is one huge field under the wrong delimiter
        return [line]


def _named(row: Row) -> int:
    """The number of fields, without the empty ones at the end."""
    return next((len(row) - i for i, field in enumerate(reversed(row)) if field), 0)


def _count_numbers(fields: Row) -> int:
    """Numbers and missing values among the first fields."""
    return sum(
        bool(re.match(NUMBER, field)) or (field in MISSING and field != "")
        for field in fields[:FIELDS_JUDGED]
    )


def _has_content(line: str) -> bool:
    return bool(line.strip(' \t,;"\xa0')) and not line.startswith("##")


def _is_gct(first_line: str) -> bool:
    return bool(re.match(r'"?#1\.[23]\b', first_line))
