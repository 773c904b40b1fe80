"""From counts to scaled expression, in two passes that hold a few thousand cells at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from surgepic.cells.combat import combat
from surgepic.cells.moments import Moments, add_power_sums, divide_cells, most_variable, power_sums
from surgepic.cells.scaling import ScaledCells, Scaling, standardising
from surgepic.cells.size_factors import least_mean_count, pool_cells, size_factors
from surgepic.errors import InputError
from surgepic.progress import progress
from surgepic.threads import in_order

Result = TypeVar("Result")
TOO_RARE = "seen in too few cells (min_cell_fraction)"
NOT_VARIABLE = "not among the most variable genes (variable_genes)"


@dataclass(frozen=True)
class GroupedCounts:
    """A study's cells x genes counts, to be had a group of cells at a time."""

    rows: list[np.ndarray]  # each group's cells, as places in the study's table of cells
    read: Callable[[int], sparse.csr_array]  # the counts of those cells

    def map(
        self, work: Callable[[sparse.csr_array, np.ndarray], Result], label: str, threads: int
    ) -> Iterator[Result]:
        """`work(counts, rows)` for each group, in order."""
        groups = range(len(self.rows))
        results = in_order(lambda group: work(self.read(group), self.rows[group]), groups, threads)
        return progress(results, label, len(groups))


@dataclass(frozen=True)
class Normalisation:
    size_factors: np.ndarray  # by cell
    batches: np.ndarray  # by cell, numbered from 0
    gene_status: np.ndarray  # by gene of the counts: "" if kept, or why not
    summed: np.ndarray  # by gene of the counts: whether the count model tests it
    mean_expression: np.ndarray  # by gene of the counts: the mean of log2(1 + normalised count)
    scaling: Scaling  # of the kept genes

    def scaled(self, counts: sparse.csr_array, rows: np.ndarray) -> ScaledCells:
        """The kept genes of the cells at `rows`, from their counts of all genes."""
        kept = counts[:, np.flatnonzero(self.gene_status == "")]
        logged = divide_cells(kept, self.size_factors[rows])
        np.log1p(logged.data, out=logged.data)
        return self.scaling.apply(logged, self.batches[rows])


def normalise(
    rings: GroupedCounts,
    totals: np.ndarray,
    batches: np.ndarray,
    *,
    min_cell_fraction: float,
    variable_genes: int,
    scale_cap: float,
    where: str,
    count_model: bool = False,
    threads: int = 1,
) -> Normalisation:
    """Size factors, gene filters, ComBat and scaling. `totals` and `batches` are by cell."""
    factors = pooled_size_factors(rings, totals, threads)
    seen, normalised, logged = _gene_moments(rings, factors, batches, threads)

    common = np.flatnonzero(seen >= max(1, min_cell_fraction * len(totals)))
    kept = common[most_variable(normalised.of_genes(common), variable_genes)]
    if len(kept) < 2:
        raise InputError(
            f"{where}: {len(kept)} of {len(seen)} genes are left after the gene filters, and "
            "pseudocells need at least two. Lower `min_cell_fraction` or raise `variable_genes`."
        )
    status = np.full(len(seen), TOO_RARE, dtype=object)
    status[common] = NOT_VARIABLE
    status[kept] = ""
    mean_expression = logged.pooled().means[0] / np.log(2)
    logged = logged.of_genes(kept)
    scaling = standardising(logged, *combat(logged), cap=scale_cap)
    summed = (status != TOO_RARE) & count_model
    return Normalisation(factors, batches, status.astype(str), summed, mean_expression, scaling)


def pooled_size_factors(rings: GroupedCounts, totals: np.ndarray, threads: int = 1) -> np.ndarray:
    min_mean = least_mean_count(totals)
    pooled = rings.map(partial(pool_cells, min_mean=min_mean), "size factors", threads)
    return size_factors(list(pooled), min_mean=min_mean)


def _gene_moments(
    rings: GroupedCounts, factors: np.ndarray, batches: np.ndarray, threads: int
) -> tuple[np.ndarray, Moments, Moments]:
    """The cells in which each gene is seen, its moments, and its logarithm's moments by batch."""
    cells = np.bincount(batches)[:, None]

    def sums_of(counts: sparse.csr_array, rows: np.ndarray) -> tuple[Any, ...]:
        values = divide_cells(counts, factors[rows])
        seen = np.bincount(counts.indices, minlength=counts.shape[1])
        return seen, power_sums(values, np.zeros_like(rows), 1), values.log1p(), batches[rows]

    parts = rings.map(sums_of, "gene moments", threads)
    seen, normalised, *first = next(parts)
    add_power_sums(logged := np.zeros((2, len(cells), len(seen))), *first)
    for own_seen, own_sums, *own in parts:
        seen, normalised = seen + own_seen, normalised + own_sums
        add_power_sums(logged, *own)
    return seen, Moments(cells.sum(keepdims=True), *normalised), Moments(cells, *logged)
