"""Genes drawn from an LD panel for EPIC's simulations, with their tests ready."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.epic.assignment import is_rare, window_ranges
from surgepic.epic.pruning import prune_gene
from surgepic.epic.sliding import sliding_tests
from surgepic.epic.snp_mean import mean_test
from surgepic.genome.ld import ReadRows
from surgepic.genome.regions import analysable, gene_windows
from surgepic.genome.variants import minor_frequency
from surgepic.matrices import unit_rows
from surgepic.simulate.population import simulate_dosages, simulate_genes, simulate_variants
from surgepic.simulate.quick_tests import QuickChiSquare, QuickMean

# The paper's settings.
UPSTREAM, DOWNSTREAM = 10_000, 1_500
RARE_MAF, PRUNE_R2, MOST_SNPS, WINDOW_GENES = 0.01, 0.8, 200, 10
LEAST_SNPS = 10
SMALL_GENE_SNPS = 50

SIMULATED_PEOPLE = 500
SIMULATED_VARIANTS_PER_GENE = 110


@dataclass(frozen=True)
class PanelGene:
    """A gene's K pruned common variants. Both tests read just their K z-scores."""

    gene_id: str
    calls: np.ndarray  # K x people, copies of the minor allele
    chi_square: QuickChiSquare
    snp_mean: QuickMean


class Chromosome:
    """The genes of a panel's chromosome that have common variants, in order of position."""

    def __init__(self, genotypes: ReadRows, variants: pd.DataFrame, genes: pd.DataFrame) -> None:
        frequency = variants["effect_allele_frequency"].to_numpy()
        usable = analysable(variants["chrom"], variants["pos"]) & ~is_rare(frequency, RARE_MAF)
        genes = genes.sort_values(["start", "end", "gene_id"])
        low, high = gene_windows(
            genes["start"], genes["end"], genes["strand"], upstream=UPSTREAM, downstream=DOWNSTREAM
        )
        ranges = window_ranges(variants["pos"].to_numpy()[usable], low, high)
        filled = ranges[:, 1] > ranges[:, 0]
        self.gene_ids = genes["gene_id"].to_numpy()[filled]
        self.sizes = np.diff(ranges[filled])[:, 0]  # before pruning
        self._ranges = ranges[filled]
        self._common = np.flatnonzero(usable)
        self._genotypes = genotypes

    def calls(self, variants: np.ndarray) -> np.ndarray:
        """Whole copies of the minor allele, so that it does not matter which the panel counts."""
        calls = np.rint(self._genotypes(variants))
        return np.where(calls.mean(axis=1, keepdims=True) > 1, 2 - calls, calls)

    def pruned(self, gene: int) -> np.ndarray:
        own = self._common[slice(*self._ranges[gene])]
        calls = self.calls(own)
        varies = np.ptp(calls, axis=1) > 0  # rounding can leave a rare dosage with no carrier
        maf = minor_frequency(calls[varies].mean(axis=1) / 2)
        return own[varies][prune_gene(calls[varies], maf, r2=PRUNE_R2, most=MOST_SNPS)]

    def prepare(self, gene: int) -> PanelGene:
        """The gene's tests, with POET fitted in its sliding window as in a real analysis."""
        first = max(min(gene, len(self.gene_ids) - WINDOW_GENES), 0)
        window = range(len(self.gene_ids))[first : first + WINDOW_GENES]
        members = [self.pruned(other) for other in window]
        test = sliding_tests(self.calls, members, window_genes=WINDOW_GENES)[0][gene - first]
        calls, own = self.calls(test.variants), np.arange(len(test.variants))
        return PanelGene(
            self.gene_ids[gene],
            calls,
            QuickChiSquare(own, test.whitening, test.weights),
            QuickMean(own, mean_test(own, unit_rows(calls)).weights),
        )


def choose_genes(
    chromosomes: Sequence[Chromosome], count: int, rng: np.random.Generator
) -> list[tuple[Chromosome, int]]:
    """Random genes with `LEAST_SNPS` or more after pruning; half are large, if enough are."""
    genes = [(chrom, gene) for chrom in chromosomes for gene in range(len(chrom.gene_ids))]
    shuffled = [genes[number] for number in rng.permutation(len(genes))]

    def sized(least: int, most: float, wanted: int) -> Iterator[tuple[Chromosome, int]]:
        for chrom, gene in shuffled:
            if wanted and chrom.sizes[gene] >= least and least <= len(chrom.pruned(gene)) <= most:
                wanted -= 1
                yield chrom, gene

    large = list(sized(SMALL_GENE_SNPS + 1, np.inf, count // 2))
    return large + list(sized(LEAST_SNPS, SMALL_GENE_SNPS, count - len(large)))


def simulated_chromosome(rng: np.random.Generator, count: int) -> Chromosome:
    """Stands in where no panel is configured. It has enough genes to choose `count` of them."""
    genes = simulate_genes(rng, ("1",), 3 * count + WINDOW_GENES)
    variants = simulate_variants(rng, genes, SIMULATED_VARIANTS_PER_GENE)
    dosages = simulate_dosages(rng, variants, SIMULATED_PEOPLE)
    variants["effect_allele_frequency"] = dosages.mean(axis=1) / 2
    return Chromosome(lambda rows: dosages[rows].astype(float), variants, genes)
