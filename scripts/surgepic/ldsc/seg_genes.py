"""Each cell type's most specific genes, placed on the genome."""

import pandas as pd

from surgepic.genome.genes import match_by_id_or_symbol, require_shared_genes

TOP_SHARE = 0.1


def specific_genes(
    specificity: pd.DataFrame,
    atlas_genes: pd.DataFrame,
    placed: pd.DataFrame,
    *,
    names: tuple[str, str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of `placed` that the atlas has, and for each cell type which are in its top tenth.

    `specificity` is genes x cell types, indexed by the atlas's IDs. Ties at the cutoff stay out.
    """
    rows = match_by_id_or_symbol(atlas_genes, placed)
    found = rows >= 0
    require_shared_genes(rows, atlas_genes["gene_id"], placed, names)
    scores = specificity.loc[atlas_genes["gene_id"][found]].groupby(rows[found]).mean()
    return placed.iloc[scores.index].set_axis(scores.index), scores > scores.quantile(1 - TOP_SHARE)
