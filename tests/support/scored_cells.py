"""Cells in memory, mapped and scored by the functions that the jobs use."""

from dataclasses import dataclass
from functools import cache, cached_property

import anndata
import numpy as np
import pandas as pd
from scipy import sparse, stats

from surgepic.cells.axes import type_axes
from surgepic.cells.nearest import neighbourhoods
from surgepic.cells.space import cell_space
from surgepic.cells.stream import CellStream
from surgepic.epic.correlation import no_correlation
from surgepic.genome.genes import match_genes
from surgepic.links.cell_scores import cell_table, heterogeneity_p, scored_genes
from tests.support.needs import shared
from tests.support.real_traits import real_atlas, real_trait, rotated_z

REAL = {"Kang": "cells/kang2018_8donors.h5ad", "OneK1K": "onek1k/cells_40donors.h5ad"}
STATE_SHARE, PROGRAMME_SHARE, PLANTED_Z = 0.04, 0.05, 2


@dataclass(frozen=True)
class Cells:
    counts: sparse.csr_array
    genes: np.ndarray
    types: pd.Categorical

    @cached_property
    def mapped(self):
        """The stream, the space, the neighbourhoods and the axes."""
        rng, totals = np.random.default_rng(1), self.counts.sum(axis=1).astype(float)
        rows, factors = np.arange(len(totals)), totals / np.median(totals)
        stream = CellStream(lambda: [(0, self.counts)], len(self.genes), rows, factors)
        space = cell_space(stream, np.zeros_like(rows), rng)
        nearest = neighbourhoods(space.points, rng)
        return stream, space, nearest, type_axes(stream, space, self.types.codes)

    def scored(self, trait):
        space, rows = self.mapped[1], match_genes(self.genes, trait)
        return scored_genes(trait, no_correlation(), rows, space.means, space.sds)

    def scores(self, trait):
        return cell_table(self.mapped[0], self.scored(trait), self.mapped[2])

    def heterogeneity(self, trait):
        axes = self.mapped[3]
        return pd.Series(
            heterogeneity_p(self.scored(trait), axes.slopes), self.types.categories[axes.types]
        )

    def null_traits(self, name, count, rng):
        """Rotations of a real trait, over the genes that it shares with the cells."""
        trait = real_trait(name)
        rows = match_genes(self.genes, trait)
        level = pd.Series(self.counts.mean(axis=0)[rows >= 0]).groupby(rows[rows >= 0]).mean()
        trait = trait.iloc[level.index].reset_index(drop=True)
        return [with_z(trait, z) for z in rotated_z(trait, level, count, rng)]


def with_z(trait, z):
    return trait.assign(log10_p=stats.norm.logsf(z) / np.log(10))


def raised(trait, names):
    """The trait, with more association in the named genes."""
    z = stats.norm.isf(10 ** trait["log10_p"].to_numpy())
    return with_z(trait, z + PLANTED_Z * np.isin(np.arange(len(z)), match_genes(names, trait)))


@cache
def real_cells(name):
    data = anndata.read_h5ad(shared(f"data/{REAL[name]}"))
    data = data[data.obs["cell_type"].notna()]
    types = pd.Categorical(data.obs["cell_type"].astype(str))
    return Cells(sparse.csr_array(data.X, dtype=np.float32), data.var_names.to_numpy(), types)


def poisson_cells(shares, depths, types, genes, rng):
    """`shares` is types x genes. Cells of a type differ only in depth."""
    parts = [
        sparse.csr_array(
            rng.poisson(depths[at : at + 500, None] * shares[types.codes[at : at + 500]]),
            dtype=np.float32,
        )
        for at in range(0, len(depths), 500)
    ]
    return Cells(sparse.vstack(parts, format="csr"), genes, types)


def genome_wide_cells(count, rng):
    """Simulated from the real profiles of 11 types of PBMC, with about 2,000 counts a cell."""
    profiles = real_atlas("pbmc_68k")
    profiles = np.exp2(profiles[profiles.max(axis=1) > 0]) - 1
    types = pd.Categorical.from_codes(rng.integers(profiles.shape[1], size=count), profiles.columns)
    shares, depths = (profiles / profiles.sum()).to_numpy().T, rng.lognormal(7.5, 0.45, count)
    return poisson_cells(shares, depths, types, profiles.index.to_numpy(), rng)


def without_states(cells, rng):
    """Real cells, drawn anew from their types' pooled counts at their own depths."""
    pooled = np.eye(len(cells.types.categories))[cells.types.codes].T @ cells.counts
    shares = pooled / pooled.sum(axis=1, keepdims=True)
    return poisson_cells(shares, cells.counts.sum(axis=1), cells.types, cells.genes, rng)


def with_state(cells, fold, rng):
    """The cells with a programme raised in part of their largest type; that part; its genes."""
    largest = np.flatnonzero(cells.types.codes == np.bincount(cells.types.codes).argmax())
    state = np.sort(rng.choice(largest, round(STATE_SHARE * len(cells.types)), replace=False))
    shares = cells.counts[largest].sum(axis=0) / cells.counts[largest].sum()
    expressed = np.flatnonzero(shares >= np.median(shares))
    programme = rng.choice(expressed, round(PROGRAMME_SHARE * len(expressed) * 2), replace=False)
    added = rng.poisson((fold - 1) * np.outer(cells.counts[state].sum(axis=1), shares[programme]))
    places = np.repeat(state, len(programme)), np.tile(programme, len(state))
    counts = cells.counts + sparse.csr_array(
        (added.ravel(), places), cells.counts.shape, dtype=np.float32
    )
    inside = np.isin(np.arange(len(cells.types)), state)
    return Cells(counts, cells.genes, cells.types), inside, cells.genes[programme]
