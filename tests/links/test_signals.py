"""Colocalisation by signal where the panel or the cohort lacks something."""

import numpy as np
import pandas as pd
import pytest

from surgepic.links import coloc_signals, trait_signals
from surgepic.links.coloc import Priors
from surgepic.links.coloc_signals import Sides
from surgepic.links.coloc_tables import (
    UNTAGGED,
    coloc_table,
    colocalise_pairs,
    locus_table,
    with_trait_evidence,
)
from surgepic.links.trait_signals import TraitSignals
from surgepic.matrices import unit_rows
from tests.support.links_coloc import gwas_table, pair_table, variant_table

STRONG, WEAK, EQTL = 20, 70, 45


@pytest.fixture
def panel():
    """Blocks of 10 variants with a correlation of about 0.85."""
    rng = np.random.default_rng(1)
    calls = np.repeat(rng.binomial(2, 0.4, (10, 2000)), 10, axis=0)
    return np.where(rng.random(calls.shape) < 0.08, rng.binomial(2, 0.4, calls.shape), calls) * 1.0


def found(panel, *, swapped=(), not_in_panel=(), not_in_cohort=(), small=(), has_panel=True):
    ld = (units := unit_rows(panel)) @ units.T
    gwas = gwas_table(variant_table(100), 14 * ld[STRONG] + 8 * ld[WEAK])
    gwas.loc[list(swapped), "z"] *= -1
    gwas.loc[list(small), ["z", "n"]] *= 0.25
    evidence = with_trait_evidence(gwas, gwas, case_fraction=None, name="t")
    aligned = gwas.assign(panel_row=gwas.index, variant_row=gwas.index, panel_frequency=0.4)
    aligned = aligned.drop(list(not_in_panel))
    trait = TraitSignals(aligned, panel.__getitem__, evidence, pd.Series({"gene": 1000}), 10**6)
    pairs = pair_table(12 * ld[EQTL] + 7 * ld[WEAK]).drop(list(not_in_cohort))
    factors = pd.DataFrame({1: (12 * ld[EQTL]) ** 2 / 2, 2: (7 * ld[WEAK]) ** 2 / 2})
    eqtls = {("gene", "standard"): factors.drop(list(not_in_cohort))}
    sides = Sides(False, eqtls, trait if has_panel else None)
    table = colocalise_pairs(pairs, evidence, Priors(), sides)
    best = table.assign(symbol="").loc[table["pp_h4"].idxmax()]
    locus = locus_table(best, [pairs], evidence, Priors(), sides)
    assert locus.loc[locus["pp_variant"].idxmax(), "variant_id"] == best["variant_id"]
    return table.set_index(["eqtl_signal", "trait_signal"])


@pytest.mark.parametrize("small", [(), (21, 22, 71)])
def test_only_the_two_weaker_signals_colocalise(panel, small):
    table = found(panel, small=small)
    assert (table["pp_h4"] > 0.95).to_dict() == {(1, 1): 0, (1, 2): 0, (2, 1): 0, (2, 2): 1}
    assert table.loc[(2, 2), "variant_id"] == f"rs{WEAK}"
    assert set(table["trait_model"]) == {trait_signals.FINE_MAPPED}


@pytest.mark.parametrize(
    ("fault", "model"),
    [
        ({"swapped": [21]}, trait_signals.DISAGREES),
        ({"not_in_panel": [STRONG]}, trait_signals.LACKS_LEAD),
        ({"has_panel": False}, trait_signals.NO_PANEL),
        ({"not_in_panel": [EQTL, WEAK]}, coloc_signals.LACKS_EQTL),
    ],
)
def test_the_trait_falls_back_to_one_signal_and_says_why(panel, fault, model):
    table = found(panel, **fault)
    assert table["trait_model"].to_dict() == {(1, 1): model, (2, 1): model}
    assert (table["pp_h3"] > 0.95).all()


def test_a_signal_whose_variants_the_cohort_lacks_is_not_tested(panel):
    assert found(panel, not_in_cohort=[STRONG]).index.tolist() == [(1, 2), (2, 2)]
    (model,) = found(panel, not_in_cohort=[STRONG, WEAK])["trait_model"]
    assert model == coloc_signals.NOT_SHARED


@pytest.mark.parametrize(("tag", "status"), [(9.5, "tested"), (6, UNTAGGED)])
def test_a_poor_tag_of_an_eqtl_that_the_gwas_lacks_does_not_colocalise(tag, status):
    variants, z = variant_table(100), np.zeros((2, 100))
    z[:, 11], z[1, 10] = (8, tag), 10
    gwas = gwas_table(variants, z[0]).drop(10)
    evidence = with_trait_evidence(variants, gwas, case_fraction=None, name="t")
    pairs = colocalise_pairs(pair_table(z[1]), evidence, Priors(), Sides(eqtls={}))
    assert pairs["pp_h4"].item() > 0.99
    tests = pairs[["gene_id", "eqtl"]].assign(symbol="", kind="standard", status="tested")
    limits = {"min_snps": 50, "gwas_p": 1e-3, "pp_h4": 0.95}
    row = coloc_table(tests, pairs.assign(kind="standard"), **limits).iloc[0]
    assert (row["status"], row["colocalised"]) == (status, status == "tested")
