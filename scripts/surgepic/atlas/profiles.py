"""An atlas, and how a table of expression by cell type becomes one."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.errors import InputError
from surgepic.ledger import Ledger

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Atlas:
    """Genes are sorted by ID, and cell types by name."""

    profiles: pd.DataFrame  # genes (index `gene_id`) x cell types, log scale
    specificity: pd.DataFrame  # the same shape; larger is more specific to the cell type
    genes: pd.DataFrame  # `gene_id symbol`


def atlas_from_table(
    table: pd.DataFrame,
    *,
    scale: str,
    pseudocount: float,
    min_specificity: float | None,
    ledger: Ledger,
    where: str,
) -> Atlas:
    """`table` is genes x cell types, on a `log` (base 2) or a `linear` scale."""
    table = table.sort_index().sort_index(axis=1)
    complete = table.notna().all(axis=1)
    if lost := int((~complete).sum()):
        log.warning("%s: %d genes are left out for a missing or infinite value.", where, lost)
    table = table[
        ledger.sift("genes", "missing values", table.index, {"a value is missing": complete})
    ]
    linear = table if scale == "linear" else _undo_logarithm(table, pseudocount)
    if min_specificity is not None:
        scores = specificity_scores(linear)
        if not (scores > min_specificity).any():
            raise InputError(
                f"{where}: no gene has a specificity score above {min_specificity:g} (the highest "
                f"is {scores.max():.3g}). Lower `min_specificity`, or leave it out."
            )
        filters = {"not specific to any cell type (min_specificity)": scores > min_specificity}
        linear = linear[ledger.sift("genes", "specificity", linear.index, filters)]
    return Atlas(
        profiles=np.log2(linear + pseudocount) if scale == "linear" else table.loc[linear.index],
        specificity=linear.div(linear.sum(axis=1), axis=0).fillna(0.0),
        genes=pd.DataFrame({"gene_id": linear.index, "symbol": ""}),
    )


def specificity_scores(linear: pd.DataFrame) -> pd.Series:
    """Each gene's highest expression above its median, in interquartile ranges over cell types."""
    low, median, high = np.quantile(linear, [0.25, 0.5, 0.75], axis=1)
    return ((linear.max(axis=1) - median) / (high - low)).fillna(0.0)


def _undo_logarithm(table: pd.DataFrame, pseudocount: float) -> pd.DataFrame:
    powers = np.exp2(table)
    # Values below the pseudocount show that the table was made with a smaller one.
    return powers - min(pseudocount, powers.min(axis=None))
