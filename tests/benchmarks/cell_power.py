"""The cells of a planted state that are called at FDR 0.1, beside scDRS."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from surgepic.links.cell_summaries import CALLED_FDR
from tests.calibration.cell_scores import planted
from tests.support import scdrs
from tests.support.real_traits import trait_names
from tests.support.scored_cells import REAL, genome_wide_cells, real_cells
from tests.support.timing import Figure

LEAST_RATIO = 2


def calls(cells, fold, rng):
    """Neighbourhoods, cells and scDRS x calls inside and outside the state; and its size."""
    changed, inside, trait = planted(cells, fold, trait_names(), rng)
    with tempfile.TemporaryDirectory() as folder:
        scdrs.write_inputs(changed, trait, Path(folder))
        theirs = scdrs.run_scdrs(Path(folder))[0]
    ours = changed.scores(trait)
    called = np.array([ours["fdr_neighbourhood"], ours["fdr"], theirs]) <= CALLED_FDR
    return called @ np.column_stack([inside, ~inside]).astype(int), inside.sum()


def without_last_gene(cells):
    """scDRS 1.0.2 crashes on exactly 1,000 genes, where it has ten for each of its bins."""
    return replace(cells, counts=cells.counts[:, :-1], genes=cells.genes[:-1])


def run(quick=False):
    rng, draws = np.random.default_rng(1), 1 if quick else 5
    sets = {f"{name}'s real cells": without_last_gene(real_cells(name)) for name in REAL}
    sets["5,000 simulated cells with all genes"] = genome_wide_cells(5000, rng)
    figures = []
    for name, cells in sets.items():
        for fold in (2, 3):
            found, sizes = zip(*(calls(cells, fold, rng) for _ in range(draws)), strict=True)
            near, alone, theirs = np.sum(found, axis=0)
            figures.append(
                Figure(
                    f"{name}, {draws} states at {fold}-fold ({sum(sizes):,} cells in them)",
                    f"neighbourhoods {near[0]:,} (and {near[1]:,} outside); single cells "
                    f"{alone[0]:,} ({alone[1]:,}); scDRS {theirs[0]:,} ({theirs[1]:,})",
                    f"at least {LEAST_RATIO}x scDRS",
                    near[0] >= LEAST_RATIO * theirs[0] and near[0] > 0,
                )
            )
    return figures
