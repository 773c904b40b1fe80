"""Which of a chromosome's variants each gene is tested with."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.genome.ld import ReadRows
from surgepic.genome.regions import analysable, gene_windows, is_autosome
from surgepic.genome.variants import minor_frequency
from surgepic.ledger import Ledger
from surgepic.limits import WINDOW_VARIANTS, refuse_beyond
from surgepic.progress import progress

TIE = 1e-9  # 1 - 0.99 is a little over 0.01 in floating point


@dataclass(frozen=True)
class GeneVariants:
    """Variant numbers of one gene's window, each array in order of position."""

    common: np.ndarray
    kept: np.ndarray  # the common variants that pruning left
    rare: np.ndarray


def is_rare(frequency: np.ndarray, rare_maf: float) -> np.ndarray:
    return minor_frequency(frequency) <= rare_maf + TIE


def window_ranges(pos: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Genes x 2: the start and stop, among sorted positions, of each inclusive window."""
    return np.column_stack([np.searchsorted(pos, low), np.searchsorted(pos, high, side="right")])


def assign_chromosome(
    genotypes: ReadRows,
    variants: pd.DataFrame,
    genes: pd.DataFrame,
    ledger: Ledger,
    *,
    upstream: int,
    downstream: int,
    rare_maf: float,
    prune_r2: float,
    max_gene_snps: int,
) -> list[GeneVariants]:
    """The variants of each gene, from one chromosome's aligned variants, sorted by position."""
    # Here, so that the jobs which only read the result need not load numba.
    from surgepic.epic.pruning import prune_gene

    low, high = gene_windows(
        genes["start"], genes["end"], genes["strand"], upstream=upstream, downstream=downstream
    )
    ranges = window_ranges(variants["pos"].to_numpy(), low, high)
    for gene, (start, stop) in zip(genes["gene_id"], ranges, strict=True):
        refuse_beyond(WINDOW_VARIANTS, stop - start, f"gene {gene}")
    usable = analysable(variants["chrom"], variants["pos"])
    rare = is_rare(variants["effect_allele_frequency"].to_numpy(), rare_maf)
    maf = minor_frequency(variants["panel_frequency"].to_numpy())
    assigned = []
    for start, stop in progress(ranges, "pruning genes"):
        window = start + np.flatnonzero(usable[start:stop])
        kept = common = window[~rare[window]]
        if len(common) > 1:
            kept = common[
                prune_gene(genotypes(common), maf[common], r2=prune_r2, most=max_gene_snps)
            ]
        assigned.append(GeneVariants(common, kept, window[rare[window]]))
    _record(ledger, variants, usable, assigned)
    return assigned


def _record(
    ledger: Ledger, variants: pd.DataFrame, usable: np.ndarray, assigned: list[GeneVariants]
) -> None:
    in_window, unpruned = np.zeros((2, len(variants)), dtype=bool)
    for gene in assigned:
        in_window[gene.common] = in_window[gene.rare] = True
        unpruned[gene.kept] = unpruned[gene.rare] = True
    filters = {
        "not on an autosome": is_autosome(variants["chrom"]),
        "in the MHC": usable,
        "in no gene's window": in_window,
        "pruned for LD in every window (ACAT and the SNP-wise mean keep them)": unpruned,
    }
    ledger.sift("variants", "gene windows", variants["variant_id"], filters)
