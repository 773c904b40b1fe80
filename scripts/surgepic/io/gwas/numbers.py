"""A column of numbers that comes as text, a part at a time."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import InputError
from surgepic.values import NUMBER, parse_numbers


class Numbers:
    """`parse_numbers` for each part, except that the whole column says what a comma means."""

    def __init__(self, where: str) -> None:
        self._where = where
        # The first with a comma, some whose commas must be decimal, and the first with a point.
        self._comma: list[str] = []
        self._decimal: list[str] = []
        self._point: list[str] = []

    def parse(self, column: pa.ChunkedArray) -> np.ndarray:
        if pa.types.is_floating(column.type):
            return column.to_numpy()
        text = column.fill_null("")
        commas = pc.match_substring(text, ",")
        if has_commas := pc.any(commas).as_py():
            commas = pc.and_(commas, pc.match_substring_regex(text, NUMBER))
        pointed = (
            pc.if_else(commas, pc.replace_substring(text, ",", "."), text) if has_commas else text
        )
        numbers = parse_numbers(pointed, self._where)
        if not self._point:
            points = pc.and_(pc.match_substring(text, "."), pc.not_equal(text, "."))
            self._point = text.filter(points)[:1].to_pylist()
        if has_commas and not self._decimal:
            written = text.filter(commas)
            self._comma = self._comma or written[:1].to_pylist()
            with suppress(InputError):
                parse_numbers(written, self._where)
                self._decimal = written.to_pylist()
        return numbers

    def refuse_unclear_commas(self) -> None:
        """After the last part."""
        parse_numbers(pa.array(self._comma + self._decimal + self._point, pa.string()), self._where)
