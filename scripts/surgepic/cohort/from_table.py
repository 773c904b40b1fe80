"""A cohort from a genes x samples table on any scale."""

import logging

import numpy as np
import pandas as pd

from surgepic.cohort.finish import Cohort, Counted, finish_cohort
from surgepic.cohort.gene_status import set_status
from surgepic.cohort.normalise import (
    FEWEST_GENES_TO_RANK,
    Normalised,
    mostly_zero,
    normalise_table,
    observed_means,
    unusable_genes,
)
from surgepic.cohort.selection import drop_rows
from surgepic.count_model.exposure import (
    LARGEST_LOG_VALUE,
    Exposure,
    is_linear,
    library_sizes,
    log_rates,
    rough_unit,
    size_factors,
)
from surgepic.count_model.fit import standard_residuals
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
    model: str = "auto",
    scale: str = "auto",
    batch: str | None = None,
) -> Cohort:
    """`values` has a row for each of `genes`, in that order, and a column for each of `samples`."""
    # Sorted first, so that not even rounding depends on the order of the input.
    samples = samples.sort_values(["donor_id", "sample_id"])
    genes = genes.reset_index(drop=True).sort_values("gene_id")
    columns = values.columns.get_indexer(samples["sample_id"])
    matrix = values.to_numpy()[np.ix_(genes.index, columns)]

    counts = as_counts(matrix, model=model, scale=scale, normalise=normalise, where=where)
    strict = normalise or counts is not None
    empty = _empty_samples(matrix, strict)
    if counts is not None:
        empty |= ~(counts > 0).any(axis=0)
    reason = "most values missing, or all the same" if strict else "no values"
    samples, lost = drop_rows(samples, empty, "empty samples", reason, ledger, warn=True)
    if samples.empty:
        raise InputError(f"{where}: every sample has {reason}. Check the file.")
    is_counts, counted = counts is not None, None
    matrix = matrix if counts is None else counts.astype(np.float32)
    del counts
    matrix = matrix[:, ~empty] if empty.any() else matrix
    if not is_counts:
        table = normalise_table(matrix, quantiles=normalise)
    else:
        table, counted = _from_counts(matrix, genes["gene_id"], samples[batch] if batch else None)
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
        counted=counted,
    )
    return cohort.after(lost)


def _from_counts(
    counts: np.ndarray, gene_ids: pd.Series, batches: pd.Series | None
) -> tuple[Normalised, Counted]:
    """What gives the PCs, and what is tested. Genes that are mostly zero are only tested."""
    exposure = Exposure(size_factors(counts), unit=rough_unit(counts))
    failures = unusable_genes(counts)
    tested = ~np.any(list(failures.values()), axis=0)
    common = tested & ~mostly_zero(counts)
    means = observed_means(log_rates(counts, exposure.sizes, exposure.unit)) / np.log(2)
    table = Normalised(standard_residuals(counts[common], exposure), common, failures, means)
    sizes = pd.DataFrame({"size_factor": exposure.sizes, "total": library_sizes(counts)})
    if batches is not None:
        sizes = sizes.join(pd.get_dummies(batches.to_numpy(), "batch", dummy_na=True, dtype=float))
    return table, Counted(counts[tested], gene_ids[tested], sizes, exposure.unit)


def as_counts(
    matrix: np.ndarray, *, model: str, scale: str, normalise: bool, where: str
) -> np.ndarray | None:
    """The values on a linear scale if the count model applies, and otherwise None."""
    if model == "gaussian" or (model == "auto" and not normalise) or not varies(matrix).any():
        return None
    if scale == "auto":
        scale = "linear" if is_linear(matrix) else "other"
    if scale == "other":
        if model == "counts":
            raise InputError(
                f"{where}: `model: counts` needs counts, TPM or log2(1 + those), and these values "
                "are not known to be. Set `scale` to linear or log2p1, or remove `model`."
            )
        return None
    if np.nanmin(matrix) < 0 or (scale == "log2p1" and np.nanmax(matrix) > LARGEST_LOG_VALUE):
        raise InputError(
            f"{where}: values from {np.nanmin(matrix):g} to {np.nanmax(matrix):g} cannot be on the "
            f"`scale` {scale}. Correct it, or set it to other."
        )
    if scale == "linear":
        return matrix
    counts = np.exp2(matrix) - 1
    # Logarithms are saved rounded, so counts come back nearly whole.
    whole = not (np.abs(counts - counts.round()) > 0.01 * (1 + counts)).any()
    return counts.round() if whole else counts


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
