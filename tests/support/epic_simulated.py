"""A simulated chromosome as dense as an imputed GWAS: 8 million variants to 20,000 genes."""

import numpy as np
import pandas as pd

from surgepic.epic.gene_table import in_order
from surgepic.matrices import unit_rows

VARIANTS_PER_GENE = 400
BASES_PER_VARIANT = 360
BLOCK, BRANCHES = 100, 25  # variants in an LD block, and the patterns that they are copies of


def simulate_genes(rng, count, chrom="1"):
    """Lengths like those of human protein-coding genes: median 25 kb, some over 1 Mb."""
    start = rng.integers(1, count * VARIANTS_PER_GENE * BASES_PER_VARIANT, count)
    length = rng.lognormal(np.log(25_000), 1.3, count).clip(500, 2_300_000).astype(int)
    genes = {"gene_id": [f"G{chrom}_{number}" for number in range(count)], "chrom": chrom}
    genes |= {"symbol": "", "entrez_id": "", "start": start, "end": start + length}
    return in_order(pd.DataFrame(genes | {"strand": rng.choice(["+", "-"], count), "tss": start}))


def simulate_block(rng, people):
    """Calls of one block. A variant's carriers are an arc on a circle of shuffled haplotypes."""
    haplotypes = 2 * people
    branch = rng.integers(BRANCHES, size=BLOCK)
    frequency = np.exp(rng.uniform(np.log(0.005), np.log(0.5), BRANCHES))[branch]
    carriers = np.ceil(haplotypes * frequency * rng.uniform(0.85, 1, BLOCK)).astype(np.int16)
    start = rng.integers(haplotypes, size=BRANCHES, dtype=np.int16)
    along = (rng.permutation(haplotypes).astype(np.int16) - start[:, None]) % haplotypes
    carries = (along[branch] < carriers[:, None]).view(np.int8)
    return carries[:, :people] + carries[:, people:]


def simulate_chromosome(rng, n_genes, people=500, chrom="1"):
    """Genes, a null GWAS as aligned variants, and the panel's calls (variants x people)."""
    count = n_genes * VARIANTS_PER_GENE
    blocks = [simulate_block(rng, people) for _ in range(count // BLOCK)]
    z = np.concatenate([unit_rows(calls) @ rng.standard_normal(people) for calls in blocks])
    calls = np.concatenate(blocks)
    frequency = calls.mean(axis=1) / 2
    variants = pd.DataFrame(
        {
            "variant_id": [f"rs{chrom}_{number}" for number in range(count)],
            "chrom": chrom,
            "pos": np.arange(1, count + 1) * BASES_PER_VARIANT,
            "effect_allele": "A",
            "other_allele": "G",
            "effect_allele_frequency": frequency,
            "panel_row": np.arange(count),
            "panel_frequency": frequency,
            "z": z,
            "se": 1 / np.sqrt(2 * frequency * (1 - frequency) * 100_000),
            "n": 100_000,
        }
    )
    return simulate_genes(rng, n_genes, chrom), variants, calls
