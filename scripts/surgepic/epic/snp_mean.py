"""The SNP-wise mean, MAGMA's gene statistic: the mean squared z-score of unpruned variants."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from surgepic.epic.correlation import Pair
from surgepic.epic.covariance import Genotypes
from surgepic.epic.tails import log10_tail
from surgepic.genome.ld import smaller_gram
from surgepic.matrices import unit_rows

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


def mean_test(variants: np.ndarray, dosages: np.ndarray) -> MeanTest:
    """The test of K variants, from their dosages (K x people)."""
    distinct, copies = Genotypes(dosages).distinct()
    # Scaling a row by the root of its copies leaves X'X, and so the eigenvalues, as they were.
    roots = np.sqrt(copies / len(dosages))
    if distinct.size <= distinct.n_people:
        gram = distinct.correlations(distinct) * roots * roots[:, None]
    else:
        gram = smaller_gram(unit_rows(distinct.dosages) * roots[:, None])
    weights = np.linalg.eigvalsh(gram)
    return MeanTest(variants, weights[weights > LEAST_WEIGHT])


def sum_of_squares_pairs(
    genes: Iterable[tuple[int, Genotypes]], *, window_genes: int
) -> list[Pair]:
    """Null correlations of neighbours' sums of squared z: ||Rst||² / (||Rs|| ||Rt||).

    `genes` gives each gene's number and its variants, in order of position.
    """
    recent: deque[tuple[int, Genotypes, float]] = deque(maxlen=window_genes - 1)
    pairs = []
    for gene, own in genes:
        norm = own.total_r2(own) ** 0.5
        pairs += [(one, gene, other.total_r2(own) / (size * norm)) for one, other, size in recent]
        recent.append((gene, own, norm))
    return pairs
