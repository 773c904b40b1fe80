"""A cohort from a genes x samples table on any scale."""

import logging
from functools import reduce

import numpy as np
import pandas as pd

from surgepic.blocks import Lazy, Matrix, blocks, by_row, lazy
from surgepic.cohort.depth import depths, is_linear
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
from surgepic.count_model.exposure import LARGEST_LOG_VALUE, Exposure, log_rates
from surgepic.count_model.fit import standard_residuals
from surgepic.errors import InputError
from surgepic.ledger import Ledger
from surgepic.matrices import varies
from surgepic.parts import anywhere, extremes

MOST_MISSING_GENES = 0.5
SHORT_ROW = 2000  # samples

log = logging.getLogger(__name__)


def cohort_from_table(
    values: Matrix,
    columns: pd.Index,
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
    """`values` has a row for each of `genes`, in that order. Its `columns` include `samples`."""
    # Sorted first, so that not even rounding depends on the order of the input.
    samples = samples.sort_values(["donor_id", "sample_id"])
    genes = genes.reset_index(drop=True).sort_values("gene_id")
    matrix = lazy(values).select(genes.index.to_numpy(), columns.get_indexer(samples["sample_id"]))
    if len(samples) < SHORT_ROW:  # seeking each such row in every pass would cost more than a copy
        matrix = lazy(matrix.kept())

    counts = as_counts(matrix, model=model, scale=scale, normalise=normalise, where=where)
    strict = normalise or counts is not None
    empty = _empty_samples(matrix, strict)
    if counts is not None:
        empty |= ~reduce(np.logical_or, ((block > 0).any(axis=0) for block in blocks(counts)))
    reason = "most values missing, or all the same" if strict else "no values"
    samples, lost = drop_rows(samples, empty, "empty samples", reason, ledger, warn=True)
    if samples.empty:
        raise InputError(f"{where}: every sample has {reason}. Check the file.")
    if counts is None:
        table, counted = normalise_table(matrix.select(columns=~empty), quantiles=normalise), None
    else:
        counts = lazy(counts.select(columns=~empty).map(np.asarray, np.float32).kept())
        table, counted = _from_counts(counts, genes["gene_id"], samples[batch] if batch else None)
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
    counts: Lazy, gene_ids: pd.Series, batches: pd.Series | None
) -> tuple[Normalised, Counted]:
    """What gives the PCs, and what is tested. Genes that are mostly zero are only tested."""
    factors, totals, unit = depths(counts)
    exposure = Exposure(factors, unit=unit)
    failures = unusable_genes(counts)
    tested = ~np.any(list(failures.values()), axis=0)
    common = tested & ~by_row(mostly_zero, counts)
    means = by_row(lambda block: observed_means(log_rates(block, factors, unit)), counts)
    residuals = counts.select(common).map(lambda block: standard_residuals(block, exposure))
    table = Normalised(residuals.kept(), common, failures, means / np.log(2))
    sizes = pd.DataFrame({"size_factor": factors, "total": totals})
    if batches is not None:
        sizes = sizes.join(pd.get_dummies(batches.to_numpy(), "batch", dummy_na=True, dtype=float))
    return table, Counted(counts.select(tested), gene_ids[tested], sizes, unit)


def as_counts(
    values: Matrix, *, model: str, scale: str, normalise: bool, where: str
) -> Lazy | None:
    """The values on a linear scale if the count model applies, and otherwise None."""
    if model == "gaussian" or (model == "auto" and not normalise):
        return None
    matrix = lazy(values)
    if not any(varies(block).any() for block in blocks(matrix)):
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
    least, largest = extremes(blocks(matrix))
    if least < 0 or (scale == "log2p1" and largest > LARGEST_LOG_VALUE):
        raise InputError(
            f"{where}: values from {least:g} to {largest:g} cannot be on the "
            f"`scale` {scale}. Correct it, or set it to other."
        )
    if scale == "linear":
        return matrix
    counts = matrix.map(lambda block: np.exp2(block) - 1)
    # Logarithms are saved rounded, so counts come back nearly whole.
    apart = (np.abs(block - block.round()) > 0.01 * (1 + block) for block in blocks(counts))
    return counts if anywhere(apart) else counts.map(np.round)


def _empty_samples(matrix: Lazy, normalise: bool) -> np.ndarray:
    """Judged on the genes that vary. A flat sample is a failed library, and has no ranks.

    Without `normalise`, only a column with no value at all is empty.
    """
    genes, gaps = 0, np.zeros(matrix.shape[1], int)
    lowest, highest = ends = np.full((2, matrix.shape[1]), np.nan)
    for block in blocks(matrix):
        informative = block[varies(block)]
        genes += len(informative)
        gaps += np.isnan(informative).sum(axis=0)
        np.fmin(lowest, np.fmin.reduce(informative, initial=np.nan), out=lowest)
        np.fmax(highest, np.fmax.reduce(informative, initial=np.nan), out=highest)
    sparse = gaps > MOST_MISSING_GENES * genes
    if normalise:
        return sparse | ~varies(ends.T) if genes >= FEWEST_GENES_TO_RANK else sparse
    empty = sparse & (gaps == genes)
    if kept := int((sparse & ~empty).sum()):
        log.warning("%d samples lack most genes, but are kept as `normalise` is false.", kept)
    return empty
