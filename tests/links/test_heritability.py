from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from surgepic.ledger import Ledger
from surgepic.links.heritability import (
    COLUMNS,
    curve_weights,
    effect_annotations,
    heritability_table,
    on_panel,
)
from surgepic.stages.joins import rows_on_panel
from tests.support import links_ld as ld
from tests.support.gwas import ONE_BUILD
from tests.support.links_coloc import variant_table

POSITIONS = np.array([[-2.0, 0.5, 3.0], [-1.0, 0.0, 2.0]])
CONTEXTS = ["context_1", "context_2"]


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(1)
    chromosome = ld.real_chromosome("21", rng)
    true, pairs = ld.simulate_pairs(chromosome, rng, contexts=2, main_se=0.02, interaction_se=0.02)
    baseline = ld.make_baseline([chromosome])
    variance = 0.05 + 3 * ld.squared_effects(chromosome, true, "context_1", 3)
    z = ld.simulate_traits([chromosome], [variance], 1, rng, causal=1)
    trait = next(ld.as_traits([chromosome], baseline, z))
    return chromosome, pairs, baseline, trait


def curve(study, pairs=None, **changes):
    chromosome, own, baseline, trait = study
    scored = ld.score_pairs([chromosome], [own if pairs is None else pairs], baseline)
    return heritability_table(baseline, replace(trait, **changes), scored, CONTEXTS, POSITIONS)


def test_the_columns_give_the_squared_effects_and_their_noise_at_any_position(study):
    chromosome, pairs, *_ = study
    genes = pairs["gene_id"] < pairs["gene_id"].iloc[0]
    columns = effect_annotations(
        [], [pairs[genes], pairs[~genes]], CONTEXTS, len(chromosome.variants)
    )
    weights = curve_weights(POSITIONS)
    for point, (k, place) in enumerate(np.ndindex(POSITIONS.shape), start=1):
        u, own = POSITIONS[k, place], pairs[pairs["context"] == CONTEXTS[k]]
        squares = ld.squared_effects(chromosome, pairs, CONTEXTS[k], u)
        noise = np.bincount(
            own["variant_row"], own["se_main"] ** 2 + (u * own["se"]) ** 2, len(squares)
        )
        np.testing.assert_allclose(columns @ weights.squares[:, point], squares, atol=1e-12)
        np.testing.assert_allclose(columns @ weights.noise[:, point], noise)


def test_annotations_follow_their_variants_onto_the_panel(tmp_path):
    variants = variant_table(4)
    panel = variants[1:].assign(effect_allele=["G", "A", "A"], other_allele=["A", "G", "C"])
    paths = [tmp_path / "cohort"], [tmp_path / "panel"]
    variants.to_parquet(*paths[0])
    panel.to_parquet(*paths[1])
    shared = rows_on_panel(*paths, ONE_BUILD, ("cohorts.c", "panels.p"), Ledger())
    assert on_panel(np.arange(4.0)[:, None], shared, 3).ravel().tolist() == [1, 2, 0]


def test_the_planted_end_is_the_most_enriched(study):
    table = curve(study)
    best = table.loc[table["enrichment"].idxmax()]
    assert (best["eqtl"], best["position"]) == ("context_1", 3)
    assert (table["low"] < table["enrichment"]).all()
    assert (table["enrichment"] < table["high"]).all()
    assert best["low"] > 1
    assert ((table["p"] < 0.05) == ((table["low"] > 1) | (table["high"] < 1))).all()


def test_effects_that_are_all_noise_give_no_enrichment(study):
    pairs = study[1]
    table = curve(study, pairs.assign(se=pairs["beta"].abs(), se_main=pairs["beta_main"].abs()))
    assert (
        table.loc[table["position"] == 0, "status"] == "the eQTL effects are almost all noise"
    ).all()
    assert table.loc[table["position"] == 0, "enrichment"].isna().all()


def test_skips_are_recorded_without_numbers(study):
    _, pairs, _, trait = study
    null = np.random.default_rng(1).chisquare(1, len(trait.rows))
    skipped = {
        "fewer than": curve(study, rows=trait.rows[:100]),
        "cover under": curve(study, blocks=5),
        "not clearly above zero": curve(study, chi_square=null),
        "too few regions": curve(study, pairs[pairs["gene_id"] == pairs["gene_id"].iloc[0]]),
        "empty": curve(study, pairs.assign(beta=0, beta_main=0, se=0, se_main=0)),
    }
    for reason, table in skipped.items():
        assert table.columns.tolist() == COLUMNS
        assert table["status"].str.contains(reason).all(), table["status"]
        assert pd.isna(table[["enrichment", "low", "high", "p"]]).all(axis=None)
