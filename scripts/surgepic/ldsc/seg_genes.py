"""Each cell type's most specific genes, placed on the genome."""

import pandas as pd

from surgepic.errors import InputError
from surgepic.gene_ids import match_by_id_or_symbol
from surgepic.io.values import examples
from surgepic.limits import LEAST_OVERLAP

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
    if found.sum() < LEAST_OVERLAP * min(len(atlas_genes), len(placed)):
        raise InputError(
            f"LDSC-SEG can place only {found.sum()} genes of {names[0]} "
            f"({examples(atlas_genes['gene_id'])}) with the `genes` of {names[1]} "
            f"({examples(placed['gene_id'])}). Give both the same kind of ID."
        )
    scores = specificity.loc[atlas_genes["gene_id"][found]].groupby(rows[found]).mean()
    return placed.iloc[scores.index].set_axis(scores.index), scores > scores.quantile(1 - TOP_SHARE)
