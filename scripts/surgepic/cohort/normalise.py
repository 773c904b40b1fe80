"""From a genes x samples table on any scale to standardised expression."""

import logging
from dataclasses import dataclass

import numpy as np

from surgepic.blocks import Lazy, Matrix, blocks, by_row, lazy
from surgepic.cohort.gene_status import CONSTANT
from surgepic.count_model.exposure import LARGEST_LOG_VALUE, is_whole
from surgepic.matrices import fill_with_means, standardise, varies

MOST_MISSING = 0.2
MOST_ZEROS = 0.8  # GTEx tests the genes that are expressed in a fifth of the samples
FEWEST_GENES_TO_RANK = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Normalised:
    expression: Matrix  # the usable genes x samples, standardised
    usable: np.ndarray  # for each input gene
    failures: dict[str, np.ndarray]  # for each reason, the input genes that it applies to
    means: np.ndarray  # of each input gene, on the input's scale


def normalise_table(values: Matrix, *, quantiles: bool) -> Normalised:
    """Filter genes, normalise quantiles if asked, and standardise. NaN is a missing value.

    Genes that fail a filter are set aside first, so that they change no other gene's values.
    """
    failures = unusable_genes(values)
    if quantiles:
        # Ranks would give a gene's zeros the share of zeros in each sample as a false signal.
        failures[f"zero in over {MOST_ZEROS:.0%} of samples"] = by_row(mostly_zero, values)
    usable = ~np.any(list(failures.values()), axis=0)
    given = lazy(values).select(usable)
    if _looks_linear(given):
        if quantiles:
            log.warning("Expression looks like counts or TPM, so log2(1 + value) is normalised.")
            given = given.map(lambda block: np.log2(block + 1))
        else:
            log.warning("Expression looks like counts or TPM, but `normalise` is false.")
    expression = given.map(filled)
    if quantiles and len(expression) < FEWEST_GENES_TO_RANK:
        log.warning("%d genes are too few to normalise quantiles.", len(expression))
    elif quantiles:
        ranked, gaps = quantile_normalise(expression), lazy(values).select(usable)

        def refilled(rows: np.ndarray) -> np.ndarray:
            block = ranked[rows]
            fill_with_means(block, np.isnan(gaps[rows]))
            return block

        expression = Lazy(refilled, given.shape, given.dtype, given.folder)
    means = by_row(observed_means, values)
    return Normalised(expression.map(standardised).kept(), usable, failures, means)


def filled(block: np.ndarray) -> np.ndarray:
    """With each gene's mean where it is missing, in place."""
    fill_with_means(block, np.isnan(block))
    return block


def standardised(block: np.ndarray) -> np.ndarray:
    standardise(block)
    return block


def _looks_linear(values: Lazy) -> bool:
    if not len(values) or any((block < 0).any() for block in blocks(values)):
        return False
    high = any((block > LARGEST_LOG_VALUE).any() for block in blocks(values))
    return high or all(map(is_whole, blocks(values)))


def unusable_genes(values: Matrix) -> dict[str, np.ndarray]:
    def faults(block: np.ndarray) -> np.ndarray:
        return np.column_stack([np.isnan(block).mean(axis=1) > MOST_MISSING, ~varies(block)])

    gaps, constant = by_row(faults, values).T
    return {f"missing in over {MOST_MISSING:.0%} of samples": gaps, CONSTANT: constant}


def mostly_zero(values: np.ndarray) -> np.ndarray:
    return (values == 0).sum(axis=1) > MOST_ZEROS * (~np.isnan(values)).sum(axis=1)


def observed_means(values: np.ndarray) -> np.ndarray:
    present = ~np.isnan(values)
    observed = present.sum(axis=1)
    return np.sum(values, axis=1, where=present) / np.where(observed, observed, np.nan)


def quantile_normalise(values: Matrix) -> Lazy:
    """Give every column the mean of the sorted columns. Ties share their mean."""
    columns = lazy(lazy(values).T)
    reference = sum(column for block in blocks(columns) for column in np.sort(block)) / len(columns)

    def with_reference(block: np.ndarray) -> np.ndarray:
        for column in block:
            _, groups, sizes = np.unique(column, return_inverse=True, return_counts=True)
            column[:] = (np.add.reduceat(reference, sizes.cumsum() - sizes) / sizes)[groups]
        return block

    return lazy(columns.map(with_reference).T)
