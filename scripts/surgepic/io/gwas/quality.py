"""What a GWAS file says about the quality of its own rows."""

import logging

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import InputError
from surgepic.io.gwas.columns import FAILURES, header_key
from surgepic.values import MISSING, NUMBER, parse_numbers, passes_filter

log = logging.getLogger(__name__)


def flagged(column: pa.ChunkedArray, name: str, *, is_vcf: bool) -> np.ndarray:
    """The rows that this column marks as failed."""
    key, values = header_key(name), pc.unique(column)
    marks = values.filter(pc.match_substring_regex(values, FAILURES[key], ignore_case=True))
    marks = marks.filter(pc.invert(pc.is_in(marks, pa.array([*MISSING, "PASS"]))))
    if key == "filter":
        # In a table, FILTER may mean anything, unless it is a VCF's.
        passes = pc.match_substring_regex(values, "(?i)(^|;)PASS(;|$)")
        marks = marks.filter(~passes_filter(marks) & bool(is_vcf or pc.any(passes).as_py()))
    failed = pc.is_in(column, marks).to_numpy()
    # False in most rows, this is the newer Is.SPA under its old name.
    return failed & (key != "is_spa_converge" or failed.mean() <= 0.5)


def imputation_quality(column: pa.ChunkedArray, where: str, *, named: bool) -> np.ndarray | None:
    """The column's numbers, or None if it holds only text, as a VCF's or PLINK's INFO does."""
    column = column.fill_null("")
    try:
        return parse_numbers(column, where)
    except InputError:
        numeric = pc.match_substring_regex(column, NUMBER)
        if not pc.any(numeric).as_py():
            if named:
                raise
            return None
    words = column.filter(pc.invert(pc.or_(numeric, pc.is_in(column, pa.array(MISSING)))))
    numbers = parse_numbers(pc.if_else(numeric, column, ""), where)
    log.warning(
        "%s: %d values, such as '%s', are not numbers, so their imputation quality is unknown "
        "and they are kept.",
        *(where, len(words), words[0].as_py()[:80]),
    )
    return numbers
