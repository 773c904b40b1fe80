"""Pseudocells: means and summed counts over groups of one donor's cells."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.blocks import Lazy, Matrix, lazy
from surgepic.cells.normalise import GroupedCounts, Normalisation
from surgepic.errors import FilePath
from surgepic.progress import progress
from surgepic.seeds import generator

CELLS_AT_RESOLUTION_1, HIGHEST_RESOLUTION = 50, 10


@dataclass(frozen=True)
class Pseudocells:
    sample_ids: np.ndarray  # by pseudocell
    means: Matrix  # variable genes x pseudocells
    counts: Matrix  # summed genes x pseudocells
    rows: np.ndarray  # by cell: its place in the study's table of cells
    pseudocell: np.ndarray  # by cell: the place of its pseudocell

    def kept(self, folder: FilePath | None = None) -> "Pseudocells":
        """With both matrices in memory or, if they are large, in files in `folder`."""
        means, counts = (lazy(matrix, folder).kept() for matrix in (self.means, self.counts))
        return replace(self, means=means, counts=counts)


def donors_of_block(cells: pd.DataFrame, block: int, blocks: int) -> pd.Series:
    """`donor_number` of the cells that block 1, 2, ... clusters. Blocks get about equal work."""
    donors = cells["donor_number"][cells["clustered"]]
    by_size = donors.groupby(donors).size().sort_values(ascending=False, kind="stable")
    return donors[donors.isin(by_size.index[block - 1 :: blocks])]


def suitable_resolution(cells: pd.DataFrame) -> float:
    """The paper's 10 for its donors of 5,000 cells, and less as the median donor has fewer.

    Pseudocells then grow in size and in number alike. One value keeps them comparable.
    """
    median = cells["donor_number"][cells["clustered"]].value_counts().median()
    return float(np.clip(np.sqrt(median / CELLS_AT_RESOLUTION_1), 1, HIGHEST_RESOLUTION))


def make_pseudocells(
    donors: GroupedCounts,
    cells: pd.DataFrame,
    normalisation: Normalisation,
    *,
    seed: int,
    **clustering: Any,
) -> Pseudocells:
    """Cluster each donor with `cluster_cells`, unless `cells` has `group` beside `donor_id`."""
    # Only the jobs that cluster should pay for importing igraph.
    from surgepic.cells.clustering import cluster_cells

    parts = []
    for place, rows in enumerate(progress(donors.rows, "donors")):
        donor = cells["donor_id"].iloc[rows[0]]
        counts = donors.read(place)
        scaled = normalisation.scaled(counts, rows)
        if "group" in cells:
            groups, names = pd.factorize(cells["group"].iloc[rows], sort=True)
        else:
            groups = cluster_cells(scaled, generator(seed, "pseudocells", donor), **clustering)
            names = [f"{number:03d}" for number in range(1, groups.max() + 2)]
        sample_ids = np.array([f"{donor}:{name}" for name in names])
        means = scaled.means(groups).T.astype(np.float32)
        members = sparse.csr_array((np.ones(len(rows)), (groups, np.arange(len(rows)))))
        sums = (members @ counts[:, np.flatnonzero(normalisation.summed)]).astype(np.float32)
        parts.append(Pseudocells(sample_ids, means, sums.toarray().T, rows, groups))
    return join(parts, normalisation.scaling.slope.shape[1], int(normalisation.summed.sum())).kept()


def join(parts: Iterable[Pseudocells], n_variable: int, n_summed: int) -> Pseudocells:
    """All the parts' pseudocells, sorted by ID, so that the blocks of donors leave no trace."""
    no_cells = np.empty(0, int)
    nothing = np.empty((n_variable, 0)), np.empty((n_summed, 0))
    parts = [Pseudocells(np.empty(0, str), *nothing, no_cells, no_cells), *parts]
    sample_ids = np.concatenate([part.sample_ids for part in parts])
    order = np.argsort(sample_ids, kind="stable")
    ends = np.cumsum([len(part.sample_ids) for part in parts])
    places = np.split(np.argsort(order), ends[:-1])

    def side_by_side(matrices: list[Matrix]) -> Lazy:
        def read(rows: np.ndarray) -> np.ndarray:
            return np.hstack([matrix[rows] for matrix in matrices], dtype=np.float32).take(order, 1)

        return Lazy(read, (len(matrices[0]), len(order)), np.float32, None)

    means, counts = side_by_side([p.means for p in parts]), side_by_side([p.counts for p in parts])
    rows = np.concatenate([part.rows for part in parts])
    pseudocell = np.concatenate([p[part.pseudocell] for part, p in zip(parts, places, strict=True)])
    by_row = np.argsort(rows)
    return Pseudocells(sample_ids[order], means, counts, rows[by_row], pseudocell[by_row])
