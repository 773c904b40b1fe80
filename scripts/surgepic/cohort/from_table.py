"""A cohort from a genes x samples table on any scale."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from surgepic.cohort.finish import Cohort, finish_cohort
from surgepic.cohort.gene_status import CONSTANT, set_status
from surgepic.cohort.selection import drop_rows
from surgepic.errors import InputError
from surgepic.ledger import Ledger
from surgepic.matrices import standardise, varies

MOST_MISSING_GENES = 0.5
MOST_MISSING = 0.2
MOST_ZEROS = 0.8  # GTEx tests the genes that are expressed in a fifth of the samples
LARGEST_LOG_VALUE = 50
FEWEST_GENES_TO_RANK = 20

log = logging.getLogger(__name__)


def cohort_from_table(
    values: pd.DataFrame,
    samples: pd.DataFrame,
    genes: pd.DataFrame,
    *,
    normalise: bool,
    outlier_z: float,
    expression_pcs: int,
    n_pcs: int,
    ledger: Ledger,
    where: str,
) -> Cohort:
    """`values` has a row for each of `genes`, in that order, and a column for each of `samples`."""
    # Sorted first, so that not even rounding depends on the order of the input.
    samples = samples.sort_values(["donor_id", "sample_id"])
    genes = genes.reset_index(drop=True).sort_values("gene_id")
    columns = values.columns.get_indexer(samples["sample_id"])
    matrix = values.to_numpy()[np.ix_(genes.index, columns)]

    empty = _empty_samples(matrix, normalise)
    reason = "most values missing, or all the same" if normalise else "no values"
    samples, lost = drop_rows(samples, empty, "empty samples", reason, ledger, warn=True)
    if samples.empty:
        raise InputError(f"{where}: every sample has {reason}. Check the file.")
    table = normalise_table(matrix[:, ~empty] if empty.any() else matrix, quantiles=normalise)
    del matrix
    genes = genes.assign(mean_expression=table.means)
    for reason, failed in table.failures.items():
        set_status(genes, failed, "expression", reason, ledger)

    cohort = finish_cohort(
        table.expression,
        genes["gene_id"][table.usable],
        samples,
        genes,
        outlier_z=outlier_z if normalise else None,
        outlier_pcs=expression_pcs,
        n_pcs=n_pcs,
        ledger=ledger,
    )
    return replace(cohort, outliers=pd.concat([lost, cohort.outliers]))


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
    missing = np.isnan(values)
    observed = (~missing).sum(axis=1)
    failures = {
        f"missing in over {MOST_MISSING:.0%} of samples": missing.mean(axis=1) > MOST_MISSING,
        CONSTANT: ~varies(values),
    }
    if quantiles:
        # Ranks would give a gene's zeros the share of zeros in each sample as a false signal.
        zeros = (values == 0).sum(axis=1) > MOST_ZEROS * observed
        failures[f"zero in over {MOST_ZEROS:.0%} of samples"] = zeros
    usable = ~np.any(list(failures.values()), axis=0)
    means = np.sum(values, axis=1, where=~missing) / np.where(observed, observed, np.nan)
    expression, missing = values[usable], missing[usable]

    if len(expression) and is_linear(expression):
        if quantiles:
            log.warning("Expression looks like counts or TPM, so log2(1 + value) is normalised.")
            np.log2(np.add(expression, 1, out=expression), out=expression)
        else:
            log.warning("Expression looks like counts or TPM, but `normalise` is false.")
    _fill_with_means(expression, missing)
    if quantiles and len(expression) < FEWEST_GENES_TO_RANK:
        log.warning("%d genes are too few to normalise quantiles.", len(expression))
    elif quantiles:
        quantile_normalise(expression)
        _fill_with_means(expression, missing)
    standardise(expression)
    return Normalised(expression, usable, failures, means)


def is_linear(values: np.ndarray) -> bool:
    """Whether values are counts, TPM or intensities, as opposed to logarithms or residuals."""
    if np.nanmin(values) < 0:
        return False
    return bool(np.nanmax(values) > LARGEST_LOG_VALUE or not (values % 1 > 0).any())


def quantile_normalise(values: np.ndarray) -> None:
    """Give every column the mean of the sorted columns, in place. Ties share their mean."""
    reference = sum(np.sort(column) for column in values.T) / values.shape[1]
    for column in values.T:
        _, groups, sizes = np.unique(column, return_inverse=True, return_counts=True)
        column[:] = (np.add.reduceat(reference, sizes.cumsum() - sizes) / sizes)[groups]


def _fill_with_means(values: np.ndarray, missing: np.ndarray) -> None:
    for row in np.flatnonzero(missing.any(axis=1)):
        values[row, missing[row]] = values[row, ~missing[row]].mean()


def _empty_samples(matrix: np.ndarray, normalise: bool) -> np.ndarray:
    """Judged on the genes that vary. A flat sample is a failed library, and has no ranks.

    Without `normalise`, only a column with no value at all is empty.
    """
    informative = matrix[varies(matrix)]
    gaps = np.isnan(informative).sum(axis=0)
    sparse = gaps > MOST_MISSING_GENES * len(informative)
    if normalise:
        ranked = len(informative) >= FEWEST_GENES_TO_RANK
        return sparse | ~varies(informative.T) if ranked else sparse
    empty = sparse & (gaps == len(informative))
    if kept := int((sparse & ~empty).sum()):
        log.warning("%d samples lack most genes, but are kept as `normalise` is false.", kept)
    return empty
