"""A table's scale, its samples' depths and its unit, from a block of genes at a time.

These give what their namesakes in `count_model.exposure` give for an array, and say why there.
"""

import logging

import numpy as np

from surgepic.blocks import Lazy, blocks, by_row, spans
from surgepic.count_model import exposure
from surgepic.count_model.exposure import is_whole
from surgepic.matrices import fill_with_means
from surgepic.parts import Parts, quantiles

log = logging.getLogger(__name__)


def is_linear(values: Lazy) -> bool:
    if any((block < 0).any() for block in blocks(values)):
        return False
    if all(map(is_whole, blocks(values))):
        return True
    high = by_row(lambda block: (block > exposure.LARGEST_LOG_VALUE).sum(axis=1), values)
    if high.max() <= max(exposure.HIGH_SHARE * values.shape[1], 1):
        return False
    some = _some_genes(values, np.arange(len(values)))
    present = Parts.of(spans(some)).map(some.__getitem__).map(lambda block: block[~np.isnan(block)])
    lowest, median = quantiles(present, [0.001, 0.5])
    return lowest <= exposure.LOWEST_SHARE * median


def depths(counts: Lazy) -> tuple[np.ndarray, np.ndarray, float]:
    """The `size_factors`, the `library_sizes` and the `rough_unit`."""
    means = by_row(_means, counts)
    totals = _totals(counts, means, np.ones(len(means)))
    unit = _unit(counts, totals)
    return _size_factors(counts, means, unit), totals, unit


def _size_factors(counts: Lazy, means: np.ndarray, unit: float) -> np.ndarray:
    seen, even = np.sort(means[means > 0]), exposure.EVEN_GENES
    if len(seen) < exposure.FEWEST_GENES:
        log.warning(
            "%d genes are too few to tell the samples' depths, which are taken as equal.",
            len(means),
        )
        return np.ones(counts.shape[1])
    cap = seen[-min(even, len(seen) // 2)]
    totals = _totals(counts, means, cap / np.maximum(means, cap))
    least = np.sort(means)[-min(exposure.RATIO_GENES, (len(means) + 1) // 2)]
    top = means >= max(least, exposure.LEAST_MEDIAN_COUNT * unit / np.median(totals))
    if top.sum() < min(even, len(means) / 2):
        return totals
    ratios = by_row(lambda samples: _medians(samples / means[top]), counts.select(top).T)
    return np.where(ratios > totals / 10, ratios, totals)


def _medians(ratios: np.ndarray) -> np.ndarray:
    """Of each row's finite values, or 0."""
    finite = np.isfinite(ratios)
    ordered, count = np.sort(np.where(finite, ratios, np.inf)), finite.sum(axis=1, keepdims=True)
    middle = np.take_along_axis(ordered, np.hstack([(count - 1) // 2, count // 2]), axis=1)
    return np.where(count > 0, middle, 0).mean(axis=1)


def _means(block: np.ndarray) -> np.ndarray:
    return np.nansum(block, axis=1, dtype=float) / (~np.isnan(block)).sum(axis=1).clip(1)


def _totals(counts: Lazy, means: np.ndarray, weights: np.ndarray) -> np.ndarray:
    found, expected = np.zeros((2, counts.shape[1]))
    for genes in spans(counts):
        block = counts[genes]
        present = ~np.isnan(block)
        found += weights[genes] @ np.where(present, block, 0)
        expected += (weights[genes] * means[genes]) @ present
    return found / expected


def _unit(counts: Lazy, sizes: np.ndarray) -> float:
    sums = by_row(lambda block: np.nansum(block, axis=1), counts)
    some = _some_genes(counts, np.argsort(sums, kind="stable"))
    zero, positive, one, usable = by_row(_kinds, some).T
    ones = one[zero & positive]
    has_ones = len(ones) < exposure.FEWEST_WITH_ZEROS or ones.mean() >= exposure.LEAST_ONES
    if (has_ones and all(map(is_whole, blocks(some)))) or not (usable & positive).any():
        return 1.0

    def variance_over_mean(block: np.ndarray) -> np.ndarray:
        rates, present = block / sizes, ~np.isnan(block)
        fill_with_means(rates, ~present)
        rates -= rates.mean(axis=1, keepdims=True)
        squares, samples = np.sum((rates * sizes) ** 2, axis=1, where=present), present.sum(axis=1)
        return squares / np.nansum(block, axis=1) * samples / (samples - 1)

    ratios = by_row(variance_over_mean, some.select(usable & positive))
    return float(np.quantile(ratios, exposure.UNIT_QUANTILE)) or 1.0


def _kinds(block: np.ndarray) -> np.ndarray:
    """Whether each gene has a 0, a positive value, a 1, and enough values for a variance."""
    has = [found.any(axis=1) for found in (block == 0, block > 0, block == 1)]
    return np.column_stack([*has, (~np.isnan(block)).sum(axis=1) > 1])


def _some_genes(values: Lazy, order: np.ndarray) -> Lazy:
    return values.select(order[:: 1 + len(order) // exposure.UNIT_GENES])
