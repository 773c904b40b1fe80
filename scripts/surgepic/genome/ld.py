"""Linkage disequilibrium (LD) among a panel's variants."""

from collections.abc import Callable

import numpy as np

# Gives the mean-imputed dosages, variants x people, of an array of variant numbers.
ReadRows = Callable[[np.ndarray], np.ndarray]


def smaller_gram(rows: np.ndarray) -> np.ndarray:
    """X X' or X' X, whichever is smaller. They share their non-zero eigenvalues."""
    return rows @ rows.T if len(rows) <= rows.shape[1] else rows.T @ rows
