"""Real traits against real atlases: false cell types after rotation, and the expected tissues."""

from dataclasses import replace

import numpy as np
import pandas as pd

from surgepic.epic.correlation import no_correlation
from surgepic.epic.gene_model import Z_RANGE, gene_model
from surgepic.epic.gls import enrich, fit_design, make_design
from tests.support.needs import shared
from tests.support.rates import Rate, share
from tests.support.real_traits import ATLASES, real_atlas, real_trait, rotated_z, trait_names

MOST_FAMILY_WISE, MOST_FOR_A_TRAIT = 0.07, 0.10
LEAST_SIGNIFICANT, LEAST_FIRST = 10, 12


def joined(trait, atlas):
    """The trait's model, and its genes and their expression in the model's order."""
    genes, table = real_trait(trait), real_atlas(atlas)
    genes = genes[genes["gene_id"].isin(table.index)]
    model = gene_model(genes, no_correlation())
    genes = genes.iloc[model.rows]
    return model, genes, table.loc[genes["gene_id"]]


def p_values(trait, atlas):
    """Best first."""
    model, _, table = joined(trait, atlas)
    fit = enrich(model, table.to_numpy(), table.to_numpy().mean(axis=1))
    return pd.Series(fit.p, table.columns).sort_values()


def false_families(trait, atlas, rotations, rng):
    model, genes, table = joined(trait, atlas)
    average = table.to_numpy().mean(axis=1)
    design = make_design(model, table.to_numpy(), average)
    nulls = rotated_z(genes, average, rotations, rng).clip(*Z_RANGE)
    least = np.array([fit_design(replace(model, outcome=z), design).p.min() for z in nulls])
    return (least < 0.05 / table.shape[1]).sum()


def null_rows(atlas, traits, rotations, rng):
    false = pd.Series({trait: false_families(trait, atlas, rotations, rng) for trait in traits})
    for scenario, rate, most in [
        (f"{len(traits)} traits", share(false.sum(), rotations * len(traits)), MOST_FAMILY_WISE),
        (f"the worst ({false.idxmax()})", share(false.max(), rotations), MOST_FOR_A_TRAIT),
    ]:
        label = f"{atlas}, {scenario}, rotated"
        yield Rate(label, "family-wise error", rate, None, f"at most {most}", rate.value <= most)


def expected_rows():
    expected = pd.read_csv(shared("data/gene_scores/expected.tsv"), sep="\t")
    significant = first = 0
    for trait, tissues in zip(expected["trait"], expected["expected_tissues"], strict=True):
        p = p_values(trait, "gtex_v8")
        wanted = p.index.str.startswith(tuple(tissues.split("|")))
        significant += p[wanted].min() < 0.05 / len(p)
        first += wanted[0]
    for measure, count, least in [
        ("an expected tissue is significant", significant, LEAST_SIGNIFICANT),
        ("an expected tissue is first", first, LEAST_FIRST),
    ]:
        label, goal = f"gtex_v8, {len(expected)} traits: {count}", f"at least {least} traits"
        yield Rate(label, measure, share(count, len(expected)), None, goal, count >= least)


def run(quick=False):
    rng = np.random.default_rng(1)
    traits, rotations = (["lymphocytes", "red_cell_volume"], 50) if quick else (trait_names(), 400)
    nulls = [row for atlas in ATLASES for row in null_rows(atlas, traits, rotations, rng)]
    return [*nulls, *expected_rows()]
