"""The last steps of every cohort, from tables or from cells: order, outliers and PCs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.cohort.gene_status import CONSTANT, set_status
from surgepic.cohort.pcs import most_pcs, outlier_scores, principal_components
from surgepic.cohort.selection import drop_rows, left_out
from surgepic.ledger import Ledger
from surgepic.matrices import standardise, varies


@dataclass(frozen=True)
class Cohort:
    expression: np.ndarray  # genes x samples, standardised
    samples: pd.DataFrame  # sorted by donor, then sample
    genes: pd.DataFrame  # every input gene, sorted, with its `row` in `expression` or -1
    expression_pcs: pd.DataFrame
    outliers: pd.DataFrame  # as rows of left_out.tsv


def finish_cohort(
    expression: np.ndarray,
    gene_ids: Iterable[str],
    samples: pd.DataFrame,
    genes: pd.DataFrame,
    *,
    outlier_z: float | None,
    outlier_pcs: int,
    n_pcs: int,
    ledger: Ledger,
) -> Cohort:
    """Sort `gene_ids` x `samples`, drop outliers in one pass, then standardise and take PCs.

    `genes` lists every input gene, in the matrix or not. With `outlier_z` None, all samples stay.
    """
    ids = pd.Series(list(gene_ids), dtype=object).sort_values()
    samples = samples.reset_index(drop=True).astype({"sample_id": str, "donor_id": str})
    samples = samples.sort_values(["donor_id", "sample_id"])
    matrix, ids = _select(expression, ids, samples)

    outliers = left_out("sample", [], "")
    if outlier_z is not None:
        pcs = principal_components(matrix, min(outlier_pcs, most_pcs(*matrix.shape)))
        extreme = outlier_scores(pcs) >= outlier_z
        reason = f"Mahalanobis distance with a z-score of {outlier_z:g} or more"
        samples, outliers = drop_rows(samples, extreme, "outliers", reason, ledger)
        if extreme.any():
            del matrix
            matrix, ids = _select(expression, ids, samples)

    genes = genes.sort_values("gene_id", ignore_index=True)
    genes["row"] = pd.Index(ids).get_indexer(genes["gene_id"])
    set_status(genes, genes["row"].to_numpy() < 0, "variance in kept samples", CONSTANT, ledger)
    first = ["sample_id", "donor_id"]
    samples = samples[first + [name for name in samples if name not in first]]
    pcs = numbered(principal_components(matrix, n_pcs), "pc")
    return Cohort(matrix, samples.reset_index(drop=True), genes, pcs, outliers)


def numbered(columns: np.ndarray, prefix: str) -> pd.DataFrame:
    """The columns named `prefix`_1, `prefix`_2, ..., with a row for each row even if none."""
    return pd.DataFrame(columns, columns=[f"{prefix}_{k + 1}" for k in range(columns.shape[1])])


def _select(
    expression: np.ndarray, ids: pd.Series, samples: pd.DataFrame
) -> tuple[np.ndarray, pd.Series]:
    """The rows and columns that the two indexes name, standardised, less the constant rows."""
    matrix = np.asarray(expression)[np.ix_(ids.index, samples.index)]
    varying = varies(matrix)
    if not varying.all():
        del matrix
        return _select(expression, ids[varying], samples)
    standardise(matrix)
    return matrix, ids
