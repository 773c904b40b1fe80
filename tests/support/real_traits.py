"""Real traits' gene scores, real atlases, and null traits made from both."""

from functools import cache

import numpy as np
import pandas as pd

from surgepic.epic.gene_table import scored_genes
from surgepic.io.gene_scores import read_gene_scores, translate_ids
from surgepic.io.genes import read_genes
from surgepic.ledger import Ledger
from surgepic.pvalues import upper_z_of_log10_p
from tests.support.needs import shared

ATLASES = ("pbmc_68k", "baron_pancreas", "dronc_brain", "gtex_v8")
LEVEL_BINS = 20


def trait_names():
    return sorted(path.name.split(".")[0] for path in shared("data/gene_scores").glob("*.gz"))


@cache
def annotation():
    return read_genes(shared("data/annotation/genes_GRCh37.tsv.gz"))


@cache
def real_trait(name):
    """Its tested genes, along the genome."""
    scores = read_gene_scores(shared(f"data/gene_scores/{name}.magma.genes.out.gz"))
    genes = scored_genes(translate_ids(scores, annotation(), names=(name, "genes")), Ledger())
    return genes.dropna(subset="log10_p").reset_index(drop=True)


@cache
def real_atlas(name):
    table = pd.read_csv(shared(f"data/atlases/{name}.tsv.gz"), sep="\t", index_col=0)
    return table.drop(columns="Average")


def rotated_z(genes, level, count, rng):
    """Null z-scores (count x genes) that keep the trait's rise with size and expression `level`.

    The rest is rotated along the genome, so that neighbours stay alike but lose their expression.
    """
    z = upper_z_of_log10_p(genes["log10_p"].to_numpy()).clip(-3, 6)
    size, ld, length = genes["n_snps"], genes["ld_score"], np.log(genes["end"] - genes["start"] + 1)
    bins = pd.get_dummies(pd.qcut(np.asarray(level), LEVEL_BINS, duplicates="drop"), dtype=float)
    design = np.column_stack([np.log(size), 1 / size, length, length**2, ld, np.log(ld), bins])
    fitted = design @ np.linalg.lstsq(design, z)[0]
    shifts = rng.integers(len(z) // 50, len(z) - len(z) // 50, count)
    return np.array([fitted + np.roll(z - fitted, shift) for shift in shifts])
