"""Traits' scores in single cells: rotated real traits, types without states, planted states."""

import numpy as np
import pandas as pd

from surgepic.links.cell_summaries import CALLED_FDR
from tests.support import scored_cells as data
from tests.support.rates import Rate, share
from tests.support.real_traits import trait_names

MOST_WITH_A_CALL, MOST_HETEROGENEOUS = 0.10, 0.07
MARKERS = 100


def bounded(scenario, measure, hits, most):
    rate = share(np.sum(hits), np.size(hits))
    return Rate(scenario, measure, rate, None, f"at most {most}", rate.value <= most)


def null_rows(name, cells, traits, rotations, rng):
    nulls = [null for trait in traits for null in cells.null_traits(trait, rotations, rng)]
    least = pd.DataFrame(cells.scores(null).min() for null in nulls)
    scenario = f"{name}, {len(nulls)} rotated traits"
    for unit, column in (("cell", "fdr"), ("neighbourhood", "fdr_neighbourhood")):
        measure = f"any {unit} at FDR {CALLED_FDR}"
        yield bounded(scenario, measure, least[column] <= CALLED_FDR, MOST_WITH_A_CALL)
    p = np.array([cells.heterogeneity(null) for null in nulls])
    yield bounded(scenario, "heterogeneity, p < 0.05", p < 0.05, MOST_HETEROGENEOUS)


def uniform_type_row(name, cells, traits, draws, rng):
    """The trait acts in a cell type, all of whose cells are alike."""
    hits = []
    for _ in range(draws):
        alike = data.without_states(cells, rng)
        for number in alike.mapped[3].types:
            own = alike.types.codes == number
            shares = [alike.counts[rows].sum(axis=0) + 10 for rows in (own, ~own)]
            markers = alike.genes[np.argsort(shares[1] / shares[0])[:MARKERS]]
            trait = data.raised(alike.null_traits(rng.choice(traits), 1, rng)[0], markers)
            hits.append(alike.heterogeneity(trait)[alike.types.categories[number]] < 0.05)
    scenario = f"{name}, redrawn without states; the trait is in the type's markers"
    return bounded(scenario, "heterogeneity, p < 0.05", hits, MOST_HETEROGENEOUS)


def planted(cells, fold, traits, rng):
    """Cells with a state, which of them are in it, and a trait that acts in its genes."""
    changed, inside, programme = data.with_state(cells, fold, rng)
    return (
        changed,
        inside,
        data.raised(changed.null_traits(rng.choice(traits), 1, rng)[0], programme),
    )


def state_row(name, cells, fold, traits, draws, rng):
    hits = []
    for _ in range(draws):
        changed, inside, trait = planted(cells, fold, traits, rng)
        hits.append(changed.heterogeneity(trait)[changed.types[inside][0]] < 0.05)
    scenario = f"{name}, a state planted at {fold}-fold"
    return Rate(scenario, "heterogeneity of its type, p < 0.05", share(sum(hits), draws), None)


def run(quick=False):
    rng, traits = np.random.default_rng(1), trait_names()
    sets = {name: data.real_cells(name) for name in data.REAL}
    rows = []
    for name, cells in (sets | {"Simulated, all genes": data.genome_wide_cells(5000, rng)}).items():
        rows += null_rows(name, cells, traits, 1 if quick else 20, rng)
    for name, cells in sets.items():
        rows.append(uniform_type_row(name, cells, traits, 1 if quick else 100, rng))
        rows += [state_row(name, cells, fold, traits, 1 if quick else 10, rng) for fold in (2, 3)]
    return rows
