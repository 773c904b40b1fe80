"""Posteriors against R's coloc."""

import numpy as np
import pandas as pd
import pytest

from surgepic.gwas.effects import standard_error
from surgepic.links.coloc import Priors
from surgepic.links.coloc_tables import POSTERIORS, colocalise_pairs
from tests.calibration.signals import PEOPLE, planted_locus
from tests.support.epic_panels import real_loci
from tests.support.links_coloc import colocalise_locus, gwas_table, pair_table, variant_table
from tests.support.links_peers import r_coloc, r_coloc_signals
from tests.support.needs import shared

N = 40_000
# The trait's SD (None: z only), its share of cases, and the priors.
DESIGNS = {
    "quantitative": (1, None, Priors()),
    "in other units": (35, None, Priors()),
    "case-control": (2.5, 0.2, Priors()),
    "z only": (None, None, Priors()),
    "z only, case-control": (None, 0.1, Priors()),
    "priors too large": (1, None, Priors(0.01, 0.02, 0.005)),
}
# The z of the trait's and the eQTL's causal variants, and whether these are one.
SIGNALS = [(0, 0, False), (4, 4, True), (5, 4, False), (4, 0, True), (30, 60, True), (30, 9, False)]


def simulated_loci():
    rng = np.random.default_rng(1)
    count = 300
    ld = 0.9 ** np.abs(np.subtract.outer(np.arange(count), np.arange(count)))
    for name, (sd, cases, priors) in DESIGNS.items():
        for trait_z, eqtl_z, same in SIGNALS:
            noise = np.linalg.cholesky(ld) @ rng.standard_normal((count, 2))
            variants = variant_table(count, rng.uniform(0.05, 0.5, count))
            se = standard_error(variants["effect_allele_frequency"], N) * (sd or np.nan)
            gwas = gwas_table(variants, trait_z * ld[100] + noise[:, 0], se, N)
            eqtl = eqtl_z * ld[100 if same else 104] + noise[:, 1]
            locus = f"{name} {trait_z} {eqtl_z}"
            yield locus, gwas, eqtl, rng.uniform(0.03, 0.2, count), cases, priors


def ctla4():
    eqtl = pd.read_csv(shared("data/coloc/CTLA4_eqtl.tsv.gz"), sep="\t").drop_duplicates("variant")
    gwas = pd.read_csv(shared("data/coloc/rheumatoid_arthritis.tsv.gz"), sep="\t")
    both = gwas.merge(eqtl, on="variant", suffixes=("", "_eqtl"))
    variants = variant_table(len(both), both["maf"]).assign(variant_id=both["variant"])
    trait = gwas_table(variants, both["beta"] / both["se"], both["se"], np.nan)
    return "CTLA4", trait, both["beta_eqtl"] / both["se_eqtl"], both["se_eqtl"], 0.1, Priors()


def for_r(locus, gwas, eqtl_z, eqtl_se, cases, priors):
    """R is given no SD, so that it too estimates one from the errors, frequencies and N."""
    z_only = gwas["se"].isna().all()
    return pd.DataFrame(
        {
            "locus": locus,
            "snp": gwas["variant_id"],
            "beta": gwas["z"] * gwas["se"],
            "se": gwas["se"],
            "p": 10 ** gwas["log10_p"] if z_only else np.nan,
            "maf": gwas["effect_allele_frequency"],
            "n": gwas["n"],
            "s": cases or np.nan,
            "eqtl_beta": eqtl_z * eqtl_se,
            "eqtl_se": eqtl_se,
        }
        | vars(priors)
    )


def ours(locus, gwas, eqtl_z, eqtl_se, cases, priors):
    pairs = pair_table(np.asarray(eqtl_z), np.asarray(eqtl_se), gene_id=locus)
    return colocalise_locus(gwas, pairs, case_fraction=cases, priors=priors)


def test_posteriors_equal_r(tmp_path):
    loci = [*simulated_loci(), ctla4()]
    found = pd.concat(ours(*locus) for locus in loci).set_index("gene_id")
    expected = r_coloc(pd.concat(for_r(*locus) for locus in loci), tmp_path).loc[found.index]
    gap = np.abs(found[POSTERIORS].to_numpy() - expected.filter(like="PP.H").to_numpy()).max()
    print(f"largest difference over {len(loci)} loci: {gap:.1e}")
    assert gap < 1e-6
    assert found["variant_id"].tolist() == expected["snp"].tolist()
    assert found["pp_variant"].to_numpy() == pytest.approx(expected["pp_variant"], abs=1e-6)
    assert found["priors_capped"].tolist() == found.index.str.startswith("priors").tolist()


def test_ctla4_colocalises_with_rheumatoid_arthritis():
    found = ours(*ctla4()).iloc[0]
    print(found[["n_snps", "pp_h4", "variant_id", "pp_variant"]])
    assert found["n_snps"] == 5029
    assert found["pp_h4"] > 0.99


def test_pairs_of_signals_equal_r_given_the_same_bayes_factors(tmp_path):
    rng, compared = np.random.default_rng(1), 0
    for population in real_loci(4, 200, PEOPLE, rng):
        pairs, evidence, sides = planted_locus(population, (6, [9], 0), rng)
        fit = sides.trait.near("gene")
        if not (fit.signals and sides.eqtls):
            continue
        found = colocalise_pairs(pairs, evidence, Priors(), sides)
        trait = pd.DataFrame([signal.log_bf for signal in fit.signals], columns=fit.variant_rows)
        named = (side.add_prefix("rs") for side in (trait, sides.eqtls["gene", "standard"].T))
        expected = r_coloc_signals(*named, tmp_path).sort_values(["idx2", "idx1"])
        np.testing.assert_allclose(found[POSTERIORS], expected.filter(like="PP.H"), atol=1e-9)
        assert found["trait_variant_id"].tolist() == expected["hit1"].tolist()
        compared += len(found)
    assert compared >= 8
