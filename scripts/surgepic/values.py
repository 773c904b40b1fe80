"""What the text in a table's cells means: numbers and missing values."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import FilePath, InputError, examples

MISSING = ["", ".", "NA", "na", "NaN", "nan", "-nan", "N/A", "n/a", "#N/A", "#NA", "<NA>"]
MISSING += ["NULL", "null"]
NUMBER = "(?i)^[-+\N{MINUS SIGN}]?" + r"((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf|infinity)$"
_THOUSANDS = r"^[+-]?[1-9]\d{0,2},\d{3}$"
R_MISSING_INTEGER = -(2**31)
MISSING_CODES = [-9, -99, -999, -9999, -99999, 999, 9999, 99999]
# Surveys use several codes: -1 to -8, 998 and 997, 888 and 777, and their like.
FURTHER_CODES = [code - step * np.sign(code) for code in MISSING_CODES for step in range(1, 9)]
FURTHER_CODES += [code // 9 * digit for code in MISSING_CODES for digit in range(5, 9)]
WIDEST_STEP = 12  # from such a number to the next value, if it is a value too
# Of a FILTER. Minimac3 uses it to say which variants were on the array.
NO_FAILURE = {b"", b".", b"PASS", b"GENOTYPED", b"GENOTYPED_ONLY"}
MOST_NUMBERED_LABELS = 5
# The months of MARCH1, SEPT2, DEC1, OCT4 and their like, as Excel saves them in text or a workbook.
_MONTH = "(?:Feb|Mar|Apr|Sept?|Oct|Nov|Dec)"
_DATE = re.compile(
    rf"\d\d?[-. ]{_MONTH}(?:-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d(?: 00:00:00)?"
    r"|\d\d?/\d\d?/\d{2,4}"
)


def parse_numbers(text: pa.Array | pa.ChunkedArray | pd.Series, where: str) -> np.ndarray:
    """Floats, with NaN for missing values. Decimal commas are read where they are unambiguous."""
    values = pa.array(text, pa.string()) if isinstance(text, pd.Series) else text
    values = pc.if_else(pc.is_in(values, pa.array(MISSING)), None, values)
    try:
        numbers = values.cast(pa.float64())
    except pa.ArrowInvalid:
        numbers = _with_decimal_points(values, where).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False)


def is_missing(values: pd.Series) -> np.ndarray:
    """R's missing integer counts too: other programs print it as a number."""
    codes = [R_MISSING_INTEGER, str(R_MISSING_INTEGER), str(float(R_MISSING_INTEGER))]
    return (values.isna() | values.isin([*MISSING, *codes])).to_numpy(copy=True)


def is_number(values: pd.Series) -> np.ndarray:
    """Which texts are written as numbers."""
    matches = pc.match_substring_regex(pa.array(values, pa.string()), NUMBER)
    return matches.fill_null(False).to_numpy(zero_copy_only=False)


