"""The EPIC paper's null for enrichment: an atlas whose genes are shuffled."""

import numpy as np
import pandas as pd

from surgepic.epic.assignment import assign_chromosome
from surgepic.epic.authors_regression import authors_regression
from surgepic.epic.correlation import correlation_table
from surgepic.epic.gene_model import GeneModel, gene_model, has_chisq
from surgepic.epic.gene_tests import gene_statistics, prepare_genes
from surgepic.epic.gls import enrich
from surgepic.ledger import Ledger
from surgepic.progress import progress
from surgepic.pvalues import SIGNIFICANCE
from surgepic.simulate.panel_genes import (
    DOWNSTREAM,
    MOST_SNPS,
    PRUNE_R2,
    RARE_MAF,
    SIMULATED_PEOPLE,
    UPSTREAM,
    WINDOW_GENES,
)
from surgepic.simulate.population import (
    simulate_dosages,
    simulate_genes,
    simulate_gwas,
    simulate_variants,
)

COLUMNS = ["method", "permutation", "n_cell_types", "n_nominal", "n_bonferroni"]

# The study that stands in where no trait and atlas are configured.
GENES, VARIANTS_PER_GENE, CELL_TYPES = 400, 20, 10
GWAS_PEOPLE, CAUSAL_SHARE, CAUSAL_Z_SD, LEAST_MINOR_ALLELES = 50_000, 0.02, 3.0, 20


def permuted_counts(
    rng: np.random.Generator,
    genes: pd.DataFrame,
    correlation: pd.DataFrame,
    profiles: np.ndarray,
    *,
    permutations: int,
) -> pd.DataFrame:
    """A row per method and permutation: how many cell types are falsely enriched.

    `genes` are tested genes of a trait, and `profiles` their expression (genes x cell types).
    A gene's whole profile moves at once, so cell types stay as alike as they were.
    """
    models = {"calibrated": gene_model(genes, correlation, adjusted=True)}
    if has_chisq(genes):
        models["published"] = gene_model(genes, correlation, adjusted=False)
    rows = []
    for permutation in progress(range(1, permutations + 1), "permutations"):
        shuffled = rng.permutation(profiles)
        for method, model in models.items():
            p = _tested_p(model, shuffled[model.rows])
            if len(p):
                counts = (p < SIGNIFICANCE).sum(), (p < SIGNIFICANCE / len(p)).sum()
                rows.append((method, permutation, len(p), *counts))
    return pd.DataFrame(rows, columns=COLUMNS)


def simulated_trait(rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """The genes, their correlation and an atlas, for a polygenic trait on simulated LD."""
    genes = simulate_genes(rng, ("1",), GENES)
    variants = simulate_variants(rng, genes, VARIANTS_PER_GENE)
    causal_z = rng.normal(0, CAUSAL_Z_SD, len(variants)) * (
        rng.random(len(variants)) < CAUSAL_SHARE
    )
    gwas = simulate_gwas(rng, variants, causal_z, n=GWAS_PEOPLE, people=4 * SIMULATED_PEOPLE)
    panel = simulate_dosages(rng, variants, SIMULATED_PEOPLE).astype(float)
    varies = np.ptp(panel, axis=1) > 0
    panel = panel[varies]
    gwas = gwas[varies].assign(panel_frequency=panel.mean(axis=1) / 2)
    assigned = assign_chromosome(
        panel.__getitem__,
        gwas,
        genes,
        Ledger(),
        upstream=UPSTREAM,
        downstream=DOWNSTREAM,
        rare_maf=RARE_MAF,
        prune_r2=PRUNE_R2,
        max_gene_snps=MOST_SNPS,
    )
    prepared = prepare_genes(
        panel.__getitem__, gwas, assigned, min_mac=LEAST_MINOR_ALLELES, window_genes=WINDOW_GENES
    )
    z = (gwas["beta"] / gwas["se"]).to_numpy()
    tested = genes.join(gene_statistics(prepared, z, combined=True)).dropna(subset="log10_p")
    level = rng.normal(2, 1.5, (len(tested), 1))
    profiles = np.log2(1 + np.exp(level + rng.standard_normal((len(tested), CELL_TYPES))))
    return tested, correlation_table(genes, prepared.pairs), profiles


def _tested_p(model: GeneModel, expression: np.ndarray) -> np.ndarray:
    average = expression.mean(axis=1)
    p = enrich(model, expression, average).p
    tested = ~np.isnan(p)
    if model.adjusted or not tested.any():
        return p[tested]
    return 10 ** authors_regression(model, expression[:, tested], average).log10_p
