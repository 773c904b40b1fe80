"""The default gene test: Q, the SNP-wise mean and ACAT, combined.

ACAT finds one causal variant, the mean many in LD, and Q those of opposite signs. Only Q reads the
signs, so only Q takes a wrong sign, or LD unlike the panel's, for a signal. Its p-value may
therefore lead the better of the others by a bounded factor, and no more.
"""

import numpy as np

from surgepic.epic.tails import ACAT_LARGEST_P
from surgepic.pvalues import log10_cauchy

LOG10_LARGEST_LEAD = 2
# Of Q, the mean and ACAT. Faint effects of many variants, where the mean is best, are the hardest
# to find, and equal weights would cost it a factor of three.
WEIGHTS = np.array([1, 3, 1])


def log10_combined(q: np.ndarray, mean: np.ndarray, acat: np.ndarray) -> np.ndarray:
    """From the three tests' base-10 logarithms of p, for genes or replicates."""
    bounded = np.maximum(q, np.minimum(mean, acat) - LOG10_LARGEST_LEAD)
    return log10_cauchy(np.array([bounded, mean, acat]), WEIGHTS, ACAT_LARGEST_P)


def log10_acat_with_burden(acat: np.ndarray, burden: np.ndarray, n_pruned: int) -> np.ndarray:
    """The burden counts as one more pruned variant, as it does in Q.

    Without it, the bound on Q would hide a gene whose signal is all in rare variants.
    """
    return log10_cauchy(np.array([acat, burden]), np.array([n_pruned, 1]), ACAT_LARGEST_P)
