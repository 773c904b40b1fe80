"""LD pruning within one gene's window."""

from typing import NamedTuple

import numba
import numpy as np

from surgepic.compiled import compiled

R2_STEP = 0.1
LOWEST_R2 = 0.05
CROWDED = 2000  # genes with more variants go straight to the lowest r²
# Exact ties of r² or frequency must not be settled by rounding, which depends on the allele.
TIE = 1e-9
SCREEN_MARGIN = 1e-3


class _Variants(NamedTuple):
    # Dosages less the integer nearest their mean. Hard calls stay small integers, so their
    # products are exact even in single precision.
    shifted: np.ndarray
    sums: np.ndarray  # of `shifted`
    lengths: np.ndarray  # of the centred dosages
    heads: np.ndarray  # the first quarter or so of the centred dosages, over their length
    tails: np.ndarray  # the length of the rest, on the same scale


def prune_gene(dosages: np.ndarray, maf: np.ndarray, *, r2: float, most: int) -> np.ndarray:
    """The rows kept of a variants x people array, in order of position.

    While more than `most` remain they are pruned again at a lower r², down to `LOWEST_R2`.
    """
    shifted = np.array(dosages, dtype=np.float32, order="C")
    variants = _Variants(shifted, *_shift_and_measure(shifted))
    kept = _prune(variants, maf, np.arange(len(dosages)), r2**0.5)
    while len(kept) > most and r2 > LOWEST_R2:
        r2 = LOWEST_R2 if len(kept) > CROWDED else max(r2 - R2_STEP, LOWEST_R2)
        kept = _prune(variants, maf, kept, r2**0.5)
    return kept


@compiled(fastmath=True, error_model="numpy")
def _shift_and_measure(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Shift the rows in place, and give the other fields of `_Variants`."""
    count, n_people = rows.shape
    sums, lengths, tails = np.empty(count), np.empty(count), np.empty(count)
    # Whole multiples of 32 fill the processor's vector registers.
    heads = np.empty((count, (n_people + 31) // 128 * 32), np.float32)
    for row in range(count):
        total = np.float32(0)
        for person in range(n_people):
            total += rows[row, person]
        whole = round(total / n_people)
        for person in range(n_people):
            rows[row, person] -= np.float32(whole)
        sums[row] = total - whole * n_people
        lengths[row] = np.sqrt(max(_dot(rows, row, row) - sums[row] ** 2 / n_people, TIE))
        for person in range(heads.shape[1]):
            heads[row, person] = (rows[row, person] - sums[row] / n_people) / lengths[row]
        tails[row] = np.sqrt(max(1 - _dot(heads, row, row), 0))
    return sums, lengths, heads, tails


@compiled(fastmath=True, error_model="numpy")
def _prune(variants: _Variants, maf: np.ndarray, rows: np.ndarray, limit: float) -> np.ndarray:
    """The `rows` left when no |r| is above `limit`, chosen as by PLINK's `--indep-pairwise`.

    In each pass, every variant finds the next later one that it is linked to, and the rarer of the
    two goes (the later one, if they are equally rare). Most pairs are never compared.
    """
    shifted, sums, lengths, heads, tails = variants
    alive = np.ones(len(rows), np.bool_)
    resume = np.arange(1, len(rows) + 1)  # where each variant's search goes on
    pruning = True
    while pruning:
        pruning = False
        for first, one in enumerate(rows):
            for second in range(resume[first], len(rows) if alive[first] else 0):
                resume[first], other = second + 1, rows[second]
                if not alive[second]:
                    continue
                # By Cauchy-Schwarz, the first people alone rule most pairs out.
                if abs(_dot(heads, one, other)) + tails[one] * tails[other] < limit - SCREEN_MARGIN:
                    continue
                product = _dot(shifted, one, other) - sums[one] * sums[other] / shifted.shape[1]
                if abs(product) > (limit + TIE) * lengths[one] * lengths[other]:
                    alive[first if maf[one] < maf[other] - TIE else second] = False
                    pruning = True
                    break
    return rows[alive]


@numba.njit(fastmath=True, inline="always")
def _dot(rows: np.ndarray, one: int, other: int) -> np.float64:
    total = np.float32(0)
    for person in range(rows.shape[1]):
        total += rows[one, person] * rows[other, person]
    return np.float64(total)
