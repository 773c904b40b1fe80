"""How far the rounding of a file's numbers can move a z-score."""

import numpy as np

from surgepic.pvalues import LN_10

# More digits than this are as good as exact.
MOST_DIGITS = 7
BLOCK = 2**16


def rounding_error(values: np.ndarray) -> np.ndarray:
    """Half a unit in the last place that each value was written to."""
    with np.errstate(divide="ignore"):
        return 10.0 ** _last_place(np.log10(np.abs(values))) / 2


def error_of_p(log10_p: np.ndarray, z: np.ndarray, *, logged: bool) -> np.ndarray:
    """The error in |z| from rounding its p-value, or the logarithm if that is what was written."""
    if logged:
        relative = LN_10 * rounding_error(log10_p)
    else:
        relative = -np.log1p(-(10 ** (_last_place(log10_p) - log10_p)) / 2)
    hazard = (z + np.sqrt(z**2 + 8 / np.pi)) / 2  # -d ln(p) / dz, within 6%
    return relative / hazard


def _last_place(log10_values: np.ndarray) -> np.ndarray:
    """The power of ten of each value's last digit.

    Zeros at the end are lost in reading, so a value is granted the decimals or the significant
    digits that its column commonly has, whichever are fewer.
    """
    nonzero = np.isfinite(log10_values)
    if not nonzero.any():
        return np.zeros(len(log10_values))
    logs = log10_values[nonzero]
    first = np.floor(logs + 1e-12)
    blocks = np.array_split(logs - first, len(logs) // BLOCK + 1)
    digits = np.concatenate([_digits(10**block) for block in blocks])
    last = first - digits + 1
    usual_last = np.quantile(last, 0.25, method="lower")
    usual_digits = np.quantile(digits, 0.75, method="higher")
    places = np.full(len(log10_values), usual_last)
    places[nonzero] = np.minimum(last, np.maximum(usual_last, first - usual_digits + 1))
    return places


def _digits(mantissas: np.ndarray) -> np.ndarray:
    digits = np.ones(len(mantissas), dtype=np.int8)
    for _ in range(MOST_DIGITS - 1):
        digits += np.abs(mantissas - np.rint(mantissas)) > 1e-10 * mantissas
        mantissas = mantissas * 10
    return digits
