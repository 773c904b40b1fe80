"""Cheap null draws of the interaction test: the donors' scores against shuffled genotypes.

In the symbols of `mixed_model`, a shuffled variant of variance 1 has the information J = sum B_d.
So its effect on term k, with the other terms fitted too, is a sum over donors of the genotype
times a_d = (inv(J) Z_d'Py)[k], of variance b_d = (inv(J) B_d inv(J))[k, k] s^2. Taking s^2 as
sum a^2 / sum b makes that a weighted correlation, which needs no fit for any variant.
"""

import numpy as np
from scipy import special

from surgepic.eqtl.model.genotypes import Genotypes
from surgepic.eqtl.model.mixed_model import WeightedGene


def shuffled_p(gene: WeightedGene, genotypes: Genotypes, shuffles: np.ndarray) -> np.ndarray:
    """Variants x contexts x draws. `shuffles` is donors x draws."""
    blocks, inverse = gene.projected_gram, gene.typical_inverse[1:]
    scores, weights = (inverse @ gene.scores).T, np.vecdot(inverse @ blocks, inverse).clip(0)
    scores = scores / (np.linalg.norm(scores, axis=0) + 1e-300)
    weights = weights / (weights.sum(axis=0) + 1e-300)

    def products(dosages: np.ndarray, by_donor: np.ndarray) -> np.ndarray:
        shuffled = by_donor[shuffles].mT.reshape(len(shuffles), -1)
        return dosages @ shuffled.astype(np.float32)

    single, donors = genotypes.single, len(shuffles)
    variances = products(genotypes.single_squared, weights) - products(single, weights) ** 2
    squares = products(single, scores) ** 2 / (donors * variances.clip(1e-9))
    # A squared correlation, as half the square of the normal z with the same tail.
    halves = np.log1p(-squares.clip(max=1 - 1e-6)) * (-max(donors - 2.5, 0.5) / 2)
    return special.erfc(np.sqrt(halves)).reshape(len(single), len(inverse), -1)
