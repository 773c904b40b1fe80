from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from surgepic.errors import InputError
from surgepic.gwas.effects import standard_error
from surgepic.ledger import Ledger
from surgepic.links.coloc import Priors, colocalise, log_bayes_factors
from surgepic.links.coloc_counts import comparison_table, count_table
from surgepic.links.coloc_tables import (
    POSTERIORS,
    best_locus,
    coloc_table,
    colocalise_pairs,
    locus_table,
    shared_statistics,
    with_trait_evidence,
)
from surgepic.links.effect_priors import trait_variance_ratio
from tests.support import links_ld as ld
from tests.support.gwas import ONE_BUILD
from tests.support.links_coloc import colocalise_locus, gwas_table, pair_table, variant_table

NAMES = {"names": ("traits.t", "cohorts.c"), "builds": ONE_BUILD}


def spike(size, at=10, count=60):
    return np.where(np.arange(count) == at, size, 0.1)


def test_bayes_factors_are_ratios_of_normal_densities():
    z, ratio = np.array([0, 1.5, -7]), np.array([0.3, 20, 400])
    expected = stats.norm.logpdf(z, scale=np.sqrt(1 + ratio)) - stats.norm.logpdf(z)
    assert log_bayes_factors(z, ratio) == pytest.approx(expected)


def test_posteriors_equal_a_sum_over_every_configuration():
    trait, eqtl = np.random.default_rng(1).normal(3, 3, (2, 9))
    priors = Priors(0.01, 0.02, 0.001)
    found = colocalise(trait, eqtl, np.array([0, 1, 5]), priors).posteriors
    for locus, rows in enumerate([range(1), range(1, 5), range(5, 9)]):
        one, other = np.exp(trait), np.exp(eqtl)
        sums = np.array([1, priors.p1 * one[rows].sum(), priors.p2 * other[rows].sum(), 0, 0])
        for i, j in product(rows, rows):
            sums[3 + (i == j)] += (
                one[i] * other[j] * (priors.p12 if i == j else priors.p1 * priors.p2)
            )
        assert found[locus] == pytest.approx(sums / sums.sum())


@pytest.mark.parametrize(("at", "hypothesis"), [(10, "pp_h4"), (20, "pp_h3")])
def test_signals_far_beyond_floating_point_stay_exact(at, hypothesis):
    found = colocalise_locus(gwas_table(variant_table(60), spike(200)), pair_table(spike(90, at)))
    assert found[hypothesis].item() == pytest.approx(1, abs=1e-9)


def test_on_real_ld_shared_variants_colocalise_and_distinct_ones_do_not():
    rng = np.random.default_rng(1)
    chromosome = ld.real_chromosome("22", rng)
    found = {"shared": [], "distinct": []}
    for stretch in (rows for rows in chromosome.stretches if rows.stop - rows.start > 300):
        for _ in range(3):
            first = rng.integers(stretch.start, stretch.stop - 200)
            genotypes = chromosome.population[first : first + 200].astype(float)
            causal = rng.integers(200)
            correlation = genotypes @ genotypes[causal]
            # The closest rival below r² = 0.5.
            rival = np.argmax(np.where(correlation**2 < 0.5, correlation**2, 0))
            for name, variant in {"shared": causal, "distinct": rival}.items():
                noise = genotypes @ rng.standard_normal((genotypes.shape[1], 2))
                gwas = gwas_table(variant_table(200), 8 * correlation + noise[:, 0])
                pairs = pair_table(8 * genotypes @ genotypes[variant] + noise[:, 1])
                found[name].append(colocalise_locus(gwas, pairs)["pp_h4"].item())
    called = {name: np.mean(np.array(values) > 0.95) for name, values in found.items()}
    print(len(found["shared"]), "loci; share with PP.H4 > 0.95:", called)
    assert called["shared"] > 0.85
    assert called["distinct"] < 0.03


def test_the_unit_of_a_trait_does_not_matter():
    frequency, n = np.linspace(0.1, 0.5, 9), np.full(9, 30_000.0)
    standard = standard_error(frequency, n)

    def ratio(scale, cases=None):
        return trait_variance_ratio(standard * scale, frequency, n, case_fraction=cases, name="t")

    assert ratio(40) == pytest.approx(ratio(1))
    assert ratio(np.nan) == pytest.approx(ratio(1))
    sd = np.sqrt(0.1 * 0.9)
    log_odds, linear, z_only = (ratio(scale, 0.1) for scale in (1 / sd, sd, np.nan))
    assert linear == pytest.approx(log_odds)
    assert z_only == pytest.approx(log_odds)


def test_without_a_sample_size_effects_must_look_standardised(caplog):
    frequency, n = np.full(5, 0.3), np.full(5, np.nan)
    se = standard_error(frequency, 50_000)
    trait_variance_ratio(se, frequency, n, case_fraction=None, name="traits.ldl")
    assert "about 50000 people" in caplog.text
    with pytest.raises(InputError, match=r"traits\.ldl has no sample size.*`n`"):
        trait_variance_ratio(35 * se, frequency, n, case_fraction=None, name="traits.ldl")


