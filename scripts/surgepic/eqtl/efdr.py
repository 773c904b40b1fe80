"""Empirical false discovery rates, from the gene-level p-values of permuted runs and null draws."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from surgepic.eqtl.leads import gene_table


def empirical_fdr(
    real: ArrayLike,
    permuted: ArrayLike,
    *,
    permutations: int,
    pseudocount: int,
    drawn: ArrayLike = (),
    draws: int = 0,
) -> np.ndarray:
    """(pseudocount + permuted count) / (permutations x real count) at each real p-value.

    The values may be p-values or their logarithms, and NaN where there was no test. The result
    is capped at 1 and never falls as p rises. If the permuted runs could test fewer genes than
    the real one, they count as that much less of a permutation.

    Given the values `drawn` in so many null `draws`, those take the pseudocount, and the larger of
    the two rates stands. So they resolve a small eFDR, and cannot hide what a permuted run shows.
    """
    values = np.asarray(real, dtype=float)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    ranked = values[order]

    def rates_by(null: np.ndarray, runs: int, added: int) -> np.ndarray:
        if not (len(ranked) and len(null)):
            return np.ones(len(ranked))
        false = added + np.searchsorted(null, ranked, side="right")
        called = np.searchsorted(ranked, ranked, side="right")
        return np.minimum(false / (min(runs, len(null) / len(ranked)) * called), 1)

    refitted, cheap = (np.sort(v[~np.isnan(v)]) for v in map(np.asarray, (permuted, drawn)))
    rates = rates_by(refitted, permutations, 0 if len(cheap) else pseudocount)
    if len(cheap):
        rates = np.maximum(rates, rates_by(cheap, draws, pseudocount))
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
    draws: int = 0,
) -> pd.DataFrame:
    """A row for each kind, context and gene, with the per-context and the all-context eFDR.

    `leads` and `permuted` are lead tables with a `kind` column, and the first has each
    gene's null `draws`, if there are any. Kinds never share a null.
    """

    def calibrate(keys: list[str]) -> np.ndarray:
        efdr = np.full(len(table), np.nan)
        nulls, own = permuted.groupby(keys).indices, leads.groupby(keys).indices
        for key, rows in table.groupby(keys).indices.items():
            efdr[rows] = empirical_fdr(
                table["log10_p_gene"].iloc[rows],
                permuted["log10_p_gene"].iloc[nulls.get(key, [])],
                permutations=permutations,
                pseudocount=pseudocount,
                drawn=np.concatenate(drawn.iloc[own[key]].tolist()) if draws else (),
                draws=draws,
            )
        return efdr

    drawn, parts = leads.get("draws"), []
    leads = leads.drop(columns=["draws", "log10_p_any"], errors="ignore")
    for (kind, context), part in leads.groupby(["kind", "context"], sort=False):
        parts.append(_labelled(gene_table(part.drop(columns="kind"), genes), kind, context))
    if not parts:
        parts.append(_labelled(gene_table(leads.drop(columns="kind"), genes.head(0)), "", ""))
    table = pd.concat(parts, ignore_index=True)
    table = table.assign(efdr=calibrate(["kind", "context"]), efdr_all_contexts=calibrate(["kind"]))
    last = table.columns.intersection(["beta_unit", "follows_expression"])
    return table[[*table.columns.drop(last), *last]]


def any_context_table(leads: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """A row for each gene, with the joint test of the contexts of one model, if it has any."""
    joint = leads.sort_values("log10_p_any", kind="stable").drop_duplicates("gene_id")
    table = joint[["gene_id", "context", "status"]].assign(
        p_gene=10.0 ** joint["log10_p_any"], log10_p_gene=joint["log10_p_any"]
    )
    return gene_table(table, genes if len(leads) else genes.head(0))


def draw_table(leads: pd.DataFrame) -> pd.DataFrame:
    """The null draws of the real run's leads, a row each."""
    counts = leads["draws"].map(len).to_numpy(int)
    table = leads[["gene_id", "kind", "context"]].iloc[np.repeat(np.arange(len(leads)), counts)]
    numbers = np.arange(len(table)) - np.repeat(counts.cumsum() - counts, counts) + 1
    return table.assign(draw=numbers, p_gene=10 ** np.concatenate([[], *leads["draws"]]))


def _labelled(table: pd.DataFrame, kind: str, context: str) -> pd.DataFrame:
    table.insert(2, "kind", kind)
    table.insert(3, "context", context)
    return table
