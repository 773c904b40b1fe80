"""Which of an atlas's genes are mitochondrial."""

import logging

import numpy as np
import pandas as pd

from surgepic.genome.genes import match_by_id_or_symbol

# MT-CO1, the mouse's mt-Co1, the fly's mt:CoI, and GRCh38_MT-CO1 from a mixed reference.
SYMBOL = r"(?i)(?:^|_)mt[-:]"

log = logging.getLogger(__name__)


def mitochondrial_genes(
    genes: pd.DataFrame, annotation: pd.DataFrame | None, *, max_mitochondrial: float, where: str
) -> np.ndarray:
    """A mask of `gene_id symbol`: by their own names, or by the annotation's symbol or place."""
    found = _named(genes)
    if annotation is not None:
        marked = _named(annotation) | (annotation["chrom"] == "MT").to_numpy()
        found |= np.isin(match_by_id_or_symbol(genes, annotation), np.flatnonzero(marked))
    if not found.any() and max_mitochondrial < 1:
        log.warning(
            "%s: no gene is named MT-... or is on chromosome MT in `genes`, so no cell is removed "
            "for mitochondrial counts. Give `genes` with that chromosome or, if the counts lack "
            "it, set `max_mitochondrial: 1`.",
            where,
        )
    return found


def _named(genes: pd.DataFrame) -> np.ndarray:
    return np.any([genes[name].str.contains(SYMBOL) for name in ("gene_id", "symbol")], axis=0)
