"""The SNP-wise mean, MAGMA's gene statistic: the mean squared z-score of unpruned variants."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from surgepic.epic.sliding import Pair
from surgepic.epic.tails import log10_tail
from surgepic.genome.ld import smaller_gram

LEAST_WEIGHT = 1e-10


@dataclass(frozen=True)
class MeanTest:
    variants: np.ndarray  # K
    weights: np.ndarray  # the eigenvalues of the panel's LD, over K

    def statistic(self, z: np.ndarray) -> np.ndarray:
        """From the z-scores of all variants (variants, or variants x replicates)."""
        return np.square(z[self.variants]).mean(axis=0)

    def log10_p(self, statistic: np.ndarray) -> np.ndarray:
        return log10_tail(statistic, self.weights)


def mean_test(variants: np.ndarray, rows: np.ndarray) -> MeanTest:
    """The test of K variants, from their unit rows (K x people)."""
    weights = np.linalg.eigvalsh(smaller_gram(rows)) / len(rows)
    return MeanTest(variants, weights[weights > LEAST_WEIGHT])


def sum_of_squares_pairs(
    genes: Iterable[tuple[int, np.ndarray]], *, window_genes: int
) -> list[Pair]:
    """Null correlations of neighbours' sums of squared z: ||Rst||² / (||Rs|| ||Rt||).

    `genes` gives each gene's number and its unit rows, in order of position.
    """
    recent: deque[tuple[int, np.ndarray]] = deque(maxlen=window_genes - 1)
    pairs = []
    for gene, rows in genes:
        scaled = rows / np.sqrt(np.linalg.norm(rows @ rows.T))
        pairs += [(one, gene, float(np.square(other @ scaled.T).sum())) for one, other in recent]
        recent.append((gene, scaled))
    return pairs
