"""LD scores: each variant's r² with its neighbours, summed over their annotations."""

import numpy as np

from surgepic.genome.ld import ReadRows
from surgepic.matrices import unit_rows

TARGETS_AT_ONCE = 256
NEIGHBOURS_AT_ONCE = 2048


def ld_scores(
    read_rows: ReadRows,
    positions: np.ndarray,
    annotations: np.ndarray,
    targets: np.ndarray,
    *,
    window: int,
) -> np.ndarray:
    """Targets x annotations: the sum over k within `window` bases of r²(j, k) a(k).

    `positions` (sorted) and `annotations` (variants x annotations) cover one chromosome, and
    `targets` are increasing rows of it. r² is the unbiased r² - (1 - r²) / (people - 2). Only
    the genotypes of one window are held, and variants without annotation are never read.
    """
    annotated = np.flatnonzero(annotations.any(axis=1))
    values = annotations[annotated].astype(np.float32)
    neighbours = _Tiles(read_rows, annotated)
    first = np.searchsorted(positions[annotated], positions[targets] - window, side="left")
    stop = np.searchsorted(positions[annotated], positions[targets] + window, side="right")
    scores = np.zeros((len(targets), annotations.shape[1]))
    for start in range(0, len(targets), TARGETS_AT_ONCE):
        batch = slice(start, start + TARGETS_AT_ONCE)
        if first[batch][0] < stop[batch][-1]:
            genotypes = unit_rows(read_rows(targets[batch]).astype(np.float32, copy=False))
            scores[batch] = _batch_scores(genotypes, first[batch], stop[batch], neighbours, values)
    return scores


class _Tiles:
    """Standardised genotypes in fixed runs of rows, each read once as the window moves on."""

    def __init__(self, read_rows: ReadRows, rows: np.ndarray) -> None:
        self._read_rows = read_rows
        self._rows = rows
        self._held: dict[int, np.ndarray] = {}

    def between(self, first: int, stop: int) -> list[tuple[int, np.ndarray]]:
        """The rows from `first` to `stop`, in pieces, each with the index of its first row."""
        starts = range(first - first % NEIGHBOURS_AT_ONCE, stop, NEIGHBOURS_AT_ONCE)
        self._held = {at: self._held[at] if at in self._held else self._read(at) for at in starts}
        return [
            (max(at, first), tile[max(first - at, 0) : stop - at])
            for at, tile in self._held.items()
        ]

    def _read(self, at: int) -> np.ndarray:
        dosages = self._read_rows(self._rows[at : at + NEIGHBOURS_AT_ONCE])
        return unit_rows(dosages.astype(np.float32, copy=False))


def _batch_scores(
    genotypes: np.ndarray,
    first: np.ndarray,
    stop: np.ndarray,
    neighbours: _Tiles,
    values: np.ndarray,
) -> np.ndarray:
    people = genotypes.shape[1]
    scores = np.zeros((len(genotypes), values.shape[1]))
    for at, tile in neighbours.between(first[0], stop[-1]):
        end = at + len(tile)
        r2 = genotypes @ tile.T
        r2 *= r2
        r2 -= 1 / (people - 1)
        if at < first[-1] or end > stop[0]:
            columns = np.arange(at, end)
            r2 *= (columns >= first[:, None]) & (columns < stop[:, None])
        scores += r2 @ values[at:end]
    return scores * (people - 1) / (people - 2)
