"""The gene lengths that RPKM divides by."""

import logging

import numpy as np
import pandas as pd

from surgepic.genome.genes import match_genes, require_shared_genes

log = logging.getLogger(__name__)


def gene_kilobases(
    genes: pd.DataFrame, annotation: pd.DataFrame, lengths: pd.DataFrame, where: str
) -> np.ndarray:
    """Each gene's length or NaN, from `gene_id length` or, if that is empty, the annotation."""
    rows = match_genes(genes["gene_id"], annotation)
    require_shared_genes(rows, genes["gene_id"], annotation, ("the atlas", where))
    if len(lengths):
        bases = annotation["gene_id"].map(lengths.set_index("gene_id")["length"])
    else:
        log.warning("%s gives no exon lengths, so RPKM divides by whole genes' spans.", where)
        bases = annotation["end"] - annotation["start"] + 1
    return np.where(rows >= 0, bases.to_numpy()[rows.clip(0)] / 1000, np.nan)
