"""What related donors add to a test's variance.

An effect is a sum over donors of the genotype times a score a. Hold the scores fixed, and draw the
genotypes with the correlations I + K that kinship gives them. The sum's variance is then
a'a + a'K a where the model took it for a'a, whatever makes relatives alike.
"""

import numpy as np
from scipy import sparse

from surgepic.eqtl.model.mixed_model import WeightedGene


def inflation(scores: np.ndarray, relatives: sparse.csr_array) -> np.ndarray:
    """For each row of terms x donors. It is never under 1, as K lacks the distant pairs."""
    shared = np.vecdot(scores, (relatives @ scores.T).T)
    return 1 + np.maximum(shared, 0) / (np.vecdot(scores, scores) + 1e-300)


def term_inflation(gene: WeightedGene, relatives: sparse.csr_array) -> np.ndarray:
    """For each term, with the others fitted too."""
    return inflation(gene.typical_inverse @ gene.scores, relatives)
