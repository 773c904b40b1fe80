"""What a GWAS file says about the quality of its own rows."""

import logging

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import FilePath, InputError
from surgepic.io.gwas.columns import FAILURES, header_key
from surgepic.io.gwas.numbers import Numbers
from surgepic.parts import Column, Shelf, count
from surgepic.values import MISSING, NUMBER, passes_filter

log = logging.getLogger(__name__)


class Flag:
    """A column that marks rows as failed. Whether it does shows only in all of its parts."""

    def __init__(self, name: str, folder: FilePath | None, *, is_vcf: bool) -> None:
        self._key, self._rows = header_key(name), 0
        self._marked: Shelf[np.ndarray] = Shelf(folder)
        # In a table, FILTER may mean anything, unless it is a VCF's.
        self._is_known = is_vcf or self._key != "filter"

    def add(self, column: pa.ChunkedArray) -> None:
        values, failure = pc.unique(column), FAILURES[self._key]
        marks = values.filter(pc.match_substring_regex(values, failure, ignore_case=True))
        marks = marks.filter(pc.invert(pc.is_in(marks, pa.array([*MISSING, "PASS"]))))
        if self._key == "filter":
            passes = pc.match_substring_regex(values, "(?i)(^|;)PASS(;|$)")
            self._is_known |= bool(pc.any(passes).as_py())
            marks = marks.filter(~passes_filter(marks))
        self._marked.add(pc.is_in(column, marks).to_numpy())
        self._rows += len(column)

    def failed(self) -> Column | None:
        marked = self._marked.parts()
        # False in most rows, this is the newer Is.SPA under its old name.
        renamed = self._key == "is_spa_converge" and count(marked) > self._rows / 2
        return marked if self._is_known and not renamed else None


class ImputationQuality:
    """A column of numbers, unless it holds only text, as a VCF's or PLINK's INFO does."""

    def __init__(self, where: str, folder: FilePath | None) -> None:
        self._where, self._numbers = where, Numbers(where)
        self._values: Shelf[np.ndarray] = Shelf(folder)
        self._has_numbers, self._words = False, 0
        self._first: tuple[str, InputError] | None = None  # of the words

    def add(self, column: pa.ChunkedArray) -> None:
        column = column.fill_null("")
        try:
            values = self._numbers.parse(column)
        except InputError as error:
            numeric = pc.match_substring_regex(column, NUMBER)
            words = column.filter(pc.invert(pc.or_(numeric, pc.is_in(column, pa.array(MISSING)))))
            values = self._numbers.parse(pc.if_else(numeric, column, ""))
            self._words += len(words)
            self._first = self._first or (words[0].as_py()[:80], error)
        self._has_numbers |= not np.isnan(values).all()
        self._values.add(values)

    def values(self, *, named: bool) -> Column | None:
        self._numbers.refuse_unclear_commas()
        if self._first and not self._has_numbers:
            if named:
                raise self._first[1]
            return None
        if self._first:
            log.warning(
                "%s: %d values, such as '%s', are not numbers, so their imputation quality is "
                "unknown and they are kept.",
                *(self._where, self._words, self._first[0]),
            )
        return self._values.parts()
