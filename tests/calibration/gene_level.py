"""Gene-level p-values of standard eQTLs against real permutations, on GEUVADIS chromosome 22."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from surgepic.pvalues import benjamini_hochberg
from surgepic.stages.scans import open_chromosome
from tests.support import geuvadis
from tests.support.planted import Staged
from tests.support.rates import Rate, share

WINDOW, PERMUTATIONS, LEAST_P, FACTOR = 200_000, 10_000, 1e-3, 1.5


def permutation_p(expression, dosages, basis, rng, permutations):
    """Of the largest partial correlation, with the residuals permuted."""

    def unit(rows):
        rows = rows - rows @ basis @ basis.T
        return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)

    variants, residuals = unit(dosages), unit(expression)
    permuted = unit(rng.permuted(np.tile(residuals, (permutations, 1)), axis=1))
    hits = np.abs(permuted @ variants.T).max(axis=1) >= np.abs(variants @ residuals).max()
    return (hits.sum() + 1) / (permutations + 1)


def compared(folder, permutations, step=1):
    """The table of genes, and every `step`th's p-value by permutation unless it is clearly tiny."""
    geuvadis.unpack(folder)
    cohort = Staged(folder / "work", geuvadis.config(folder, WINDOW)["cohorts"]["geuvadis"])
    chromosome, rng = open_chromosome(cohort.files, "22", counts=False), np.random.default_rng(1)
    covariates = pd.read_parquet(cohort.files["covariates"]).assign(intercept=1.0)
    basis = np.linalg.qr(covariates.to_numpy())[0].astype(np.float32)
    genes = cohort.eqtls.dropna(subset="p").set_index("gene_id")
    for gene in chromosome.genes[chromosome.genes["gene_id"].isin(genes.index)][
        ::step
    ].itertuples():
        near = np.flatnonzero(np.abs(chromosome.positions - gene.tss) <= WINDOW)
        arrays = chromosome.expression(np.array([gene.row]))[0], chromosome.dosages(near), basis
        if permutation_p(*arrays, rng, 500) > 1 / 501 or genes.loc[gene.gene_id, "p"] > 1e-9:
            genes.loc[gene.gene_id, "permuted"] = permutation_p(*arrays, rng, permutations)
    return genes


def run(quick=False):
    with tempfile.TemporaryDirectory() as folder:
        genes = compared(Path(folder), PERMUTATIONS, 8 if quick else 1)
    both = genes[genes["permuted"].notna() & (genes[["permuted", "p_gene"]].max(axis=1) > LEAST_P)]
    near = np.abs(np.log(both["p_gene"] / both["permuted"])) <= np.log(FACTOR)
    agree, name = share(near.sum(), len(near)), "GEUVADIS chromosome 22"
    bonferroni = (genes["p"] * genes["n_variants"]).astype(float).clip(upper=1)
    ours, theirs = (
        int((benjamini_hochberg(p) <= 0.05).sum()) for p in (genes["p_gene"], bonferroni)
    )
    measure = f"share of {len(near)} genes within a factor of {FACTOR} of their permutation p"
    rows = [
        Rate(name, measure, agree, None, "at least 0.95", agree.value >= 0.95),
        Rate(name, "eGenes", ours, theirs, "at least 1.1 times Bonferroni's", ours >= 1.1 * theirs),
    ]
    if not quick:
        by_permutation = benjamini_hochberg(genes["permuted"].fillna(1 / PERMUTATIONS))
        rows.append(Rate(name, "eGenes by permutation", int((by_permutation <= 0.05).sum()), None))
    return rows
