"""Gene signatures of contexts, carried over to another list of genes."""

import numpy as np
import pandas as pd

from surgepic.genome.genes import match_by_id_or_symbol

# Under these shares, of a context's variance and of its signature's squared weights, other samples
# cannot be placed on it.
LEAST_SHOWN = LEAST_MEASURED = 0.25
# Under this share of the own cohort's `spread`, other samples hardly differ along a context.
LEAST_SPREAD = 0.6


def weights_for(signatures: pd.DataFrame, genes: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """The weights with a row for each of `genes`, and the share of their squares that is there.

    Both tables have `gene_id symbol`. The other columns of `signatures` are the contexts.
    """
    weights = signatures.drop(columns=["gene_id", "symbol"]).astype(float)
    rows = match_by_id_or_symbol(signatures, genes)
    own = (rows >= 0) & ~pd.Index(rows).duplicated(keep=False)
    found = weights[own].set_axis(rows[own]).reindex(range(len(genes)), fill_value=0.0)
    return found, (np.square(found).sum() / np.square(weights).sum()).fillna(0)


def spread(weights: np.ndarray, scaled: np.ndarray) -> np.ndarray:
    """The SD of each signature over samples, in that of its genes if they were independent.

    It is large where the genes vary together as the signature says, whatever their scale.
    """
    scores = weights.T.astype(scaled.dtype) @ scaled
    variances = np.einsum("gn,gn->g", scaled, scaled) / scaled.shape[1] - scaled.mean(axis=1) ** 2
    return scores.std(axis=1) / np.sqrt(variances @ weights**2 + 1e-30)
