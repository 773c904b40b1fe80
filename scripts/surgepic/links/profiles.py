"""Each gene's expression as a smooth function of position on a context."""

from dataclasses import dataclass

import numpy as np

BANDWIDTH = 0.25  # in SDs of the context
LEAST_NEIGHBOURS = 20  # within two bandwidths; where samples are sparse the kernel widens
SAMPLES_AT_ONCE = 2048


@dataclass(frozen=True)
class Profiles:
    """P = contexts x positions points, context by context."""

    positions: np.ndarray  # contexts x positions
    expression: np.ndarray  # genes x P
    samples: np.ndarray  # P: the effective number of samples behind each mean


def expression_profiles(
    expression: np.ndarray, contexts: np.ndarray, positions: np.ndarray
) -> Profiles:
    """Gaussian-kernel means of genes x samples, for samples x K contexts at K x n positions.

    The linear effects of the other contexts are taken out. Contexts may be uncorrelated and yet
    dependent: a cell type that one context marks may crowd the middle of another, and would
    otherwise lend it its genes. Both expression and contexts must be centred.
    """
    widths = np.array(
        [_bandwidths(values, at) for values, at in zip(contexts.T, positions, strict=True)]
    ).reshape(positions.shape)
    count, points = len(positions), positions.size
    products = np.zeros((len(expression), points + count))
    context_sums = np.zeros((count, points))
    total, squares = np.zeros((2, points))
    for start in range(0, len(contexts), SAMPLES_AT_ONCE):
        batch = slice(start, start + SAMPLES_AT_ONCE)
        distances = (contexts[batch, :, None] - positions) / widths
        weights = np.exp(-(distances**2) / 2).reshape(len(distances), points)
        products += expression[:, batch] @ np.hstack([weights, contexts[batch]])
        context_sums += contexts[batch].T @ weights
        total += weights.sum(axis=0)
        squares += (weights**2).sum(axis=0)

    slopes = products[:, points:] @ np.linalg.pinv(contexts.T @ contexts)
    is_other = np.repeat(~np.eye(count, dtype=bool), positions.shape[1], axis=1)
    sums = products[:, :points] - slopes @ (context_sums * is_other)
    return Profiles(positions, sums / total, total**2 / squares)


def context_positions(contexts: np.ndarray, count: int) -> np.ndarray:
    """Contexts x count, evenly spaced from the least to the greatest sample's value."""
    return np.linspace(contexts.min(axis=0), contexts.max(axis=0), count, axis=1)


def _bandwidths(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    # In a small study, the neighbours must not be most of the samples.
    rank = min(LEAST_NEIGHBOURS, len(values) // 4)
    reach = [np.partition(np.abs(values - position), rank)[rank] for position in positions]
    return np.maximum(np.array(reach) / 2, BANDWIDTH)
