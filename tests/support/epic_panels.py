"""The real LD of the 1000 Genomes panels, prepared once for simulated GWAS."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pgenlib

from surgepic.epic.assignment import assign_chromosome
from surgepic.epic.gene_table import in_order
from surgepic.epic.gene_tests import PreparedGenes, prepare_genes
from surgepic.ledger import Ledger
from tests.support.needs import shared

CHROMOSOMES = ("17", "19", "20", "21", "22")
PRUNING = {"upstream": 10_000, "downstream": 1500, "prune_r2": 0.8, "max_gene_snps": 200}
GWAS_SIZE = 100_000


@dataclass(frozen=True)
class Chromosome:
    genes: pd.DataFrame
    variants: pd.DataFrame
    gwas_dosages: np.ndarray  # of the people whose LD the simulated GWAS has
    prepared: PreparedGenes


def panel_prefix(chrom):
    return shared(f"data/panels/1000G.EUR.{chrom}.bed").with_suffix("")


@cache
def read_panel(chrom):
    """Variants (`variant_id chrom pos`) and their calls, variants x people."""
    prefix = panel_prefix(chrom)
    names = ["chrom", "variant_id", "cm", "pos", "a1", "a2"]
    variants = pd.read_csv(f"{prefix}.bim", sep="\t", names=names, dtype={"chrom": str})
    people = len(pd.read_csv(f"{prefix}.fam", header=None))
    calls = np.empty((len(variants), people), np.int8)
    with pgenlib.PgenReader(f"{prefix}.bed".encode(), raw_sample_ct=people) as reader:
        reader.read_range(0, len(variants), calls)
    assert calls.min() >= 0
    return variants[["variant_id", "chrom", "pos"]], calls


@cache
def annotated_genes(chrom):
    genes = pd.read_csv(
        shared("data/annotation/genes_GRCh37.tsv.gz"), sep="\t", dtype={"chrom": str}
    )
    return in_order(genes[genes["chrom"] == chrom])


def prepare_chromosome(chrom, *, other_people=False, rare_maf=0.01, n_genes=None):
    """With `other_people`, half of the people are the panel and the other half the GWAS."""
    return _prepare(chrom, other_people, rare_maf, n_genes)


@cache
def _prepare(chrom, other_people, rare_maf, n_genes):
    variants, calls = read_panel(chrom)
    panel = gwas = calls
    if other_people:
        shuffled = np.random.default_rng(1).permutation(calls.shape[1])
        panel, gwas = calls[:, shuffled[::2]], calls[:, shuffled[1::2]]
    varies = (np.ptp(panel, axis=1) > 0) & (np.ptp(gwas, axis=1) > 0)
    panel, gwas = panel[varies], gwas[varies]
    frequency = gwas.mean(axis=1) / 2
    variants = variants[varies].assign(
        effect_allele_frequency=frequency,
        panel_frequency=panel.mean(axis=1) / 2,
        se=1 / np.sqrt(2 * frequency * (1 - frequency) * GWAS_SIZE),
        n=GWAS_SIZE,
    )

    def genotypes(rows):
        return panel[rows].astype(float)

    genes = annotated_genes(chrom).iloc[:n_genes]
    assigned = assign_chromosome(genotypes, variants, genes, Ledger(), rare_maf=rare_maf, **PRUNING)
    prepared = prepare_genes(genotypes, variants, assigned, min_mac=20, window_genes=10)
    return Chromosome(genes, variants, gwas, prepared)


def real_loci(count, each, people, rng):
    """Loci x variants x people: runs of neighbouring common variants of some of the panel."""
    calls = np.vstack([read_panel(chrom)[1] for chrom in CHROMOSOMES])
    calls = calls[:, rng.choice(calls.shape[1], people, replace=False)]
    calls = calls[np.abs(calls.mean(axis=1) - 1) < 0.85]
    starts = rng.choice(len(calls) // each, count, replace=count > len(calls) // each) * each
    return calls[starts[:, None] + np.arange(each)]
