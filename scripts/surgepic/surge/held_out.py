"""Contexts fitted without some pairs, so that those genes can be tested against them."""

from collections.abc import Sequence

import numpy as np

from surgepic.surge.data import TrainingData
from surgepic.surge.fit import DEFAULT_EFFORT, Fit, refit
from surgepic.surge.gaussian.ascent import Checkpoint, Effort


def held_out_contexts(
    data: TrainingData,
    fit: Fit,
    left_out: np.ndarray,
    rng: np.random.Generator,
    *,
    effort: Effort = DEFAULT_EFFORT,
    checkpoints: Sequence[Checkpoint] | None = None,
) -> np.ndarray:
    """For each row of the mask `left_out` (sets x T), refit without it: sets x N x K.

    Each refit starts from random numbers, so the space that its contexts span owes nothing to
    the pairs left out. Its ARD precisions are held, so no context can die in it.
    """
    sets = np.empty((len(left_out), *fit.contexts.shape))
    for place, stream in enumerate(rng.spawn(len(left_out))):
        without = refit(
            data.with_pairs(~left_out[place]),
            fit,
            stream,
            effort=effort,
            checkpoint=checkpoints[place] if checkpoints else None,
        )
        sets[place] = align(without.contexts, fit.contexts)
    return sets


def align(uncorrelated: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Mix uncorrelated unit-variance contexts to lie nearest `target` (orthogonal Procrustes).

    The result has the target's correlation matrix, so a context that the refit lacks does not
    become a copy of another, as it would by regression.
    """
    samples = len(target)
    values, vectors = np.linalg.eigh(target.T @ target / samples)
    root = vectors * np.sqrt(values.clip(0)) @ vectors.T
    left, _, right = np.linalg.svd(uncorrelated.T @ target @ root)
    return uncorrelated @ (left @ right @ root)
