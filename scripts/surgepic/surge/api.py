"""SURGE in one call, for notebooks."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from surgepic.components import principal_components
from surgepic.count_model import exposure
from surgepic.errors import InputError
from surgepic.matrices import covariate_basis, fill_with_means, standard_columns, standardise
from surgepic.seeds import generator
from surgepic.surge.climb import Effort
from surgepic.surge.data import TrainingData, prepare
from surgepic.surge.fit import fit_contexts
from surgepic.surge.folds import Folds
from surgepic.surge.programmes import find_programmes
from surgepic.surge.selection import select_contexts
from surgepic.surge.tables import context_table, elbo_table, pair_table, variance_table
from surgepic.surge.weighted.training import weigh

FOLDS = 5
MODELS = ("auto", "counts", "gaussian")
LARGEST_AMBIENT = 0.9
MOST_PCS = 10
VALUES_PER_PC = 10  # samples, and genes: more PCs would take up the effects themselves


@dataclass(frozen=True)
class FoundContexts:
    """The tables of docs/outputs/surge.md."""

    contexts: pd.DataFrame  # a row per sample
    variance: pd.DataFrame  # a row per context
    pairs: pd.DataFrame  # a row per pair, with its loadings
    elbo: pd.DataFrame  # a row per seed and sweep
    signatures: pd.DataFrame  # a row per gene


def find_contexts(
    expression: pd.DataFrame,
    dosages: pd.DataFrame,
    *,
    donors: pd.Series | None = None,
    covariates: pd.DataFrame | None = None,
    model: Literal["auto", "counts", "gaussian"] = "auto",
    size_factors: pd.Series | None = None,
    ambient: float = 0.0,
    informed_contexts: bool = True,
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

    `model` is by default `counts` for values on a linear scale, such as counts or TPM. Effects
    are then log fold changes. `size_factors` has each sample's depth, by default from the genes
    given, and `ambient` is the share of counts that come from other donors' cells. With
    `informed_contexts`, the given genes' expression informs the contexts' prior.

    >>> found = find_contexts(expression, dosages, donors=samples["donor_id"])
    >>> found.contexts.join(samples).groupby("cell_type")["context_1"].mean()
    """
    labels = expression.index.to_series() if donors is None else donors
    labels = _rows(labels, _rows(expression, expression.index, "expression").index, "donors")
    labels = labels.sort_index().sort_values(kind="stable")
    numbers, people = labels.factorize()
    values = expression.loc[labels.index].to_numpy(dtype=float)
    if constant := expression.columns[np.fmax.reduce(values) == np.fmin.reduce(values)].tolist():
        raise InputError(f"The expression of '{constant[0]}' is constant. Remove that gene.")
    genotypes = _rows(_rows(dosages, people, "dosages").T, expression.columns, "dosages")
    by_donor = genotypes.to_numpy(dtype=float).T
    given = None if covariates is None else _rows(covariates, labels.index, "covariates").to_numpy()
    if model not in MODELS:
        raise InputError(f"`model` is '{model}'. Choose one of {', '.join(MODELS)}.")
    if model == "counts" or (model == "auto" and exposure.is_linear(values.T)):
        sizes = None if size_factors is None else _rows(size_factors, labels.index, "size_factors")
        data, scaled = _prepare_counts(values.T, by_donor, numbers, given, sizes, ambient)
    elif size_factors is not None or ambient:
        raise InputError(
            "`size_factors` and `ambient` belong to the count model, which is not in use. Remove "
            "them, or set model='counts' if the values are counts."
        )
    else:
        scaled = np.ascontiguousarray(standard_columns(values)).T
        data = prepare(scaled.T, by_donor, numbers, given)

    programmes = find_programmes(scaled, numbers)
    folds = Folds.from_labels(np.arange(data.pairs) * FOLDS // data.pairs)
    if informed_contexts:
        data = replace(data, programmes=programmes.scores)
        without = [find_programmes(scaled, numbers, ~genes).scores for genes in folds.left_out]
        folds = replace(folds, programmes=without)
    effort = Effort(threads=threads)
    fits = [
        fit_contexts(data, generator(seed, start), max_contexts=max_contexts, effort=effort)
        for start in range(seeds)
    ]
    selection = select_contexts(data, fits, folds, generator(seed, "folds"), effort=effort)
    signatures, shown = programmes.signatures(selection.fit.contexts)
    return FoundContexts(
        context_table(selection.fit).set_axis(labels.index).loc[expression.index],
        variance_table(selection, shown).set_index("context"),
        pair_table(selection.fit).set_axis(expression.columns),
        elbo_table(fits),
        pd.DataFrame(signatures, expression.columns, selection.fit.names),
    )


def _prepare_counts(
    counts: np.ndarray,
    dosages: np.ndarray,
    donors: np.ndarray,
    covariates: np.ndarray | None,
    size_factors: pd.Series | None,
    ambient: float,
) -> tuple[TrainingData, np.ndarray]:
    """Also the standardised log rates. `counts` is genes x samples."""
    if (counts < 0).any() or np.isinf(counts).any():
        raise InputError("Counts cannot be negative or infinite. Give raw counts.")
    if not 0 <= ambient <= LARGEST_AMBIENT:
        raise InputError(f"`ambient` is {ambient}. Give a share from 0 to {LARGEST_AMBIENT}.")
    sizes = exposure.size_factors(counts) if size_factors is None else size_factors.to_numpy(float)
    depth = exposure.Exposure(sizes, ambient=ambient)
    if size_factors is None:
        depth = replace(depth, totals=exposure.library_sizes(counts))
    # A gene's level decides what a fold change does to its counts, so the fit must know it.
    rates = exposure.log_rates(counts, sizes)
    fill_with_means(rates, np.isnan(rates))
    standardise(rates)
    states = principal_components(rates, min(MOST_PCS, min(rates.shape) // VALUES_PER_PC))
    states = states if covariates is None else np.column_stack([covariates, states])
    depth = replace(depth, unit=exposure.count_unit(counts, sizes, covariate_basis(states)))
    response, weights = weigh(counts, np.arange(len(counts)), depth, donors, states, dosages)
    return prepare(response, dosages, donors, weights=weights), rates


def _rows(table: pd.DataFrame | pd.Series, wanted: pd.Index, name: str) -> pd.DataFrame:
    if repeated := table.index[table.index.duplicated()].tolist():
        raise InputError(f"`{name}` has the label '{repeated[0]}' twice. Make its labels unique.")
    if missing := wanted.difference(table.dropna(how="all").index).tolist():
        raise InputError(f"`{name}` has nothing for '{missing[0]}'. Add it, or leave it out.")
    return table.loc[wanted]
