"""Any AnnData's cells or samples, placed on a cohort's contexts."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.cells.combat import combat
from surgepic.cells.moments import Moments, cell_totals, divide_cells, power_sums
from surgepic.cells.normalise import GroupedCounts, pooled_size_factors
from surgepic.cells.scaling import standardising
from surgepic.cells.size_factors import deal_into_rings
from surgepic.count_model.exposure import LARGEST_LOG_VALUE, is_whole
from surgepic.errors import InputError, examples
from surgepic.genome.signatures import LEAST_MEASURED, weights_for

SCALES = ("auto", "counts", "log")
LARGEST_PLAIN_LOG = 20


def project(
    signatures: pd.DataFrame,
    data: Any,
    *,
    layer: str | None = None,
    batch: str | None = None,
    scale: Literal["auto", "counts", "log"] = "auto",
    scale_cap: float = 10,
) -> pd.DataFrame:
    """Each row of an AnnData on each context, with 0 for its mean row. Empty cells get NaN.

    `signatures` is a cohort's `surge/signatures.tsv`, or that of `find_contexts`. `var_names` may
    be IDs or symbols. Counts are normalised as the workflow does it. Values on the `scale` log are
    only standardised. `batch` names a column of `obs` to correct for.

    >>> data.obs = data.obs.join(project(read_tsv("results/cohorts/C/surge/signatures.tsv"), data))
    """
    # In order of name, as the workflow has them, since size factors pool neighbouring cells.
    order = np.argsort(data.obs_names.to_numpy(str), kind="stable")
    values = _values(data, layer)[order]
    counts = _are_counts(values.data, scale)
    if counts:
        filled = cell_totals(values) > 0
        values, order = values[filled], order[filled]
    if len(order) < 2:
        raise InputError("Genes are standardised within the data, which takes at least two cells.")

    # A gene that never varies was not measured, as after an outer join of data sets.
    varying = np.flatnonzero((values.max(axis=0) - values.min(axis=0)).toarray().ravel())
    weights = _weights(signatures, data.var_names[varying].astype(str))
    kept = np.flatnonzero(weights.any(axis=1))
    used = varying[kept]
    logged = divide_cells(values[:, used], _sizes(values)).log1p() if counts else values[:, used]
    batches = _batches(data.obs, batch, order)
    sizes = np.bincount(batches)[:, None]
    moments = Moments(sizes, *power_sums(logged, batches, len(sizes)))
    scaling = standardising(moments, *combat(moments), cap=scale_cap)
    places = np.full((data.n_obs, weights.shape[1]), np.nan)
    places[order] = scaling.apply(logged, batches).times(weights.to_numpy()[kept])
    return pd.DataFrame(places, data.obs_names, weights.columns)


def _weights(signatures: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    if "gene_id" not in signatures:
        signatures = signatures.reset_index(names="gene_id")
    weights, measured = weights_for(
        signatures.assign(symbol=signatures.get("symbol", "")),
        pd.DataFrame({"gene_id": names, "symbol": names}),
    )
    if (measured < LEAST_MEASURED).any():
        raise InputError(
            f"The genes that vary in the data ({examples(names)}) carry only {measured.min():.0%} "
            f"of the signature of {measured.idxmin()} ({examples(signatures['gene_id'])}). Give "
            "`var_names` as those IDs or their symbols, and keep all genes."
        )
    return weights


def _values(data: Any, layer: str | None) -> sparse.csr_array:
    if layer is not None and layer not in data.layers:
        raise InputError(f"The data has no layer '{layer}'. It has: {examples(data.layers)}.")
    matrix = data.to_memory().X if layer is None else data.layers[layer]
    values = sparse.csr_array(matrix, dtype=np.float32, copy=True)
    values.sum_duplicates()
    values.eliminate_zeros()
    if not np.isfinite(values.data).all():
        raise InputError("The data has missing or infinite values. Impute or remove them first.")
    return values


def _are_counts(values: np.ndarray, scale: str) -> bool:
    if scale not in SCALES:
        raise InputError(f"`scale` is '{scale}'. Choose one of {', '.join(SCALES)}.")
    negative, highest = bool((values < 0).any()), values.max(initial=0)
    if scale == "counts" and negative:
        raise InputError("Counts cannot be negative. Give raw counts, or scale='log'.")
    if scale != "auto" or negative:
        return scale == "counts"
    if is_whole(values) or highest > LARGEST_LOG_VALUE:
        return True
    if highest > LARGEST_PLAIN_LOG:
        raise InputError(
            f"Fractional values up to {highest:g} could be counts or logarithms. Set `scale`."
        )
    return False


def _sizes(counts: sparse.csr_array) -> np.ndarray:
    rings = deal_into_rings(counts.shape[0])
    rows = [np.flatnonzero(rings == ring) for ring in np.unique(rings)]
    grouped = GroupedCounts(rows, lambda ring: counts[rows[ring]])
    return pooled_size_factors(grouped, cell_totals(counts))


def _batches(cells: pd.DataFrame, batch: str | None, rows: np.ndarray) -> np.ndarray:
    if batch is None:
        return np.zeros(len(rows), int)
    if batch not in cells:
        raise InputError(f"`batch`: obs has no column '{batch}'. It has: {examples(cells)}.")
    labels = cells[batch].iloc[rows]
    if labels.isna().any() or (labels.astype(str).value_counts() < 2).any():
        raise InputError(f"`batch`: every cell needs a '{batch}' that it shares with another.")
    return pd.factorize(labels.astype(str), sort=True)[0]
