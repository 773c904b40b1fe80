"""Correlations of contexts with principal components and with genes."""

import numpy as np
import pandas as pd

from surgepic.blocks import Matrix, by_row
from surgepic.genome.gene_sets import GeneSets, enriched_by
from surgepic.matrices import unit_rows


def correlations(rows: Matrix, contexts: np.ndarray) -> np.ndarray:
    """Rows x K Pearson correlations, from rows x samples and samples x K."""
    unit = unit_rows(contexts.T).T
    return by_row(lambda block: unit_rows(block.astype(float)) @ unit, rows)


def pc_correlations(
    contexts: pd.DataFrame, expression: pd.DataFrame, genotype: pd.DataFrame
) -> pd.DataFrame:
    """A row per context and principal component. Each input has a row per sample."""
    pcs = pd.DataFrame(
        {
            "pc": [*expression.columns, *genotype.columns],
            "kind": ["expression"] * expression.shape[1] + ["genotype"] * genotype.shape[1],
        }
    )
    scores = np.hstack([expression, genotype]).T
    table = pd.DataFrame({"context": contexts.columns}).merge(pcs, how="cross")
    return table.assign(r=correlations(scores, contexts.to_numpy()).T.ravel())


def most_correlated_genes(
    contexts: pd.DataFrame, expression: Matrix, genes: pd.DataFrame, count: int
) -> pd.DataFrame:
    """`context gene_id symbol r`, strongest first. `genes` describes the rows of `expression`."""
    r = correlations(expression, contexts.to_numpy()).T
    strongest = np.argsort(-np.abs(r), axis=1, kind="stable")[:, :count]
    table = genes[["gene_id", "symbol"]].iloc[strongest.ravel()].reset_index(drop=True)
    table.insert(0, "context", contexts.columns.repeat(strongest.shape[1]))
    return table.assign(r=np.take_along_axis(r, strongest, axis=1).ravel())


def enriched_sets(correlated: pd.DataFrame, genes: pd.DataFrame, sets: GeneSets) -> pd.DataFrame:
    """Each context's most correlated genes against the gene sets, with `genes` as background."""
    by_context = correlated.groupby("context", sort=False)["gene_id"]
    chosen = {context: genes["gene_id"].isin(ids).to_numpy() for context, ids in by_context}
    return enriched_by(sets, "context", chosen)
