"""Covariances between a panel's variants. Those of hard calls are counted in bits, exactly."""

from functools import cached_property
from typing import Any

import numpy as np
from numba.extending import intrinsic

from surgepic.compiled import compiled
from surgepic.matrices import centred

WORD = 64  # people


class Genotypes:
    """Some variants' dosages (variants x people), ready for products with others."""

    def __init__(self, dosages: np.ndarray) -> None:
        self.dosages = np.ascontiguousarray(dosages, dtype=float)
        self.size, self.n_people = dosages.shape
        self._bits = np.empty((2, -(-self.n_people // WORD), self.size), np.uint64)
        self._sums, self._variances = np.empty((2, self.size))
        _pack(self.dosages, self._bits, self._sums, self._variances)
        # Variants with a fractional dosage, as a missing call has, and pseudo-SNPs.
        self._soft = np.flatnonzero(self._sums < 0)

    @cached_property
    def _soft_rows(self) -> np.ndarray:
        return centred(self.dosages if len(self._soft) == self.size else self.dosages[self._soft])

    @cached_property
    def scales(self) -> np.ndarray:
        """One over each standard deviation, or 0 for a constant."""
        variances = self._variances
        if len(self._soft):
            variances[self._soft] = np.vecdot(self._soft_rows, self._soft_rows) / self.n_people
        return 1 / np.sqrt(np.where(variances > 0, variances, np.inf))

    def covariances(self, other: "Genotypes") -> np.ndarray:
        """These variants x the other's, divided by the number of people."""
        if len(self._soft) == self.size and len(other._soft) == other.size:
            return self._soft_rows @ other._soft_rows.T / self.n_people
        found = np.empty((self.size, other.size))
        _count(self._bits, other._bits, self._sums, other._sums, self.n_people, found)
        # A covariance needs only one side centred.
        if len(self._soft):
            found[self._soft] = self._soft_rows @ other.dosages.T / self.n_people
        if len(other._soft):
            found[:, other._soft] = self.dosages @ other._soft_rows.T / self.n_people
        return found

    def correlations(self, other: "Genotypes") -> np.ndarray:
        found = self.covariances(other)
        found *= self.scales[:, None]
        found *= other.scales
        return found

    def total_r2(self, other: "Genotypes") -> float:
        """The sum of r² over all pairs of one of these variants and one of the other's."""
        found = self.covariances(other)
        return float(self.scales**2 @ np.square(found, out=found) @ other.scales**2)

    def distinct(self) -> tuple["Genotypes", np.ndarray]:
        """Without repeats of the same hard calls, and how often each variant occurred."""
        keys = self._bits.reshape(-1, self.size).T.copy()
        # Bits do not describe the other variants. No hard call has a 2 without its first bit.
        keys[self._soft, 0], keys[self._soft, self._bits.shape[1]] = 0, self._soft + 1
        rows = keys.view(f"V{keys.shape[1] * keys.itemsize}").ravel()
        _, first, copies = np.unique(rows, return_index=True, return_counts=True)
        return Genotypes(self.dosages[first]), copies


def _population_count(context: Any, word: Any) -> Any:
    """The number of bits that are set, which processors count in one step."""
    return word(word), lambda context, builder, signature, values: builder.ctpop(values[0])


_ones: Any = intrinsic(_population_count)


@compiled(error_model="numpy")
def _pack(dosages: np.ndarray, bits: np.ndarray, sums: np.ndarray, variances: np.ndarray) -> None:
    """Write each call as a + b, in a bit for 1 or 2 and a bit for 2. Others get a sum of -1."""
    size, n = dosages.shape
    for variant in range(size):
        carriers = doubles = zeros = np.int64(0)
        for word in range(bits.shape[1]):
            values = dosages[variant, word * WORD : (word + 1) * WORD]
            single = double = np.uint64(0)
            for person in range(len(values)):
                single |= np.uint64(values[person] == 1) << np.uint64(person)
                double |= np.uint64(values[person] == 2) << np.uint64(person)
                zeros += values[person] == 0
            bits[0, word, variant], bits[1, word, variant] = single | double, double
            carriers += np.int64(_ones(single | double))
            doubles += np.int64(_ones(double))
        total = carriers + doubles
        sums[variant] = total if carriers + zeros == n else -1
        variances[variant] = (n * (carriers + 3 * doubles) - total * total) / (n * n)


@compiled(error_model="numpy")
def _count(
    ones: np.ndarray,
    others: np.ndarray,
    sums: np.ndarray,
    other_sums: np.ndarray,
    n: int,
    found: np.ndarray,
) -> None:
    """Summed over people, (a + b)(c + d) is the number of bits set in ac, ad, bc and bd."""
    products = np.empty(len(other_sums), np.uint64)
    for one in range(len(sums)):
        for other in range(len(products)):
            products[other] = 0
        for word in range(ones.shape[1]):
            a, b, c, d = ones[0, word, one], ones[1, word, one], others[0, word], others[1, word]
            for other in range(len(products)):
                with_c = _ones(a & c[other]) + _ones(b & c[other])
                products[other] += with_c + _ones(a & d[other]) + _ones(b & d[other])
        for other in range(len(products)):
            whole = n * float(products[other]) - sums[one] * other_sums[other]
            found[one, other] = whole * (1 / (n * n))
