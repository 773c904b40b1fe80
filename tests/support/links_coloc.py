"""Colocalising loci that are given as plain tables."""

import numpy as np
import pandas as pd

from surgepic.links.coloc import Priors
from surgepic.links.coloc_tables import colocalise_pairs, with_trait_evidence
from surgepic.pvalues import log10_p_of_z


def variant_table(count, frequency=0.3):
    return pd.DataFrame(
        {
            "variant_id": [f"rs{number}" for number in range(count)],
            "chrom": "1",
            "pos": 1000 + 100 * np.arange(count),
            "effect_allele": "A",
            "other_allele": "G",
            "effect_allele_frequency": frequency,
        }
    )


def gwas_table(variants, z, se=0.01, n=25_000):
    return variants.assign(z=z, se=se, n=n, log10_p=log10_p_of_z(z))


def pair_table(z, se=0.05, gene_id="gene", context="standard"):
    keys = {"gene_id": gene_id, "context": context, "variant_row": np.arange(len(z))}
    return pd.DataFrame(keys | {"se": se, "log10_p": log10_p_of_z(z)})


def colocalise_locus(gwas, pairs, *, case_fraction=None, priors=None):
    evidence = with_trait_evidence(gwas, gwas, case_fraction=case_fraction, name="traits.t")
    return colocalise_pairs(pairs, evidence, priors or Priors()).assign(kind="standard")
