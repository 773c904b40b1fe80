"""A scan's fine-mapped signals, as tables."""

from typing import Any

import numpy as np
import pandas as pd

from surgepic.eqtl.cis import GeneTests
from surgepic.genome.variants import VARIANT_COLUMNS
from surgepic.pvalues import SIGNIFICANCE

KEYS = {"gene_id": object, "context": object, "signal": int, "variant_row": int}
SET_VALUES = ["pip", "set_size", "least_r2", "beta", "se", "p", "log10_p"]


class Signals:
    """Collects the credible sets of a chromosome, and the Bayes factors of genes with several."""

    def __init__(self) -> None:
        self._sets: list[dict[str, Any]] = []
        self._factors: list[dict[str, Any]] = []

    def add(self, tests: GeneTests) -> None:
        if not (fit := tests.fine_map):
            return
        for number, signal in enumerate(fit.signals, start=1):
            keys = {"gene_id": tests.gene_id, "context": tests.context, "signal": number}
            own = {name: values[signal.members] for name, values in tests.columns.items()}
            own |= {"variant_row": tests.variant_rows[signal.members]}
            summary = {"set_size": len(signal.members), "least_r2": signal.purity**2}
            self._sets.append(keys | own | summary | {"pip": fit.pip[signal.members]})
            if len(fit.signals) > 1:
                factors = {"variant_row": tests.variant_rows, "log_bf": signal.log_bf}
                self._factors.append(keys | factors)

    def credible_sets(self, variants: pd.DataFrame) -> pd.DataFrame:
        table = _stacked(self._sets, SET_VALUES).astype({"set_size": int})
        chosen = variants[VARIANT_COLUMNS].iloc[table.pop("variant_row")].reset_index(drop=True)
        return table.drop(columns=SET_VALUES).join([chosen, table[SET_VALUES]])

    def bayes_factors(self) -> pd.DataFrame:
        table = _stacked(self._factors, ["log_bf"])
        return table.astype({"gene_id": "category", "context": "category"})


def _stacked(parts: list[dict[str, Any]], values: list[str]) -> pd.DataFrame:
    sizes = [np.size(part["variant_row"]) for part in parts]
    return pd.DataFrame(
        {
            name: np.concatenate(
                [np.empty(0, kind)]
                + [np.full(size, part[name], kind) for part, size in zip(parts, sizes, strict=True)]
            )
            for name, kind in (KEYS | dict.fromkeys(values, float)).items()
        }
    )


def signal_posteriors(factors: pd.DataFrame) -> dict[str, pd.Series]:
    """By gene, each variant row's chance of being behind a signal that is drawn at random."""
    signals = [factors["gene_id"].astype(object), factors["signal"]]
    odds = np.exp(factors["log_bf"] - factors["log_bf"].groupby(signals).transform("max"))
    shares = odds / odds.groupby(signals).transform("sum")
    means = shares.groupby([signals[0], factors["variant_row"]]).mean()
    return {str(gene): rows.droplevel(0) for gene, rows in means.groupby(level=0)}


def sets_of_egenes(sets: pd.DataFrame, genes: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The scans fine-map every gene that could pass the FDR. Keep those of `genes` that did."""
    found = genes.loc[genes["fdr"] <= SIGNIFICANCE, [keys[0], "symbol", *keys[1:]]]
    return found.merge(sets, on=keys)


def signal_counts(sets: pd.DataFrame, genes: pd.DataFrame, keys: list[str]) -> pd.Series:
    """For each row of `genes`, and missing unless it is an eGene."""
    counts = genes[keys].join(sets.groupby(keys)["signal"].max(), on=keys)["signal"]
    return counts.astype("Int64").fillna(0).where(genes["fdr"] <= SIGNIFICANCE)
