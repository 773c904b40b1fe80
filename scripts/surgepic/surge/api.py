"""SURGE in one call, for notebooks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.errors import InputError
from surgepic.matrices import standard_columns
from surgepic.seeds import generator
from surgepic.surge.climb import Effort
from surgepic.surge.data import prepare
from surgepic.surge.fit import fit_contexts
from surgepic.surge.folds import Folds
from surgepic.surge.selection import select_contexts
from surgepic.surge.tables import context_table, elbo_table, pair_table, variance_table

FOLDS = 5


@dataclass(frozen=True)
class FoundContexts:
    """The tables of docs/outputs/surge.md."""

    contexts: pd.DataFrame  # a row per sample
    variance: pd.DataFrame  # a row per context
    pairs: pd.DataFrame  # a row per pair, with its loadings
    elbo: pd.DataFrame  # a row per seed and sweep


def find_contexts(
    expression: pd.DataFrame,
    dosages: pd.DataFrame,
    *,
    donors: pd.Series | None = None,
    covariates: pd.DataFrame | None = None,
    max_contexts: int = 20,
    seeds: int = 3,
    seed: int = 1,
    threads: int = 1,
) -> FoundContexts:
    """Learn the contexts in which eQTL effects change (Strober et al., Genome Biology 2024).

    `expression` is samples x genes. `dosages` is donors x the same genes, and holds each gene's
    lead variant. `donors` names each sample's donor, by default the sample itself. `covariates`
    is samples x numeric columns. Rows are matched by label. Give the genes in genome order:
    contexts are confirmed on held-out runs of neighbouring columns.

    >>> found = find_contexts(expression, dosages, donors=samples["donor_id"])
    >>> found.contexts.join(samples).groupby("cell_type")["context_1"].mean()
    """
    labels = expression.index.to_series() if donors is None else donors
    labels = _rows(labels, _rows(expression, expression.index, "expression").index, "donors")
    labels = labels.sort_index().sort_values(kind="stable")
    numbers, people = labels.factorize()
    values = expression.loc[labels.index].to_numpy(dtype=float)
    if constant := expression.columns[np.ptp(values, axis=0) == 0].tolist():
        raise InputError(f"The expression of '{constant[0]}' is constant. Remove that gene.")
    genotypes = _rows(_rows(dosages, people, "dosages").T, expression.columns, "dosages")
    data = prepare(
        np.ascontiguousarray(standard_columns(values)),
        genotypes.to_numpy(dtype=float).T,
        numbers,
        None if covariates is None else _rows(covariates, labels.index, "covariates").to_numpy(),
    )

    effort = Effort(threads=threads)
    fits = [
        fit_contexts(data, generator(seed, start), max_contexts=max_contexts, effort=effort)
        for start in range(seeds)
    ]
    folds = Folds.from_labels(np.arange(data.pairs) * FOLDS // data.pairs)
    selection = select_contexts(data, fits, folds, generator(seed, "folds"), effort=effort)
    return FoundContexts(
        context_table(selection.fit).set_axis(labels.index).loc[expression.index],
        variance_table(selection).set_index("context"),
        pair_table(selection.fit).set_axis(expression.columns),
        elbo_table(fits),
    )


def _rows(table: pd.DataFrame | pd.Series, wanted: pd.Index, name: str) -> pd.DataFrame:
    if repeated := table.index[table.index.duplicated()].tolist():
        raise InputError(f"`{name}` has the label '{repeated[0]}' twice. Make its labels unique.")
    if missing := wanted.difference(table.dropna(how="all").index).tolist():
        raise InputError(f"`{name}` has nothing for '{missing[0]}'. Add it, or leave it out.")
    return table.loc[wanted]
