"""Which cells and donors go into pseudocells. `cells` has `cell_id` and `donor_id`."""

import logging

import numpy as np
import pandas as pd

from surgepic.errors import InputError, examples
from surgepic.ledger import Ledger

SMALL_DONOR = "too few cells (min_cells_per_donor)"
SHALLOW = "far too few counts (min_cell_counts)"
SHALLOW_FOLD, SHALLOW_SDS, MAD_TO_SD = 5, 3, 1.4826

log = logging.getLogger(__name__)


def drop_cells(
    cells: pd.DataFrame, unwanted: np.ndarray, step: str, reason: str, ledger: Ledger, where: str
) -> pd.DataFrame:
    """The other cells. Those dropped are counted, and mentioned on the console."""
    dropped = cells["cell_id"][unwanted]
    ledger.record("cells", step, len(cells), len(dropped), reason, dropped)
    if len(dropped) == len(cells):
        raise InputError(
            f"{where}: no cell is left. The last {len(cells)} had this fault: {reason}."
        )
    if len(dropped):
        log.warning("%s: %d cells are left out: %s.", where, len(dropped), reason)
    return cells[~unwanted]


def too_shallow(totals: np.ndarray, donors: pd.Series, least: float | str) -> np.ndarray:
    """Barcodes with under `least` counts or, for auto, with far fewer than their donor's others.

    Those are mostly empty droplets, whose ambient RNA shows no eQTL and so makes a context.
    """
    if not isinstance(least, str):
        return totals < least
    logs = pd.Series(np.log(totals))
    below = (logs.groupby(donors.to_numpy()).transform("median") - logs).to_numpy()
    return below > max(np.log(SHALLOW_FOLD), SHALLOW_SDS * MAD_TO_SD * np.median(np.abs(below)))


def number_batches(
    cells: pd.DataFrame, batch: str | None, ledger: Ledger, where: str
) -> tuple[pd.DataFrame, np.ndarray]:
    """The cells that ComBat can correct, and their batches numbered from 0.

    `batch` is the user's name for the cells' column `batch`, if there is one.
    """
    if batch is None:
        return cells, np.zeros(len(cells), int)
    alone = ~cells["batch"].duplicated(keep=False).to_numpy()
    cells = drop_cells(cells, alone, "batches", "the only cell of its batch", ledger, where)
    batches, names = pd.factorize(cells["batch"], sort=True)
    one_donor = cells["donor_id"].groupby(batches).nunique().to_numpy() == 1
    if len(names) > 1 and one_donor.any():
        problem = (
            f"{where}: {one_donor.sum()} of the {len(names)} batches in '{batch}' hold a single "
            f"donor ({examples(names[one_donor])}). Correcting them removes that donor's eQTLs too."
        )
        if one_donor[batches].mean() > 0.5:
            raise InputError(f"{problem} Name a column that donors share, or leave `batch` out.")
        log.warning("%s", problem)
    return cells, batches


def small_donors(donors: pd.Series, least: int, ledger: Ledger, where: str) -> pd.Index:
    """The donors with fewer than `least` cells, given each cell's donor."""
    sizes = donors.groupby(donors.to_numpy()).size()
    small = sizes[sizes < least]
    if len(small) == len(sizes):
        raise InputError(
            f"{where}: no donor has {least} cells; the most is {sizes.max()}. Check that `donor` "
            "names the column of individuals, or lower `min_cells_per_donor`."
        )
    ledger.record("donors", "donor size", len(sizes), len(small), SMALL_DONOR, small.index)
    ledger.record("cells", "donor size", len(donors), small.sum(), f"their donor has {SMALL_DONOR}")
    if len(small):
        log.warning(
            "%s: %d donors have %s: %s", where, len(small), SMALL_DONOR, examples(small.index)
        )
    return small.index
