"""A cohort's cells, from the user's files to the stores that the later passes read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from surgepic.cells.filters import SMALL_DONOR, drop_cells, number_batches, small_donors
from surgepic.cells.normalise import GroupedCounts
from surgepic.cells.size_factors import deal_into_rings
from surgepic.cohort.selection import left_out, select_samples
from surgepic.errors import FilePath
from surgepic.io.counts.metadata import annotation_name
from surgepic.io.counts.open import Counts
from surgepic.ledger import Ledger
from surgepic.progress import progress
from surgepic.stages.samples import without_uncovered
from surgepic.work.cell_store import CellStore, fill_stores


@dataclass(frozen=True)
class StoredCells:
    """The cells to normalise, sorted by ID."""

    # `cell_id donor_id input_row donor_number total batch clustered`, and `group` if given
    cells: pd.DataFrame
    annotations: pd.DataFrame
    rings: GroupedCounts
    left_out: pd.DataFrame


def choose_cells(
    counts: Counts,
    columns: Mapping[str, str | None],
    *,
    keep: Mapping[str, Collection[str]],
    genotyped: Collection[str],
    covariates: FilePath | None,
    ledger: Ledger,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The cells to use, sorted by ID and indexed by input row; their annotations; who is left out.

    `columns` has the settings that name labels, `donor` among them. The cells have `cell_id` and
    `donor_id`, `batch` if that is set, and `group` if `pseudocell` is.
    """
    labels = {key: counts.labels(column, key) for key, column in columns.items() if column}
    annotations, unused = select_samples(
        counts.cells.rename(columns={"cell_id": "sample_id"}).sort_values("sample_id"),
        donor=str(labels["donor"].name),
        keep={annotation_name(column): values for column, values in keep.items()},
        genotyped=genotyped,
        ledger=ledger,
        unit="cells",
        where=counts.where,
    )
    annotations, uncovered = without_uncovered(annotations, covariates, ledger, "cells")
    cells = pd.DataFrame({"cell_id": annotations.pop("sample_id")})
    cells["donor_id"] = annotations.pop("donor_id")
    for key, name in (("batch", "batch"), ("pseudocell", "group")):
        if key in labels:
            cells[name] = labels[key]
            unlabelled = cells[name].isna().to_numpy()
            cells = drop_cells(cells, unlabelled, "labels", f"no {key} given", ledger, counts.where)
    return cells, annotations, pd.concat([unused, uncovered])


def store_cells(
    counts: Counts,
    columns: Mapping[str, str | None],
    *,
    keep: Mapping[str, Collection[str]],
    genotyped: Collection[str],
    covariates: FilePath | None,
    min_cells_per_donor: int,
    donor_folder: Path,
    ring_folder: Path,
    ledger: Ledger,
) -> StoredCells:
    """Choose cells, and store them twice: by donor for clustering, and by ring for size factors."""
    where = counts.where
    cells, annotations, unused = choose_cells(
        counts, columns, keep=keep, genotyped=genotyped, covariates=covariates, ledger=ledger
    )
    cells = cells.assign(
        donor_number=pd.factorize(cells["donor_id"], sort=True)[0], ring=deal_into_rings(len(cells))
    )
    by_donor, by_ring = (CellStore(path, len(counts.genes)) for path in (donor_folder, ring_folder))
    groupings = {by_donor: cells["donor_number"], by_ring: cells["ring"]}
    totals = fill_stores(progress(counts.pieces(), "pieces read"), len(counts.cells), groupings)

    donors = set(cells["donor_id"])
    cells = drop_cells(cells, totals[cells.index] == 0, "empty cells", "no counts", ledger, where)
    cells, batches = number_batches(cells, columns["batch"], ledger, where)
    small = small_donors(cells["donor_id"], min_cells_per_donor, ledger, where)
    cells = cells.assign(
        total=totals[cells.index], batch=batches, clustered=~cells["donor_id"].isin(small)
    )
    lost = left_out(
        "donor", sorted(donors - set(cells["donor_id"][cells["clustered"]])), SMALL_DONOR
    )
    annotations = annotations.loc[cells.index].reset_index(drop=True)
    cells = cells.reset_index(names="input_row")
    rings = by_ring.grouped(cells.pop("ring"), np.asarray(cells["input_row"]))
    return StoredCells(cells, annotations, rings, pd.concat([unused, lost], ignore_index=True))
