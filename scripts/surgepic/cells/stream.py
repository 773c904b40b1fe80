"""Some of a matrix's cells, read again for each pass and never held whole."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from surgepic.cells.moments import divide_cells

CELLS_AT_ONCE = 2**14


@dataclass(frozen=True)
class CellStream:
    pieces: Callable[[], Iterable[tuple[int, sparse.csr_array]]]  # each with its first row
    n_genes: int
    input_rows: np.ndarray  # by cell: its row in the matrix
    size_factors: np.ndarray  # by cell, around 1

    def __len__(self) -> int:
        return len(self.input_rows)

    def logged(self) -> Iterator[tuple[np.ndarray, sparse.csr_array]]:
        """Cells' numbers, and their log(1 + normalised counts). A cell may come in parts."""
        order = np.argsort(self.input_rows)
        rows = self.input_rows[order]
        for start, piece in self.pieces():
            first, stop = np.searchsorted(rows, [start, start + piece.shape[0]])
            for at in range(first, stop, CELLS_AT_ONCE):
                span = slice(at, min(at + CELLS_AT_ONCE, stop))
                values = divide_cells(piece[rows[span] - start], self.size_factors[order[span]])
                np.log1p(values.data, out=values.data)
                yield order[span], values
