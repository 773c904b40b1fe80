"""The gene lengths that RPKM divides by."""

import logging

import numpy as np
import pandas as pd

from surgepic.errors import InputError
from surgepic.gene_ids import match_genes
from surgepic.limits import LEAST_OVERLAP

log = logging.getLogger(__name__)


def gene_kilobases(
    genes: pd.DataFrame, annotation: pd.DataFrame, lengths: pd.DataFrame, where: str
) -> np.ndarray:
    """Each gene's length or NaN, from `gene_id length` or, if that is empty, the annotation."""
    rows = match_genes(genes["gene_id"], annotation)
    if (rows >= 0).sum() < LEAST_OVERLAP * min(len(genes), len(annotation)):
        raise InputError(
            f"{where} knows only {(rows >= 0).sum()} of the atlas's {len(genes)} genes: it has IDs "
            f"like {annotation['gene_id'].iloc[0]}, the atlas like {genes['gene_id'].iloc[0]}. "
            "Give the annotation that the cells were counted against."
        )
    if len(lengths):
        bases = annotation["gene_id"].map(lengths.set_index("gene_id")["length"])
    else:
        log.warning("%s gives no exon lengths, so RPKM divides by whole genes' spans.", where)
        bases = annotation["end"] - annotation["start"] + 1
    return np.where(rows >= 0, bases.to_numpy()[rows.clip(0)] / 1000, np.nan)
