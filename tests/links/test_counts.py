"""The links of a cohort whose effects are log fold changes."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from surgepic.count_model.exposure import Exposure
from surgepic.epic.correlation import no_correlation
from surgepic.links import profiles
from surgepic.links.bridge import bridge_table, prepare_scan
from surgepic.links.coloc import Priors
from surgepic.links.coloc_signals import Sides
from surgepic.links.coloc_tables import colocalise_pairs, locus_table, with_trait_evidence
from surgepic.links.heritability import STANDARD, STANDARD_NOISE, curve_weights, effect_annotations
from surgepic.links.profiles import context_positions, count_profiles
from tests.support.links_bridge import cohort_genes, trait_genes
from tests.support.links_coloc import gwas_table, pair_table, variant_table

NAMES = ["context_1", "context_2"]


@pytest.mark.parametrize(("counts", "sd"), [(True, 0.2), (False, 0.15)])
def test_the_prior_of_an_eqtl_follows_its_unit(counts, sd):
    z, se = np.linspace(0, 4, 60), np.linspace(0.3, 0.05, 60)
    gwas = gwas_table(variant_table(60), np.full(60, 3.0))
    evidence = with_trait_evidence(gwas, gwas, case_fraction=None, name="t")
    pairs = pair_table(z, se)
    factors = stats.norm.logpdf(z * se, 0, np.hypot(se, sd)) - stats.norm.logpdf(z * se, 0, se)
    row = colocalise_pairs(pairs, evidence, Priors(), Sides(counts)).assign(symbol="").iloc[0]
    assert row["pp_h2"] / row["pp_h0"] == pytest.approx(Priors().p2 * np.exp(factors).sum())
    locus = locus_table(row, [pairs], evidence, Priors(), Sides(counts))
    assert locus["pp_variant"].to_numpy() == pytest.approx(special.softmax(factors))


def test_weighted_columns_still_give_the_square_at_any_position():
    rng = np.random.default_rng(1)
    main = pd.DataFrame({"gene_id": np.repeat(list("abc"), 8), "variant_row": np.arange(24) % 10})
    main = main.assign(beta_main=rng.normal(size=24), se_main=np.geomspace(0.02, 2, 24))
    pairs = main.merge(pd.Series(NAMES, name="context"), how="cross")
    pairs = pairs.assign(beta=rng.normal(size=48), se=rng.uniform(0.01, 0.5, 48))
    columns = effect_annotations([], [pairs[:16], pairs[16:]], NAMES, 10, counts=True)
    curve = curve_weights(np.array([[0.0], [-2.5]]))
    squares, noise = np.zeros((2, 10))
    for _, gene in pairs.groupby("gene_id"):
        weight = (0.04 / (0.04 + np.mean(gene["se_main"] ** 2 + gene["se"] ** 2))) ** 2
        for pair in gene[gene["context"] == NAMES[1]].itertuples():
            squares[pair.variant_row] += weight * (pair.beta_main - 2.5 * pair.beta) ** 2
            noise[pair.variant_row] += weight * (pair.se_main**2 + (2.5 * pair.se) ** 2)
    assert columns @ curve.squares[:, 2] == pytest.approx(squares)
    assert columns @ curve.noise[:, 2] == pytest.approx(noise)


def test_sparse_genes_do_not_swamp_the_annotation():
    rng = np.random.default_rng(1)
    genes = 20_000
    se, true = np.geomspace(0.02, 2, genes), rng.normal(0, 0.2, genes)
    pairs = pd.DataFrame({"gene_id": range(genes), "variant_row": range(genes), "se": se})

    def annotation(effects, counts):
        estimates = pairs.assign(beta=rng.normal(effects, se))
        return effect_annotations([estimates], [], [], genes, counts=counts).T

    plain, weighted, null = annotation(true, False), annotation(true, True), annotation(0, True)
    r = [np.corrcoef(c[STANDARD] - c[STANDARD_NOISE], true**2)[0, 1] for c in (plain, weighted)]
    shares = [c[STANDARD_NOISE].sum() / c[STANDARD].sum() for c in (plain, weighted, null)]
    print("Without and with weights, r with the true squares:", r, "and noise share:", shares)
    assert r[0] < 0.1 < 0.5 < r[1]
    assert shares[0] > 0.85 > 0.3 > shares[1]
    assert shares[2] == pytest.approx(1, abs=0.05)


def test_count_profiles_follow_their_definition_in_any_blocks(monkeypatch):
    rng = np.random.default_rng(1)
    contexts, sizes = rng.uniform(-1, 1, (900, 2)), rng.uniform(0.2, 3, 900)
    batch = rng.integers(2, size=900)
    counts = rng.poisson(sizes * np.exp(rng.normal(size=(5, 2)) @ contexts.T + batch)).astype(float)
    counts[rng.random(counts.shape) < 0.1] = np.nan
    positions = context_positions(contexts, 5)
    monkeypatch.setattr(profiles, "COUNTS_AT_ONCE", 1800)
    exposure = Exposure(sizes, np.eye(2)[batch], unit=7)
    found = count_profiles(7 * counts, exposure, contexts, positions).expression
    for gene, values in enumerate(counts):
        seen = ~np.isnan(values)
        y, u, s, b = values[seen], contexts[seen], sizes[seen], batch[seen]
        pooled = s * (np.bincount(b, y) / np.bincount(b, s))[b]
        design = np.column_stack([np.ones(len(y)), u]) * np.sqrt(pooled)[:, None]
        slope = np.linalg.lstsq(design, y / np.sqrt(pooled))[0][1]
        rest = y - pooled * slope * (u[:, 0] - np.average(u[:, 0], weights=pooled))
        kernel = np.exp(-8 * (u[:, 1] - positions[1, 3]) ** 2)
        added = 10 + kernel @ pooled / 10
        expected = np.log((kernel @ rest + added) / (kernel @ pooled + added))
        assert found[gene, 5 + 3] == pytest.approx(expected)


def test_depth_and_batches_make_no_profile_and_a_fold_change_does():
    rng = np.random.default_rng(1)
    context = rng.normal(size=4000)
    batch, sizes = (context + rng.normal(size=4000) > 0).astype(int), np.exp(context / 2)
    rates = np.array([20 + 0 * context, 5.0 + 40 * batch, 30.0 * batch, 0.002 + 0 * context])
    at = np.array([[-1.0, 0.0, 1.0]])
    exposure = Exposure(sizes, np.eye(2)[batch])
    null = count_profiles(rng.poisson(rates * sizes), exposure, context[:, None], at).expression
    assert np.abs(null).max() < 0.1
    rates = np.array([20 * np.exp(0.3 * context), 500.0 * (context > 0.5)])
    found = count_profiles(rng.poisson(rates * sizes), Exposure(sizes), context[:, None], at)
    assert np.diff(found.expression[0]) == pytest.approx(0.3, abs=0.07)
    assert found.expression[1, 0] == pytest.approx(-np.log(11), abs=0.01)


def test_a_deep_cell_type_is_found_on_its_own_context_only():
    rng = np.random.default_rng(1)
    in_type, marker = rng.random(600) < 0.3, rng.random(600) < 0.1
    contexts = stats.zscore(np.column_stack([in_type, rng.normal(0, np.where(in_type, 0.3, 1))]))
    sizes, levels = rng.uniform(0.5, 2, 600) * (1 + 2 * in_type), rng.lognormal(-1, 2, 600)
    counts = rng.poisson(np.outer(levels, sizes) * np.exp(2 * np.outer(marker, in_type)))
    found = count_profiles(counts, Exposure(sizes), contexts, context_positions(contexts, 20))

    def significant(z):
        trait = trait_genes(z, rng)
        scan = prepare_scan(found, *cohort_genes(trait["gene_id"], levels), trait, no_correlation())
        return bridge_table(scan, NAMES).query("significant")

    planted = significant(rng.normal(size=600) + 2.5 * marker)
    assert set(planted["context"]) == {"context_1"}
    assert planted["position"].min() > 0
    # A trait that only prefers highly expressed genes has no place on a context.
    nulls = [len(significant(rng.normal(stats.rankdata(levels) / 600))) > 0 for _ in range(100)]
    print("False links:", np.mean(nulls))
    assert np.mean(nulls) <= 0.07


def test_counts_without_a_context_have_no_profile():
    none = np.empty((30, 0))
    found = count_profiles(
        np.ones((3, 30)), Exposure(np.ones(30)), none, context_positions(none, 5)
    )
    assert found.expression.shape == (3, 0)
