"""Joining an atlas to a trait's genes."""

import logging

import numpy as np
import pandas as pd

from surgepic.errors import examples
from surgepic.genome.genes import (
    ORTHOLOGUE,
    UNMATCHED,
    gene_names,
    match_by_id_or_symbol,
    require_shared_genes,
    strip_version,
)
from surgepic.ledger import Ledger

log = logging.getLogger(__name__)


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
    filters = {}
    if ORTHOLOGUE in atlas_genes:
        filters["no orthologue, or several"] = atlas_genes[ORTHOLOGUE] != ""
    elif (
        len(spelt := _matched_by_case(atlas_genes[rows >= 0], genes.iloc[rows[rows >= 0]]))
        > (rows >= 0).sum() / 2
    ):
        log.warning(
            "%s.%s: its genes (%s) fit those of traits.%s only by spelling, in another case, as "
            "those of another species do. Those with other names are lost or mismatched.%s",
            section,
            atlas,
            examples(spelt, 3),
            trait,
            " Give it `orthologues`." * (section == "atlases"),
        )
    filters |= {
        "not among the trait's genes": rows != UNMATCHED,
        "ID fits several of the trait's genes": rows >= 0,
        "no gene test": np.isin(rows, np.flatnonzero(genes["log10_p"].notna())),
    }
    left = ledger.sift("genes", f"matching {section}.{atlas}", ids, filters)
    return pd.Series(rows[left], index=ids[left])


def _matched_by_case(own: pd.DataFrame, theirs: pd.DataFrame) -> pd.Series:
    """The names of matched genes, where they share no name exactly."""
    spellings = [
        strip_version(theirs[name]) for name in ("gene_id", "symbol", "entrez_id") if name in theirs
    ]
    same = [
        (strip_version(own[name]) == other) & (other != "")
        for name in ("gene_id", "symbol")
        for other in spellings
    ]
    return gene_names(own)[~np.any(same, axis=0)]


def by_trait_gene(values: pd.DataFrame, matches: pd.Series) -> pd.DataFrame:
    """An atlas table (indexed by `gene_id`) by the trait's rows. A gene's rows are averaged."""
    return values.loc[matches.index].groupby(matches.to_numpy()).mean()
