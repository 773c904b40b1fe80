"""Joining an atlas to a trait's genes."""

import numpy as np
import pandas as pd

from surgepic.genome.genes import UNMATCHED, match_by_id_or_symbol, require_shared_genes
from surgepic.ledger import Ledger


def match_atlas(
    atlas_genes: pd.DataFrame,
    genes: pd.DataFrame,
    ledger: Ledger,
    *,
    atlas: str,
    trait: str,
    section: str = "atlases",
) -> pd.Series:
    """The row in `genes` of each atlas gene that was tested, indexed by the atlas's `gene_id`.

    `section`, `atlas` and `trait` name the data sets in messages; a cohort may serve as the atlas.
    """
    ids = atlas_genes["gene_id"]
    rows = match_by_id_or_symbol(atlas_genes, genes)
    require_shared_genes(rows, ids, genes, (f"{section}.{atlas}", f"traits.{trait}"))
    filters = {
        "not among the trait's genes": rows != UNMATCHED,
        "ID fits several of the trait's genes": rows >= 0,
        "no gene test": np.isin(rows, np.flatnonzero(genes["log10_p"].notna())),
    }
    left = ledger.sift("genes", f"matching {section}.{atlas}", ids, filters)
    return pd.Series(rows[left], index=ids[left])


def by_trait_gene(values: pd.DataFrame, matches: pd.Series) -> pd.DataFrame:
    """An atlas table (indexed by `gene_id`) by the trait's rows. A gene's rows are averaged."""
    return values.loc[matches.index].groupby(matches.to_numpy()).mean()
