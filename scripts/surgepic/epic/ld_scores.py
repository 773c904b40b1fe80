"""How much LD a gene's variants have, which sets what a polygenic trait adds to its test.

These only serve the enrichment, so they are taken from evenly spaced variants, which bounds their
cost in large genes and dense panels.
"""

import numpy as np

from surgepic.epic.assignment import GeneVariants, window_ranges
from surgepic.epic.covariance import Genotypes
from surgepic.genome.ld import ReadRows

NEAR, FAR = 100_000, 1_000_000
MOST_SAMPLED = 60
MOST_NEARBY = 250


def sampled_rows(genotypes: ReadRows, variants: np.ndarray, most: int = MOST_SAMPLED) -> Genotypes:
    return Genotypes(genotypes(variants[:: -(-len(variants) // most)]))


def gene_ld_scores(genotypes: ReadRows, pos: np.ndarray, gene: GeneVariants) -> tuple[float, float]:
    """The mean LD scores of the pruned variants within `NEAR`, and of all within `FAR`."""
    kept, every = (gene.kept, gene.common) if len(gene.kept) else (gene.rare, gene.rare)
    flanks = np.array([NEAR, FAR])
    near, far = window_ranges(pos, pos[kept[0]] - flanks, pos[kept[-1]] + flanks)
    of_kept, of_every = (sampled_rows(genotypes, variants) for variants in (kept, every))

    def scores(others: np.ndarray, *own: Genotypes) -> list[float]:
        if not len(others):
            return [0.0] * len(own)
        sample = sampled_rows(genotypes, others, MOST_NEARBY)
        return [_mean_ld_score(rows, sample) * len(others) / sample.size for rows in own]

    pruned, inner = scores(np.arange(*near), of_kept, of_every)
    (outer,) = scores(np.r_[far[0] : near[0], near[1] : far[1]], of_every)
    return max(pruned, 1.0), max(inner + outer, 1.0)


def _mean_ld_score(own: Genotypes, nearby: Genotypes) -> float:
    """The mean over `own` variants of the sum of r² with `nearby` ones.

    Each r² is corrected for the panel's size, as in LD-score regression.
    """
    total = own.total_r2(nearby) / own.size
    return total - (nearby.size - total) / max(own.n_people - 2, 1)
