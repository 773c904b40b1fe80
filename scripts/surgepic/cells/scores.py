"""Weighted sums of every cell's scaled expression, from counts that are read once."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from surgepic.cells.normalise import Normalisation


def score_cells(
    pieces: Iterable[tuple[int, sparse.csr_array]],
    input_rows: np.ndarray,
    normalisation: Normalisation,
    weights: np.ndarray,
) -> np.ndarray:
    """Cells x K, for variable genes x K `weights`. `input_rows` are the normalised cells' rows.

    A cell may span pieces, so its departures from a cell without counts are what is added up.
    """
    scaling = normalisation.scaling
    scores = (scaling.offset.clip(-scaling.cap, scaling.cap) @ weights)[normalisation.batches]
    for start, counts in pieces:
        cells = np.flatnonzero((input_rows >= start) & (input_rows < start + counts.shape[0]))
        if len(cells):
            scaled = normalisation.scaled(counts[input_rows[cells] - start], cells)
            scores[cells] += scaled.departures @ weights
    return scores
