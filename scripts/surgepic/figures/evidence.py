"""Enriched cell types against other evidence: EPIC's Fig. 3E, 4D and 5."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from surgepic.epic.drivers import CALLS
from surgepic.figures.contexts import QUANTILES
from surgepic.genome.gene_sets import listed

LEAST_FOR_CORRELATION = 3


def overlap_regions(genes: pd.DataFrame, overlap: pd.DataFrame) -> pd.DataFrame:
    """The seven regions of a Venn diagram, from one cell type's DFBETAS and overlap rows.

    `n_genes` have just the region's calls. `log10_p` tests a pair's whole overlap.
    """
    tests = overlap.set_index(["first", "second"])["log10_p"].to_dict()
    regions = [calls for size in (1, 2, 3) for calls in combinations(CALLS, size)]
    rows = [
        (
            "+".join(calls),
            (genes[CALLS] == np.isin(CALLS, calls)).all(axis=1).sum(),
            tests.get(calls),
        )
        for calls in (regions if len(genes) else [])
    ]
    return pd.DataFrame(rows, columns=["calls", "n_genes", "log10_p"])


def with_aliases(names: Sequence[str], genes: pd.DataFrame) -> list[str]:
    """The names, and those genes' other IDs in a trait's gene table: an atlas may use any."""
    aliases = genes.loc[listed(names, genes), ["gene_id", "symbol", "entrez_id"]]
    return [*names, *sorted(set(aliases.to_numpy().ravel()) - {""})]


def specificity_ranks(
    specificity: pd.DataFrame, genes: pd.DataFrame, names: Collection[str]
) -> pd.DataFrame:
    """Quantiles, over the named genes, of each cell type's rank; 1 is the most specific.

    `specificity` is genes x cell types, indexed by the `gene_id` of `genes`.
    """
    chosen = specificity[specificity.index.isin(genes["gene_id"][listed(names, genes)])].dropna()
    ranks = chosen.rank(axis=1, ascending=False)
    summary = ranks.quantile(list(QUANTILES.values())).T.set_axis(list(QUANTILES), axis=1)
    summary = summary.dropna().rename_axis("cell_type").reset_index().assign(n_genes=len(ranks))
    return summary.sort_values(["median", "q1", "q3", "cell_type"], ignore_index=True)


def against_literature(enrichment: pd.DataFrame, publications: pd.Series) -> pd.DataFrame:
    """The tested cell types that have a count, and Pearson's r of the count with -log10 p."""
    rows = enrichment.assign(publications=enrichment["cell_type"].map(publications))
    rows = rows.dropna(subset=["log10_p", "publications"])
    x, y = rows["publications"].to_numpy(float), -rows["log10_p"].to_numpy(float)
    enough = len(rows) >= LEAST_FOR_CORRELATION and np.ptp(x) > 0 and np.ptp(y) > 0
    r, p = stats.pearsonr(x, y) if enough else (np.nan, np.nan)
    return rows.assign(r=r, p_correlation=p)
