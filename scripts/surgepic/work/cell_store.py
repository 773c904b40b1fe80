"""Counts regrouped on disk, so that a donor's cells, or any other group, can be read alone."""

import pickle
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.cells.normalise import GroupedCounts
from surgepic.io.counts.files import Piece


@dataclass(frozen=True)
class CellStore:
    """A scratch folder with a file for each group. Cells are known by their row in the input."""

    folder: Path
    n_genes: int

    def grouped(self, groups: pd.Series, input_rows: np.ndarray) -> GroupedCounts:
        """The counts of some stored cells. The index of `groups` is their place in `input_rows`."""
        members = {group: rows.to_numpy() for group, rows in groups.groupby(groups).groups.items()}
        numbers, rows = list(members), list(members.values())
        return GroupedCounts(rows, lambda place: self.read(numbers[place], input_rows[rows[place]]))

    def append(self, piece: Piece, group_of_row: np.ndarray) -> None:
        """Add each cell's counts to the file of its group, unless that is -1."""
        start, counts = piece
        groups = group_of_row[start : start + counts.shape[0]]
        rows = np.flatnonzero((groups >= 0) & (np.diff(counts.indptr) > 0))
        rows = rows[np.argsort(groups[rows], kind="stable")]
        counts, groups = counts[rows], groups[rows]
        genes, values = _compact(counts.indices), _compact(counts.data)
        input_rows, lengths = _compact(start + rows), _compact(np.diff(counts.indptr))
        for first, stop in pairwise(np.flatnonzero(np.diff(groups, prepend=-1, append=-1))):
            cells, entries = slice(first, stop), slice(counts.indptr[first], counts.indptr[stop])
            record = input_rows[cells], lengths[cells], genes[entries], values[entries]
            try:
                with (self.folder / str(groups[first])).open("ab") as file:
                    pickle.dump(record, file, protocol=5)
            except OSError as error:
                raise OSError(
                    f"The regrouped counts cannot be written to {self.folder}: {error.strerror}. "
                    "They need up to 12 bytes for each nonzero count, until cells are clustered."
                ) from error

    def read(self, group: int, input_rows: np.ndarray) -> sparse.csr_array:
        """Cells x genes counts, for these rows of the input in this order."""
        records = []
        with (self.folder / str(group)).open("rb") as file:
            while file.peek(1):
                records.append(pickle.load(file))
        rows, lengths, genes, values = map(np.concatenate, zip(*records, strict=True))
        pointers = np.append(0, lengths.cumsum()).astype(np.int32)
        stored = sparse.csr_array((values, genes, pointers), (len(rows), self.n_genes))

        # An input stored by gene gives a cell in several parts, which sorting puts side by side.
        places = pd.Index(input_rows).get_indexer(rows)
        order = np.argsort(places, kind="stable")[(places < 0).sum() :]
        parts = stored[order]
        pointers = parts.indptr[np.searchsorted(places[order], np.arange(len(input_rows) + 1))]
        arrays = parts.data.astype(np.float32), parts.indices, pointers
        counts = sparse.csr_array(arrays, (len(input_rows), self.n_genes))
        counts.sum_duplicates()  # and sorts, so that the input's order leaves no trace
        return counts


def fill_stores(
    pieces: Iterable[Piece],
    n_rows: int,
    groupings: Mapping[CellStore, pd.Series],
    marked: np.ndarray,
) -> np.ndarray:
    """Write new stores in one pass, and return every input row's total of all and `marked` genes.

    Each grouping gives group numbers, indexed by the input rows to store.
    """
    group_of_row = {}
    for store, groups in groupings.items():
        store.folder.mkdir(parents=True)
        group_of_row[store] = groups.reindex(range(n_rows), fill_value=-1).to_numpy()
    totals, columns = np.zeros((n_rows, 2)), np.column_stack([np.ones(len(marked)), marked])
    for start, counts in pieces:
        totals[start : start + counts.shape[0]] += counts @ columns
        for store, numbers in group_of_row.items():
            store.append((start, counts), numbers)
    return totals.T


def _compact(array: np.ndarray) -> np.ndarray:
    """Whole numbers in the smallest type that holds them. Fractional counts stay as they are."""
    if array.dtype.kind == "f":
        return array
    return array.astype(np.min_scalar_type(array.max(initial=0)))
