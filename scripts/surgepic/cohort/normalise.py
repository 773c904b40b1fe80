"""From a genes x samples table on any scale to standardised expression."""

import logging
from dataclasses import dataclass

import numpy as np

from surgepic.cohort.gene_status import CONSTANT
from surgepic.count_model.exposure import LARGEST_LOG_VALUE, is_whole
from surgepic.matrices import fill_with_means, standardise, varies

MOST_MISSING = 0.2
MOST_ZEROS = 0.8  # GTEx tests the genes that are expressed in a fifth of the samples
FEWEST_GENES_TO_RANK = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Normalised:
    expression: np.ndarray  # the usable genes x samples, standardised
    usable: np.ndarray  # for each input gene
    failures: dict[str, np.ndarray]  # for each reason, the input genes that it applies to
    means: np.ndarray  # of each input gene, on the input's scale


def normalise_table(values: np.ndarray, *, quantiles: bool) -> Normalised:
    """Filter genes, normalise quantiles if asked, and standardise. NaN is a missing value.

    Genes that fail a filter are set aside first, so that they change no other gene's values.
    """
    failures = unusable_genes(values)
    if quantiles:
        # Ranks would give a gene's zeros the share of zeros in each sample as a false signal.
        failures[f"zero in over {MOST_ZEROS:.0%} of samples"] = mostly_zero(values)
    usable = ~np.any(list(failures.values()), axis=0)
    means, expression = observed_means(values), values[usable]
    missing = np.isnan(expression)

    positive = len(expression) and np.nanmin(expression) >= 0
    if positive and (np.nanmax(expression) > LARGEST_LOG_VALUE or is_whole(expression)):
        if quantiles:
            log.warning("Expression looks like counts or TPM, so log2(1 + value) is normalised.")
            np.log2(np.add(expression, 1, out=expression), out=expression)
        else:
            log.warning("Expression looks like counts or TPM, but `normalise` is false.")
    fill_with_means(expression, missing)
    if quantiles and len(expression) < FEWEST_GENES_TO_RANK:
        log.warning("%d genes are too few to normalise quantiles.", len(expression))
    elif quantiles:
        quantile_normalise(expression)
        fill_with_means(expression, missing)
    standardise(expression)
    return Normalised(expression, usable, failures, means)


def unusable_genes(values: np.ndarray) -> dict[str, np.ndarray]:
    gaps = np.isnan(values).mean(axis=1) > MOST_MISSING
    return {f"missing in over {MOST_MISSING:.0%} of samples": gaps, CONSTANT: ~varies(values)}


def mostly_zero(values: np.ndarray) -> np.ndarray:
    return (values == 0).sum(axis=1) > MOST_ZEROS * (~np.isnan(values)).sum(axis=1)


def observed_means(values: np.ndarray) -> np.ndarray:
    present = ~np.isnan(values)
    observed = present.sum(axis=1)
    return np.sum(values, axis=1, where=present) / np.where(observed, observed, np.nan)


def quantile_normalise(values: np.ndarray) -> None:
    """Give every column the mean of the sorted columns, in place. Ties share their mean."""
    reference = sum(np.sort(column) for column in values.T) / values.shape[1]
    for column in values.T:
        _, groups, sizes = np.unique(column, return_inverse=True, return_counts=True)
        column[:] = (np.add.reduceat(reference, sizes.cumsum() - sizes) / sizes)[groups]
