"""A cohort from a genes x samples table."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from surgepic.cohort.finish import Cohort, finish_cohort
from surgepic.cohort.gene_status import set_status
from surgepic.cohort.normalise import FEWEST_GENES_TO_RANK, normalise_table
from surgepic.cohort.selection import drop_rows
from surgepic.errors import InputError
from surgepic.ledger import Ledger
from surgepic.matrices import varies

MOST_MISSING_GENES = 0.5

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
