"""A trait's score in every cell and in every neighbourhood of cells.

Let r be the genes' outcome less its fit to the enrichment's covariates, times their weights, and
x a cell's standardised expression. Under the null, x'r is a sum of terms with mean zero, which are
independent between stretches of the genome. So the stretches' own sums S are replicates, and a
one-sample t test of them needs no control genes. A neighbourhood's S is the sum of its cells'.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from surgepic.cells.stream import CELLS_AT_ONCE, CellStream
from surgepic.epic.gene_model import GeneModel, gene_model
from surgepic.epic.gls import enrich
from surgepic.epic.tails import ACAT_LARGEST_P
from surgepic.genome.regions import joined_blocks
from surgepic.pvalues import benjamini_hochberg, cauchy, log10_t_tail, upper_z_of_log10_p

MOST_STRETCHES = 200  # a cell then needs 800 bytes
SD_FLOOR = 0.1  # or one count of a rare gene would outweigh the rest of its cell
SCORES = ["z", "p", "fdr", "z_neighbourhood", "p_neighbourhood", "fdr_neighbourhood"]


@dataclass(frozen=True)
class ScoredGenes:
    """The genes that a trait and a matrix of counts share, in the order of the model's rows."""

    model: GeneModel
    standardising: sparse.csr_array  # those x the counts' genes: 1 / SD, shared among repeats
    means: np.ndarray  # by gene of the counts
    level: np.ndarray

    @property
    def testable(self) -> bool:
        return not self.model.too_few_genes and _stretches(self.model).max() > 0


def scored_genes(
    genes: pd.DataFrame,
    correlation: pd.DataFrame,
    trait_rows: np.ndarray,
    means: np.ndarray,
    sds: np.ndarray,
) -> ScoredGenes:
    """`trait_rows` has, for each gene of the counts, its row in the trait's `genes` or else -1."""
    used = np.flatnonzero((trait_rows >= 0) & (sds > 0))
    rows, places, repeats = np.unique(trait_rows[used], return_inverse=True, return_counts=True)
    model = gene_model(genes.iloc[rows], correlation, adjusted=True)
    averaging = sparse.csr_array((1 / repeats[places], (places, used)), (len(rows), len(sds)))
    averaging = averaging[model.rows]
    standardising = averaging @ sparse.diags_array(1 / np.hypot(sds, SD_FLOOR))
    return ScoredGenes(model, standardising, means, averaging @ means)


def stretch_sums(cells: CellStream, scored: ScoredGenes) -> np.ndarray:
    """S, cells x stretches, in one pass."""
    model, stretches = scored.model, _stretches(scored.model)
    basis = model.nuisance_basis(scored.level)
    residuals = model.weights * (model.outcome - basis @ (basis.T @ model.outcome))
    # A gene of the counts stands for at most one of the trait's.
    weights = scored.standardising.T @ residuals
    columns = ((scored.standardising.T != 0) @ stretches).astype(np.int32)
    count = stretches.max() + 1
    offsets = np.bincount(columns, scored.means * weights, count)
    sums = np.tile(-offsets.astype(np.float32), (len(cells), 1))
    for numbers, logged in cells.logged():
        # Values that land in one place are added up.
        arrays = logged.data * weights[logged.indices], columns[logged.indices], logged.indptr
        sums[numbers] += sparse.csr_array(arrays, (len(numbers), count)).toarray()
    return sums


def cell_table(cells: CellStream, scored: ScoredGenes, neighbourhoods: np.ndarray) -> pd.DataFrame:
    """`SCORES` for each cell, or blanks if the trait cannot be tested."""
    if not scored.testable:
        return pd.DataFrame(np.nan, range(len(cells)), SCORES)
    sums, t = stretch_sums(cells, scored), np.empty((2, len(cells)))
    for start in range(0, len(cells), CELLS_AT_ONCE):
        rows = slice(start, start + CELLS_AT_ONCE)
        members = neighbourhoods[rows]
        starts = np.arange(len(members) + 1) * members.shape[1]
        arrays = np.ones(members.size, np.float32), members.ravel(), starts
        pooled = sparse.csr_array(arrays, (len(members), len(cells))) @ sums
        t[:, rows] = _one_sample_t(sums[rows]), _one_sample_t(pooled)
    if neighbourhoods.shape[1] == len(cells):
        t[1] = np.nan  # each is then all the cells, whose sums are zero
    columns = []
    for log10_p in log10_t_tail(t, sums.shape[1] - 1):
        columns += [upper_z_of_log10_p(log10_p), 10**log10_p, benjamini_hochberg(10**log10_p)]
    return pd.DataFrame(dict(zip(SCORES, columns, strict=True)))


def heterogeneity_p(scored: ScoredGenes, slopes: np.ndarray) -> np.ndarray:
    """For each type of `TypeAxes.slopes`: whether the trait's genes change along an axis.

    That is given the type's own profile. Both halves of a cell's genes are divided by one total,
    so noise in one half moves the other, each gene as far as it is expressed.
    """
    z = np.full((slopes.shape[1], slopes.shape[2] - 1), np.nan)
    if not scored.testable:
        return z[:, 0]
    overall = scored.standardising @ scored.means
    for number in range(len(z)):
        own = scored.standardising @ slopes[:, number]
        given = np.column_stack([scored.level, own[:, -1] - overall])
        z[number] = enrich(scored.model, own[:, :-1], given).z
    with np.errstate(invalid="ignore"):
        return cauchy(2 * special.ndtr(-np.abs(z.T)), np.ones(z.shape[1]), ACAT_LARGEST_P)


def _stretches(model: GeneModel) -> np.ndarray:
    """Each gene's stretch: its 5 Mb block, joined with its neighbours where there are too many."""
    starts = np.asarray(model.block_starts)
    joined = joined_blocks(starts, len(model.rows), MOST_STRETCHES)
    return np.repeat(joined, np.diff(starts, append=len(model.rows)))


def _one_sample_t(sums: np.ndarray) -> np.ndarray:
    error = sums.std(axis=1, ddof=1, dtype=float) / np.sqrt(sums.shape[1])
    return sums.mean(axis=1, dtype=float) / np.where(error > 0, error, np.inf)
