"""How far the rounding of a file's numbers can move a z-score."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from surgepic.errors import FilePath
from surgepic.parts import Column, shelved
from surgepic.pvalues import LN_10

# More digits than this are as good as exact.
MOST_DIGITS = 7
BLOCK = 2**16


def rounding_error(values: Column, folder: FilePath | None) -> Column:
    """Half a unit in the last place that each value was written to."""
    with np.errstate(divide="ignore"):
        places = _last_place(values.map(np.abs).map(np.log10), folder)
    return places.map(lambda place: 10.0**place / 2)


def error_of_log_p(log10_p: Column, folder: FilePath | None, *, logged: bool) -> Column:
    """The error in ln(p) from rounding p, or the logarithm if that is what was written."""
    if logged:
        return rounding_error(log10_p, folder).map(lambda error: LN_10 * error)
    places = _last_place(log10_p, folder)
    return places.map(lambda place, own: -np.log1p(-(10 ** (place - own)) / 2), log10_p)


def hazard(z: np.ndarray) -> np.ndarray:
    """-d ln(p) / dz, within 6%."""
    return (z + np.sqrt(z**2 + 8 / np.pi)) / 2


def _last_place(log10_values: Column, folder: FilePath | None) -> Column:
    """The power of ten of each value's last digit.

    Zeros at the end are lost in reading, so a value is granted the decimals or the significant
    digits that its column commonly has, whichever are fewer.
    """
    lasts: Counter[float] = Counter()
    lengths: Counter[float] = Counter()

    def as_written(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        nonzero = np.isfinite(values)
        logs = values[nonzero]
        first = np.floor(logs + 1e-12)
        blocks = np.array_split(logs - first, len(logs) // BLOCK + 1)
        digits = np.concatenate([_digits(10**block) for block in blocks])
        last = first - digits + 1
        lasts.update(dict(zip(*np.unique_counts(last), strict=True)))
        lengths.update(dict(enumerate(np.bincount(digits))))
        return nonzero, last, digits

    written = shelved(map(as_written, log10_values), folder)
    usual_last, usual_digits = _quantile(lasts, 0.25, np.floor), _quantile(lengths, 0.75, np.ceil)

    def granted(part: tuple[np.ndarray, np.ndarray, np.ndarray]) -> np.ndarray:
        nonzero, last, digits = part
        places = np.full(len(nonzero), usual_last, dtype=float)
        places[nonzero] = np.minimum(last, np.maximum(usual_last, last + digits - usual_digits))
        return places

    return written.map(granted)


def _quantile(counts: Counter[float], share: float, rounded: Callable[[float], float]) -> float:
    """The counted value at a rank that is `rounded`, or 0 if there are none."""
    values, rank = sorted(+counts), rounded((counts.total() - 1) * share)
    ends = np.cumsum([counts[value] for value in values])
    return values[np.searchsorted(ends, rank, side="right")] if values else 0


def _digits(mantissas: np.ndarray) -> np.ndarray:
    digits = np.ones(len(mantissas), dtype=np.int8)
    for _ in range(MOST_DIGITS - 1):
        digits += np.abs(mantissas - np.rint(mantissas)) > 1e-10 * mantissas
        mantissas = mantissas * 10
    return digits
