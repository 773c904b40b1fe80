"""How each block's part in the variance of an added coefficient depends on that coefficient.

With x the annotation's LD scores and m the fit of the baseline alone, x being residual to that
baseline, the estimate is sum w x chi² / sum w x², and the mean of chi² is m + tau x. A chi-square's
SD is proportional to its mean, and a variant shares its noise with l others (its weight score).
So a block adds sum l w² x² (m + tau x)² to the variance, up to a factor that only the jackknife
knows. That is a quadratic in tau.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from surgepic.ldsc.baseline import Baseline
from surgepic.ldsc.regression import Projection, block_edges
from surgepic.ldsc.trait import TraitVariants, trait_weights


@dataclass(frozen=True)
class BlockVariances:
    """The quadratic's terms, each blocks x P."""

    constant: np.ndarray
    linear: np.ndarray
    square: np.ndarray

    def at(self, coefficient: np.ndarray) -> np.ndarray:
        return self.constant + coefficient * (self.linear + coefficient * self.square)

    def total_slope(self, coefficient: np.ndarray) -> np.ndarray:
        return self.linear.sum(axis=0) + 2 * coefficient * self.square.sum(axis=0)


def block_variances(
    baseline: Baseline,
    trait: TraitVariants,
    further: np.ndarray,
    projection: Projection,
    combinations: np.ndarray,
) -> BlockVariances:
    """For each of the annotations `further @ combinations` (F x P)."""
    scale = trait_weights(baseline, trait) * np.sqrt(
        np.maximum(baseline.weight_scores[trait.rows], 1)
    )
    slopes = np.column_stack([projection.loadings[0], projection.baseline[0]])
    # A context's positions all mix the same few columns, so they share one pass over the variants.
    supports, group = np.unique(combinations.T != 0, axis=0, return_inverse=True)
    terms = np.zeros((3, trait.blocks, combinations.shape[1]))
    for block, ends in enumerate(pairwise(block_edges(len(trait.rows), trait.blocks))):
        here = slice(*ends)
        rows, n = trait.rows[here], trait.n[here, None]
        fitted = projection.intercepts + n * (baseline.scores[rows] @ slopes)
        residuals = n * further[rows] - fitted[:, :-1]
        for number, used in enumerate(supports):
            members = group == number
            terms[:, block, members] = _terms(
                scale[here], fitted[:, -1], residuals[:, used], combinations[np.ix_(used, members)]
            )
    return BlockVariances(*terms)


def _terms(
    scale: np.ndarray, mean: np.ndarray, columns: np.ndarray, combinations: np.ndarray
) -> list[np.ndarray]:
    """The terms of sum scale² (mean x + tau x²)², without forming x = columns @ combinations."""
    first, second = np.triu_indices(len(combinations))
    scaled = scale[:, None] * columns
    singles, pairs = mean[:, None] * scaled, scaled[:, first] * columns[:, second]
    products = combinations[first] * combinations[second] * np.where(first == second, 1, 2)[:, None]
    return [
        (combinations * (singles.T @ singles @ combinations)).sum(axis=0),
        2 * (combinations * (singles.T @ pairs @ products)).sum(axis=0),
        (products * (pairs.T @ pairs @ products)).sum(axis=0),
    ]
