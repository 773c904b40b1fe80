"""Linkage disequilibrium (LD) among a panel's variants."""

from collections.abc import Callable

import numpy as np

# Gives the mean-imputed dosages, variants x people, of an array of variant numbers.
ReadRows = Callable[[np.ndarray], np.ndarray]


def smaller_gram(rows: np.ndarray) -> np.ndarray:
    """X X' or X' X, whichever is smaller. They share their non-zero eigenvalues."""
    return rows @ rows.T if len(rows) <= rows.shape[1] else rows.T @ rows


def mean_ld_score(own: np.ndarray, nearby: np.ndarray) -> float:
    """The mean over `own` variants of the sum of r² with `nearby` ones.

    Both are unit rows. Each r² is corrected for the panel's size, as in LD-score regression.
    """
    total = float(np.square(own @ nearby.T).sum()) / len(own)
    return total - (len(nearby) - total) / max(own.shape[1] - 2, 1)
