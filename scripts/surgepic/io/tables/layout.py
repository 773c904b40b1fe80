"""Finding a text table's delimiter and header from the shape of its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate

from surgepic.errors import FilePath, InputError
from surgepic.io.tables.headers import ID_NAME
from surgepic.io.tables.text import PEEK_BYTES, decode, read_blocks
from surgepic.values import MISSING, NUMBER, counts_up

SPACES = " "  # as a delimiter: any run of spaces and tabs
ROW_NAME = "row_name"
SAMPLED_LINES = 100
SAMPLED_BYTES = 2**20
FEWEST_SAMPLED_LINES = 8
FIELDS_JUDGED = 50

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
    end: bytes = b""  # what starts a part of the file that is not the table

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
    rival: int | None = None  # another line that could be the header

    @property
    def is_one_short(self) -> bool:
        return bool(self.body) and len(self.header) == len(self.body[0]) - 1


def read_layout(path: FilePath) -> Layout:
    """The layout of a table with a header."""
    raw = _first_lines(path)
    lines = [decode(line, path).rstrip("\r\n") for line in raw]
    if not any(map(_has_content, lines)):
        raise InputError(f"{path} has no header and no rows. Copy it again.")
    reading = _best_reading(lines)
    if reading.rival is not None:
        both = sorted([reading.header_line, reading.rival])
        raise InputError(
            f"{path}: either {' or '.join(f'line {i + 1} ({lines[i][:80]!r})' for i in both)} "
            "could be the header. If the first is a title, start it with ##. If not, make it name "
            "every column, separated as the rows are, with no # before it or blank line after it."
        )
    row_names = _has_unnamed_row_names(reading, lines, path)
    layout = Layout(
        fields=_field_names(reading, row_names),
        delimiter=reading.delimiter,
        offset=sum(map(len, raw[: reading.header_line + 1])),
        preamble=tuple(lines[: reading.header_line]),
        trailing=reading.is_one_short and not row_names,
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
    filled = [i for i, line in enumerate(lines) if _has_content(line)]
    filled = filled[2:] if _is_gct(lines[0]) and filled[2:] else filled
    marked = [reading for mark in "\t;," if (reading := _read_with(lines, filled, mark))]
    best, spaced = max(marked, key=_fit, default=None), _read_with(lines, filled, SPACES)
    if best and spaced and _fit(spaced) > _fit(best):
        if len(best.body) < len(spaced.body) / 2:
            return spaced
        line = lines[spaced.header_line]
        if spaced.header_line < best.header_line and best.delimiter not in line:
            # A header typed with spaces, or a title with as many words as there are columns.
            if not _could_be_names(_split(lines[best.header_line], SPACES)):
                return spaced
            if not spaced.is_one_short and not line.startswith("# "):
                return replace(best, rival=spaced.header_line)
    first = next((i for i in filled if not lines[i].startswith("#")), filled[-1])
    return best or spaced or _Reading("\t", first, _split(lines[first], "\t"), [])


def _fit(reading: _Reading) -> tuple[bool, int]:
    """A header with one name is more likely to be one that another delimiter would split."""
    return _named(reading.header) > 1, len(reading.body)


def _read_with(lines: list[str], filled: list[int], delimiter: str) -> _Reading | None:
    """The header is the first line of the usual width, or one short of it, as R writes it."""
    rows = {i: _split(lines[i], delimiter) for i in filled}
    plain = [i for i in rows if not rows[i][0].startswith("#")]
    width = _commonest(len(rows[i]) for i in plain or rows)
    named = max(_commonest(_named(rows[i]) for i in plain or rows if len(rows[i]) == width), 2)

    def fits(i: int, row: Row) -> bool:
        if row[0].startswith("#"):
            return named <= _named(row) <= width + (delimiter == SPACES and row[0] == "#")
        if len(row) == width and _named(row) < named:  # Excel pads titles
            return _named(row) == named - 1 > 1 and i + 1 in rows
        phrase = len(row) == 1 and " " in row[0]
        return len(row) >= width - 1 and named - 1 <= _named(row) <= width and not phrase

    first, second, *_ = [*(i for i, row in rows.items() if fits(i, row)), -1, -1]
    if width < 2 or first < 0:
        return None
    header, rival = rows[first], None
    body = [rows[i] for i in rows if i > first and len(rows[i]) == width]
    if first - 1 in plain and _named(rows[first - 1]) > 1 and _has_numbers(header):
        rival = first - 1  # it may be a header of the wrong width
    elif second > 0 and _could_be_names(rows[second]):
        short, hashed = _named(header) < _named(rows[second]), first not in plain
        signs = short + hashed + (first + 1 not in rows)  # of a title or comment
        comment = lines[first].startswith("# ") and not _heads(lines[first], rows[second], body)
        signs += hashed and (comment or second not in plain)
        numbers_below = sum(map(_has_numbers, body)) > (len(body) - 1) / 2
        rival = second if signs + (numbers_below and not _has_numbers(rows[second])) > 1 else None
    return _Reading(delimiter, first, header, body, rival)


def _heads(line: str, row: Row, body: list[Row]) -> bool:
    """Whether the line's first word names IDs and the row has one, or has one like the next's."""
    shapes = [re.sub(r"\d+", "0", one[0]) for one in body[:2]]
    alike = len(shapes) == 2 and shapes[0] == shapes[1] and "0" in shapes[0]
    names_ids = ID_NAME.fullmatch(re.split(r"[\t,; ]", line.lstrip("# "))[0])
    return alike or bool(names_ids and row[0] and not ID_NAME.fullmatch(row[0]))


def _could_be_names(row: Row) -> bool:
    names = row[: _named(row)]
    fractions = (re.match(NUMBER, name) and not name.isdigit() for name in names[:FIELDS_JUDGED])
    return not any(fractions) and len(set(names)) == len(names)


def _has_numbers(row: Row) -> bool:
    """Or missing values, but not the numbers of clusters."""
    fields = [] if len(row) > 3 and counts_up(row[1:]) else row[:FIELDS_JUDGED]
    return any(re.match(NUMBER, field) or (field and field in MISSING) for field in fields)


def _commonest(sizes: Iterable[int]) -> int:
    counts = Counter(sizes)
    return max(counts, key=lambda size: (counts[size], size))


def _has_unnamed_row_names(reading: _Reading, lines: list[str], path: FilePath) -> bool:
    """As R writes them. If no row has a last value, the rows just end with a delimiter."""
    last = [bool(row[-1]) for row in reading.body]
    quoted = any(line.endswith('""') for line in lines[reading.header_line + 1 :])
    # R's header, once a spreadsheet has padded it, has every name over the wrong column.
    padded = any(last) and all(last) and _named(reading.header) == len(reading.body[0]) - 1
    if (quoted and not any(last)) if reading.is_one_short else padded:
        raise InputError(
            f"{path}: its rows have one more field than its header has names. Either "
            "the first column or the last lacks a name. Give it one."
        )
    return reading.is_one_short and any(last)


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
    texts = not all(_has_numbers([field]) for field in second)
    return not any(first) or (counts_up(first) and texts and len(set(second)) == len(second))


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


def _has_content(line: str) -> bool:
    return bool(line.strip(' \t,;"\xa0')) and not line.startswith("##")


def _is_gct(first_line: str) -> bool:
    return bool(re.match(r'"?#1\.[23]\b', first_line))
