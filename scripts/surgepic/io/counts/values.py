"""Whether a matrix holds counts, which may be fractional. docs/single-cell.md gives the rule."""

import numpy as np
from scipy import sparse

from surgepic.errors import InputError
from surgepic.io.counts.files import CountFile

ROUNDING = 1e-4  # left in counts that were recovered from normalised values
LARGEST_LOGARITHM = 20  # log2 of a million
LEAST_VALUES = 20  # of a cell that can be judged
LEAST_TIES = 3
LEAST_TIED_SHARE = 0.02
FEW_WHOLE = 0.1
MANY_WHOLE = 0.25  # more than rounding to one decimal leaves
# The share of fractions within this factor below 1, less the share within it above 1.
NEAR_ONE, LEAST_STEP = 1.5, 0.12
MOST_TRANSFORMED = 0.01  # of the cells; low, since a file may join raw and normalised ones
SAME_TOTAL = 0.01
LEAST_CELLS = 10  # whose totals can be compared


class CountJudge:
    """Gathers evidence from the pieces of one file, in any of which a cell may have values."""

    def __init__(self, file: CountFile) -> None:
        self._file, self._largest = file, 0.0
        self._values, self._totals, self._fractions, self._ties = np.zeros((4, len(file.cells)))
        self._steps = np.zeros(len(file.cells))
        self._least = np.full(len(file.cells), np.inf)  # fraction; `_ties` counts its repeats

    @property
    def fractional(self) -> bool:
        return bool(self._fractions.any())

    def add(self, start: int, piece: sparse.csr_array) -> np.ndarray:
        """The values of a piece without stored zeros, as integers if all of them are whole."""
        with np.errstate(invalid="ignore"):
            counts = piece.data.astype(np.int32)
        largest = piece.data.max(initial=0)
        if not (piece.data.min(initial=0) >= 0 and float(largest) < 2**31):
            self._refuse_value(start, piece)
        rows = slice(start, start + piece.shape[0])
        self._largest = max(self._largest, float(largest))
        self._values[rows] += np.diff(piece.indptr)
        self._totals[rows] += piece.sum(axis=1)
        if (counts == piece.data).all():
            return counts
        values = piece.data.astype(np.float32)
        places = np.flatnonzero(abs(values - values.round()) > ROUNDING)
        self._add_fractions(start, values[places], np.searchsorted(places, piece.indptr))
        return values

    def refuse_transformed(self) -> None:
        """Stop if what was seen so far cannot be counts."""
        if self.fractional and (sign := self._sign_of_transformation()):
            raise InputError(
                f"{self._file.path}: its values are not counts, whole or fractional: {sign}. "
                f"{self._file.advice()}"
            )

    def _add_fractions(self, start: int, fractions: np.ndarray, pointers: np.ndarray) -> None:
        rows = np.flatnonzero(np.diff(pointers))
        cells, firsts, sizes = start + rows, pointers[rows], np.diff(pointers)[rows]
        least = np.minimum(np.minimum.reduceat(fractions, firsts), self._least[cells])
        self._ties[cells] *= least == self._least[cells]
        tied = fractions == np.repeat(least.astype(np.float32), sizes)
        self._ties[cells] += np.add.reduceat(tied, firsts, dtype=np.int32)
        self._least[cells] = least
        self._fractions[cells] += sizes
        near = (fractions > 1 / NEAR_ONE) & (fractions < NEAR_ONE)
        self._steps[cells] += np.add.reduceat(near * np.sign(1 - fractions), firsts)

    def _sign_of_transformation(self) -> str | None:
        # Normalising maps all of a cell's counts of 1 to one value, while corrections differ by
        # gene. Reads shared between genes tie too, but below 1 and among many whole counts.
        judged = self._values >= LEAST_VALUES
        few_whole = self._values - self._fractions < FEW_WHOLE * self._values
        tied = self._ties >= np.maximum(LEAST_TIES, LEAST_TIED_SHARE * self._values)
        mapped = judged & tied & (few_whole | (self._least > 1))
        if mapped.sum() > MOST_TRANSFORMED * judged.sum():
            cell = mapped.argmax()
            return (
                f"{mapped.sum():,} cells look normalised or logged, such as "
                f"{self._file.cells.index[cell]}, where {self._ties[cell]:.0f} genes have the same "
                f"value, {self._least[cell]:g}"
            )
        totals = self._totals[self._fractions > 0]
        usual = np.median(totals)
        if len(totals) >= LEAST_CELLS and np.median(abs(totals - usual)) < SAME_TOTAL * usual:
            return f"most cells add up to about {usual:,.0f}, so they look normalised"
        if self._largest <= LARGEST_LOGARITHM:
            return f"the largest is only {self._largest:.3g}, so they look like logarithms"
        # Dividing reads leaves most counts whole, and removing ambient RNA leaves the commonest
        # count, 1, a little lower. A factor for each gene or cell smooths that step away.
        changed = self._values - self._fractions < MANY_WHOLE * self._values
        stepless = self._steps[changed].sum() < LEAST_STEP * self._fractions[changed].sum()
        if stepless and self._values[changed].sum() > MOST_TRANSFORMED * self._values.sum():
            return (
                f"in {changed.sum():,} cells few are whole or just under 1, so they look scaled "
                "by gene or by cell, as by scanpy's `scale` or in FPKM and TPM"
            )
        return None

    def _refuse_value(self, start: int, piece: sparse.csr_array) -> None:
        place = ((piece.data >= 0) & (piece.data.astype(float) < 2**31)).argmin()
        value = piece.data[place]
        cell = self._file.cells.index[start + np.searchsorted(piece.indptr, place, "right") - 1]
        gene = self._file.features["gene_id"].iloc[piece.indices[place]]
        cause = ", so the data look scaled or batch-corrected" if -(2**31) < value < 0 else ""
        raise InputError(
            f"{self._file.path}: the value {value:g} (cell {cell}, gene {gene}) is not a "
            f"count{cause}. {self._file.advice()}"
        )
