"""Rates with 95% intervals, from the counts that the simulations leave."""

import numpy as np
import pandas as pd
from scipy import stats

from surgepic.simulate.panel_genes import SMALL_GENE_SNPS

RATE_COLUMNS = ["rejected", "trials", "rate", "low", "high"]


def recovery(fits: pd.DataFrame, figure: str) -> pd.DataFrame:
    """The fits of SURGE's Fig. `1c` or `1d`, each beside the medians of its setting."""
    setting = ["samples", "effect_sd", "true_contexts"]
    rows = fits[fits["figure"] == figure].drop(columns="figure")
    rows = rows.sort_values([*setting, "replicate"], ignore_index=True)
    medians = rows.groupby(setting)[["r_squared", "found_contexts"]].transform("median")
    return rows.join(medians.add_prefix("median_"))


def type1_error(counts: pd.DataFrame) -> pd.DataFrame:
    size = np.where(counts["n_snps"] > SMALL_GENE_SNPS, "large", "small")
    return _pooled(
        counts.assign(gene_size=size), ["ld", "gene_size", "case_share", "test", "alpha"]
    )


def power(counts: pd.DataFrame) -> pd.DataFrame:
    return _pooled(counts, ["ld", "direction", "causal_share", "effect", "test", "alpha"])


def permuted_null(counts: pd.DataFrame) -> pd.DataFrame:
    """The share of cell types with p < 0.05, and of permutations with a Bonferroni hit."""
    keys = ["trait", "atlas", "method"]
    rows = []
    for names, runs in counts.groupby(keys, sort=False):
        nominal = runs["n_nominal"].sum(), runs["n_cell_types"].sum()
        rows.append((*names, "nominal", *nominal, *_clustered_share(runs)))
        family = (runs["n_bonferroni"] > 0).sum(), len(runs)
        rows.append((*names, "family_wise", *family, *_share(*family)))
    return pd.DataFrame(rows, columns=[*keys, "measure", *RATE_COLUMNS])


def _pooled(counts: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    rows = []
    for names, genes in counts.groupby(keys):
        totals = genes["rejected"].sum(), genes["trials"].sum()
        rows.append((*names, len(genes), *totals, *_share(*totals)))
    return pd.DataFrame(rows, columns=[*keys, "n_genes", *RATE_COLUMNS])


def _share(hits: int, trials: int) -> tuple[float, float, float]:
    interval = stats.binomtest(int(hits), int(trials)).proportion_ci(method="wilson")
    return hits / trials, interval.low, interval.high


def _clustered_share(runs: pd.DataFrame) -> tuple[float, float, float]:
    """Cell types of one permutation are correlated, which widens Wilson's interval."""
    rate, low, high = _share(runs["n_nominal"].sum(), runs["n_cell_types"].sum())
    margin = stats.t.ppf(0.975, len(runs) - 1) * (runs["n_nominal"] / runs["n_cell_types"]).sem()
    return rate, max(np.fmin(low, rate - margin), 0), min(np.fmax(high, rate + margin), 1)
