"""Colocalisations per trait and kind of eQTL, and the paired tests of SURGE's Fig. 3C."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from surgepic.ledger import TESTED

NOT_REPLICATED = 0.1  # a PP.H4 at or below this
LEAST_TRAITS = 2
READ_COLUMNS = ["gene_id", "kind", "eqtl", "status", "pp_h4", "colocalised"]


def count_table(by_trait: Mapping[str, pd.DataFrame], kinds: Sequence[str]) -> pd.DataFrame:
    """A gene counts once for a kind, however many of its contexts colocalise."""
    rows = []
    for trait, table in sorted(by_trait.items()):
        for kind in kinds:
            own = table[table["kind"] == kind]
            rows.append(
                {
                    "trait": trait,
                    "kind": kind,
                    "n_eqtl_sets": own["eqtl"].nunique(),
                    "n_genes_tested": own.loc[own["status"] == TESTED, "gene_id"].nunique(),
                    "n_colocalised": own.loc[own["colocalised"], "gene_id"].nunique(),
                }
            )
    return pd.DataFrame(rows)


def comparison_table(by_trait: Mapping[str, pd.DataFrame], kinds: Sequence[str]) -> pd.DataFrame:
    """Context eQTLs against each other kind, by Wilcoxon's signed-rank test over the traits."""
    counts = count_table(by_trait, kinds).pivot(index="trait", columns="kind")
    rows = []
    for other in (kind for kind in kinds if kind != "surge"):
        differences = counts["n_colocalised", "surge"] - counts["n_colocalised", other]
        status = _status(differences, contexts=counts["n_eqtl_sets", "surge"].max())
        statistic, p = wilcoxon(differences) if status == TESTED else (np.nan, np.nan)
        rows.append(
            {
                "first": "surge",
                "second": other,
                "status": status,
                "n_traits": len(differences),
                "mean_difference": differences.mean(),
                "only_first": sum(_only(table, "surge", other) for table in by_trait.values()),
                "only_second": sum(_only(table, other, "surge") for table in by_trait.values()),
                "statistic": statistic,
                "p": p,
            }
        )
    return pd.DataFrame(rows)


def _status(differences: pd.Series, *, contexts: int) -> str:
    if not contexts:
        return "no context was found"
    if len(differences) < LEAST_TRAITS:
        return "only one trait"
    return TESTED if differences.any() else "the counts are equal for every trait"


def _only(table: pd.DataFrame, kind: str, other: str) -> int:
    found = table.loc[(table["kind"] == kind) & table["colocalised"], "gene_id"]
    seen = table.loc[(table["kind"] == other) & (table["pp_h4"] > NOT_REPLICATED), "gene_id"]
    return len(set(found) - set(seen))