def test_swapped_and_palindromic_variants_are_shared_in_any_order():
    variants = variant_table(60)
    variants.loc[10, "other_allele"] = "T"
    gwas = gwas_table(variants, spike(8))
    swapped = gwas.assign(
        effect_allele=gwas["other_allele"],
        other_allele=gwas["effect_allele"],
        z=-gwas["z"],
        effect_allele_frequency=np.nan,
        variant_id="",
    ).sample(frac=1, random_state=1)
    found = []
    for sumstats in (gwas, swapped):
        matched = shared_statistics(sumstats.drop(index=3), variants, Ledger(), **NAMES)
        evidence = with_trait_evidence(variants, matched, case_fraction=None, name="t")
        found.append(colocalise_pairs(pair_table(spike(8)), evidence, Priors()))
    pd.testing.assert_frame_equal(*found)
    assert found[0].loc[0, ["n_snps", "variant_id"]].tolist() == [59, "rs10"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"pos": 50_000 + np.arange(60)}, "different genome builds"),
        ({"chrom": "2", "variant_id": ""}, "share no variants"),
    ],
)
def test_a_trait_that_does_not_fit_the_cohort_is_refused(change, cause):
    variants = variant_table(60)
    with pytest.raises(InputError, match=f"traits.t and cohorts.c.*{cause}"):
        shared_statistics(gwas_table(variants, 1.0).assign(**change), variants, Ledger(), **NAMES)


def test_every_gene_keeps_its_row_with_a_reason():
    gwas = gwas_table(variant_table(120), spike(9, count=120))
    evidence = with_trait_evidence(gwas, gwas, case_fraction=None, name="t")
    pairs = pd.concat(
        [
            pair_table(spike(12), gene_id="hit"),
            pair_table(spike(5), gene_id="hit", context="context_1"),
            pair_table(spike(9, count=50), gene_id="small"),
            pair_table(spike(9), gene_id="quiet").assign(variant_row=np.arange(60, 120)),
        ]
    )
    tests = pd.DataFrame(
        {
            "gene_id": ["absent", "hit", "hit", "quiet", "small"],
            "symbol": "",
            "kind": ["standard", "standard", "surge", "standard", "standard"],
            "eqtl": ["standard", "standard", "context_1", "standard", "standard"],
            "status": ["no cis variant", *["tested"] * 4],
        }
    )
    limits = {"min_snps": 50, "gwas_p": 1e-3, "pp_h4": 0.95}
    found = colocalise_pairs(pairs, evidence, Priors())
    found["kind"] = found["eqtl"].replace({"context_1": "surge"})
    table = coloc_table(tests, found, **limits)
    assert table[["gene_id", "status", "n_snps", "colocalised"]].to_numpy().tolist() == [
        ["hit", "tested", 60, True],
        ["hit", "tested", 60, True],
        ["small", "too few variants shared with the GWAS", 50, False],
        ["quiet", "no GWAS signal", 60, False],
        ["absent", "no cis variant", 0, False],
    ]
    assert table.loc[2:, POSTERIORS].isna().all(axis=None)

    locus = locus_table(best_locus(table).iloc[0], [pairs], evidence, Priors())
    assert set(locus["eqtl"]) == {"context_1"}
    assert locus["pp_variant"].sum() == pytest.approx(1)
    assert locus.set_index("variant_id")["pp_variant"].idxmax() == "rs10"

    found = colocalise_pairs(pairs[:0], evidence, Priors()).assign(kind="standard")
    nothing = coloc_table(tests, found, **limits)
    assert nothing.columns.tolist() == table.columns.tolist()
    assert best_locus(nothing).empty


def coloc_rows(**posteriors):
    rows = [
        (f"gene{gene}", "surge" if eqtl.startswith("context") else eqtl, eqtl, "tested", value)
        for eqtl, values in posteriors.items()
        for gene, value in enumerate(values)
    ]
    table = pd.DataFrame(rows, columns=["gene_id", "kind", "eqtl", "status", "pp_h4"])
    return table.assign(colocalised=table["pp_h4"] > 0.95)


def test_genes_count_once_and_traits_are_paired():
    by_trait = {
        f"t{extra}": coloc_rows(
            standard=[0.99, 0.5], context_1=[0.99], context_2=[0.99] * (1 + extra)
        )
        for extra in range(1, 7)
    }
    kinds = ["standard", "surge"]
    counts = count_table(by_trait, kinds).set_index(["kind", "trait"])["n_colocalised"]
    assert counts["surge"].tolist() == [2, 3, 4, 5, 6, 7]
    test = comparison_table(by_trait, kinds).iloc[0]
    # Six differences of one sign: 2 of the 2^6 equally likely patterns.
    assert test["p"] == pytest.approx(2 / 2**6)
    assert test[["mean_difference", "only_first", "only_second"]].tolist() == [3.5, 15, 0]


@pytest.mark.parametrize(
    ("tables", "status"),
    [
        ([coloc_rows(standard=[0.99])] * 2, "no context"),
        ([coloc_rows(standard=[0.1], context_1=[0.99])], "one trait"),
        ([coloc_rows(standard=[0.99], context_1=[0.99])] * 2, "equal"),
    ],
)
def test_a_comparison_that_cannot_be_made_says_why(tables, status):
    test = comparison_table(dict(enumerate(tables)), ["standard", "surge"]).iloc[0]
    assert status in test["status"]
    assert np.isnan(test["p"])


def test_the_files_case_fraction_serves_unless_the_config_has_one():
    gwas = gwas_table(variant_table(60), spike(5))

    def factors(in_file, in_config):
        rows = gwas.assign(case_fraction=in_file)
        return with_trait_evidence(rows, rows, case_fraction=in_config, name="t")["gwas_log_bf"]

    assert factors(0.01, None).equals(factors(0.3, 0.01))
    assert not factors(0.01, None).equals(factors(np.nan, None))