def passes_filter(filters: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Which values of FILTER name no failure."""
    filters = filters.cast(pa.binary())
    distinct = pc.unique(filters).to_pylist()
    good = [text for text in distinct if NO_FAILURE.issuperset(text.strip().upper().split(b";"))]
    return pc.is_in(filters, pa.array(good, pa.binary())).to_numpy(zero_copy_only=False)


def infer_types(table: pd.DataFrame, *, text: Collection[str | None] = ()) -> pd.DataFrame:
    """Turn text columns that hold only numbers into floats, and missing values into NaN.

    IDs, codes with leading zeros, numbers such as 1,234 and the columns in `text` stay text.
    """
    typed = table.copy()
    for name in table.columns.difference(["sample_id", "donor_id"]):
        if not pd.api.types.is_string_dtype(table[name].dtype):
            continue
        values = table[name].mask(is_missing(table[name]))
        present = values.dropna().astype(str)
        numeric = is_number(present).all() and not present.str.match(r"0\d").any()
        typed[name] = values
        if numeric and name not in text:
            # An unclear comma matters only in a column that is used, and is refused there.
            with suppress(InputError):
                typed[name] = parse_numbers(values, f"column '{name}'")
    return typed


def refuse_unclear_quantity(values: pd.Series, where: str) -> None:
    """Stop at numbers with a few words among them, or with a code such as -9 for "missing"."""
    text = values.dropna().astype(str)
    distinct = text.drop_duplicates()
    numeric = is_number(distinct)
    if numeric.all():
        _refuse_missing_codes(pd.to_numeric(distinct.str.replace(",", "."), errors="coerce"), where)
        return
    # Text such as "1,234.5" or "12%" is a number in a form that cannot be read.
    meant = numeric | distinct.str.fullmatch("[-+\N{MINUS SIGN}(<>$]?" + r"\d[\d.,' ]*[%)]?")
    plain = distinct[numeric & ~distinct.str.match(r"0\d")]
    # Two numbers give the same model as labels and as a quantity.
    mostly_plain = len(plain) > 2 and text.isin(plain).mean() > 0.5
    if mostly_plain or meant.sum() > max(MOST_NUMBERED_LABELS, len(distinct) / 2):
        raise InputError(
            f"{where} mixes numbers with {examples(map(repr, distinct[~numeric]))}. Write plain "
            "numbers, with NA where missing. If they are labels, start each with a letter."
        )


def refuse_dates(genes: Iterable[str], path: FilePath) -> None:
    if dates := list(filter(_DATE.fullmatch, genes)):
        raise InputError(
            f"{path} has dates among its genes ({examples(dates)}), as Excel makes of symbols "
            "such as MARCH1 and SEPT2. Restore the symbols, in a column formatted as text."
        )


def counts_up(texts: Sequence[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(text == str(n) for n, text in enumerate(texts, start)) for start in (0, 1))


def _refuse_missing_codes(numbers: pd.Series, where: str) -> None:
    """Such a number is a code if it lies apart from the others, and a value if among them."""
    coded = numbers.round(9).isin(MISSING_CODES)  # a pseudocell has the mean of its cells' codes
    others = numbers[~coded].round(9).drop_duplicates().sort_values()
    plain = others[~others.isin(FURTHER_CODES)]
    usual_step = min(3 * plain.diff().median(), WIDEST_STEP) if len(plain) > 1 else 0
    for code in numbers[coded]:
        # Further codes must not vouch for it, unless they lead up to the rest, as days do.
        nearest = np.clip(code, plain.min(), plain.max())
        way = others[others.between(min(code, nearest), max(code, nearest))]
        apart = len(plain) and np.diff(np.sort([code, *way])).max(initial=0) > usual_step
        low, high = (plain if apart else others).agg(["min", "max"])
        reach = (high - low) * (0.5 if code < 0 else 2)
        if code < 0 <= low or code < low - reach or code > high + reach:
            raise InputError(
                f"{where} holds {code:g}, which looks like a code for a missing value: its other "
                f"values run from {low:g} to {high:g}. Write NA in its place. If it is a real "
                "value, add 0.5 to the whole column, which changes no test."
            )


def _with_decimal_points(values: pa.Array, where: str) -> pa.Array:
    values = pc.replace_substring(pc.utf8_trim_whitespace(values), "\N{MINUS SIGN}", "-")
    wrong = values.filter(pc.invert(pc.match_substring_regex(values, NUMBER)))
    if len(wrong):
        raise InputError(
            f"{where}: '{wrong[0].as_py()[:80]}' is not a number. Write plain numbers, "
            "and NA for a missing value."
        )
    commas = values.filter(pc.match_substring(values, ","))
    if len(commas) and (
        pc.any(pc.match_substring(values, ".")).as_py()
        or pc.all(pc.match_substring_regex(commas, _THOUSANDS)).as_py()
    ):
        raise InputError(
            f"{where}: the comma in '{commas[0]}' may mark decimals or thousands. "
            "Save the file with decimal points and without thousands separators."
        )
    return pc.replace_substring(values, ",", ".")
