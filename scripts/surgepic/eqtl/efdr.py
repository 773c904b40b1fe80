"""Empirical false discovery rates, from the gene-level p-values of permuted runs."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from surgepic.eqtl.leads import gene_table


def empirical_fdr(
    real: ArrayLike, permuted: ArrayLike, *, permutations: int, pseudocount: int
) -> np.ndarray:
    """(pseudocount + permuted count) / (permutations x real count) at each real p-value.

    The values may be p-values or their logarithms, and NaN where there was no test. The result
    is capped at 1 and never falls as p rises. If the permuted runs could test fewer genes than
    the real one, they count as that much less of a permutation.
    """
    values, null = np.asarray(real, dtype=float), np.asarray(permuted, dtype=float)
    null = np.sort(null[~np.isnan(null)])
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    ranked = values[order]
    rates = np.ones(len(ranked))
    if len(ranked) and len(null):
        false = pseudocount + np.searchsorted(null, ranked, side="right")
        called = np.searchsorted(ranked, ranked, side="right")
        rates = np.minimum(false / (min(permutations, len(null) / len(ranked)) * called), 1)
    efdr = np.full(len(values), np.nan)
    efdr[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return efdr


def interaction_table(
    leads: pd.DataFrame,
    permuted: pd.DataFrame,
    genes: pd.DataFrame,
    *,
    permutations: int,
    pseudocount: int,
) -> pd.DataFrame:
    """A row for each kind, context and gene, with the per-context and the all-context eFDR.

    `leads` and `permuted` are lead tables with a `kind` column. Kinds never share a null.
    """

    def calibrate(keys: list[str]) -> np.ndarray:
        efdr = np.full(len(table), np.nan)
        nulls = permuted.groupby(keys).indices
        for key, rows in table.groupby(keys).indices.items():
            efdr[rows] = empirical_fdr(
                table["log10_p_gene"].iloc[rows],
                permuted["log10_p_gene"].iloc[nulls.get(key, [])],
                permutations=permutations,
                pseudocount=pseudocount,
            )
        return efdr

    parts = []
    for (kind, context), part in leads.groupby(["kind", "context"], sort=False):
        parts.append(_labelled(gene_table(part.drop(columns="kind"), genes), kind, context))
    if not parts:
        parts.append(_labelled(gene_table(leads.drop(columns="kind"), genes.head(0)), "", ""))
    table = pd.concat(parts, ignore_index=True)
    table = table.assign(efdr=calibrate(["kind", "context"]), efdr_all_contexts=calibrate(["kind"]))
    last = table.columns.intersection(["beta_unit", "follows_expression"])
    return table[[*table.columns.drop(last), *last]]


def _labelled(table: pd.DataFrame, kind: str, context: str) -> pd.DataFrame:
    table.insert(2, "kind", kind)
    table.insert(3, "context", context)
    return table
