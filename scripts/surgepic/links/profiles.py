"""Each gene's expression as a smooth function of position on a context."""

from dataclasses import dataclass

import numpy as np

from surgepic.count_model.columns import weighted_products
from surgepic.count_model.exposure import Exposure
from surgepic.positions import count_nearby

BANDWIDTH = 0.25  # in SDs of the context
LEAST_NEIGHBOURS = 20  # within two bandwidths; where samples are sparse the kernel widens
SAMPLES_AT_ONCE = 2048
COUNTS_AT_ONCE = 2**21
# Added to both sides of a fold change. The count keeps a sparse gene's Poisson noise to an SD of
# about 0.15. The share stops a silent gene at log(1 / 11), where depth would otherwise decide.
PSEUDOCOUNT, PSEUDOSHARE = 10, 0.1


@dataclass(frozen=True)
class Profiles:
    """P = contexts x positions points, context by context."""

    positions: np.ndarray  # contexts x positions
    expression: np.ndarray  # genes x P
    samples: np.ndarray  # P: the effective number of samples behind each mean
    nearby: np.ndarray  # P: the samples that lie near each point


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
        weights = _kernel(contexts[batch, :, None], positions, widths)
        weights = weights.reshape(len(weights), points)
        products += expression[:, batch] @ np.hstack([weights, contexts[batch]])
        context_sums += contexts[batch].T @ weights
        total += weights.sum(axis=0)
        squares += (weights**2).sum(axis=0)

    slopes = products[:, points:] @ np.linalg.pinv(contexts.T @ contexts)
    is_other = np.repeat(~np.eye(count, dtype=bool), positions.shape[1], axis=1)
    sums = products[:, :points] - slopes @ (context_sums * is_other)
    return Profiles(
        positions, sums / total, total**2 / squares, samples_nearby(contexts, positions)
    )


def count_profiles(
    counts: np.ndarray, exposure: Exposure, contexts: np.ndarray, positions: np.ndarray
) -> Profiles:
    """As `expression_profiles`, but the log fold change of counts over their pooled expectation.

    That is a ratio of kernel sums, so a deep sample counts for more, and a missing value (NaN)
    for nothing. `counts` may be memory-mapped: it is read in blocks of genes.
    """
    size = max(COUNTS_AT_ONCE // len(contexts), 1)
    blocks = [slice(start, start + size) for start in range(0, len(counts), size)]

    def read(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        values = np.asarray(counts[rows], float) / exposure.unit
        missing = np.isnan(values)
        return np.where(missing, 0, values), np.where(missing, 0, exposure.pooled(values))

    slopes = [_relative_slopes(*read(rows), contexts) for rows in blocks]
    changes, samples = np.empty((len(counts), *positions.shape)), np.empty(positions.shape)
    for k, at in enumerate(positions):
        weights = _kernel(contexts[:, [k]], at, _bandwidths(contexts[:, k], at))
        samples[k] = weights.sum(axis=0) ** 2 / np.vecdot(weights.T, weights.T)
        for rows, of_block in zip(blocks, slopes, strict=True):
            observed, pooled = read(rows)
            others = (of_block * (np.arange(len(positions)) != k)) @ contexts.T
            # Centred as the counts weigh the samples, since cell types differ in depth.
            others -= (np.vecdot(pooled, others) / np.maximum(pooled.sum(axis=1), 1e-9))[:, None]
            found, expected = (observed - pooled * others) @ weights, pooled @ weights
            added = PSEUDOCOUNT + PSEUDOSHARE * expected
            changes[rows, k] = np.log((found.clip(0) + added) / (expected + added))
    changes = changes.reshape(len(counts), positions.size)
    return Profiles(positions, changes, samples.ravel(), samples_nearby(contexts, positions))


def context_positions(contexts: np.ndarray, count: int) -> np.ndarray:
    """Contexts x count, evenly spaced from the least to the greatest sample's value."""
    return np.linspace(contexts.min(axis=0), contexts.max(axis=0), count, axis=1)


def samples_nearby(contexts: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """For each position, context by context."""
    return np.array(list(map(count_nearby, contexts.T, positions)), int).ravel()


def _relative_slopes(observed: np.ndarray, pooled: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    """Genes x contexts: the regression of observed / pooled, weighted by pooled."""
    design = np.column_stack([np.ones(len(contexts)), contexts])
    inverses = np.linalg.pinv(weighted_products(pooled, design), rtol=1e-10, hermitian=True)
    return np.matvec(inverses, observed @ design)[:, 1:]


def _kernel(values: np.ndarray, positions: np.ndarray, widths: np.ndarray) -> np.ndarray:
    return np.exp(-(((values - positions) / widths) ** 2) / 2)


def _bandwidths(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    # In a small study, the neighbours must not be most of the samples.
    rank = min(LEAST_NEIGHBOURS, len(values) // 4)
    reach = [np.partition(np.abs(values - position), rank)[rank] for position in positions]
    return np.maximum(np.array(reach) / 2, BANDWIDTH)
