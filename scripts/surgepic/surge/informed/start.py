"""The informed climb starts from the uninformed fit, and the programmes that its residuals follow.

For a pair, let s[d] be donor d's sum of w g r x, and s their total. With no interaction, s s' has
the mean of sum_d s[d] s[d]', even if donors follow the programmes differently. The directions in
which the first, summed over pairs, most exceeds the second become new contexts.
"""

from dataclasses import replace

import numpy as np
from scipy import linalg

from surgepic.matrices import basis, standard_columns
from surgepic.surge.climb import Climb
from surgepic.surge.data import TrainingData, row_blocks
from surgepic.surge.gaussian.posterior import Posterior
from surgepic.surge.informed.ascent import InformedPosterior
from surgepic.surge.weighted.context_step import Block, Pass
from surgepic.surge.weighted.posterior import WeightedPosterior
from surgepic.surge.workers import Workers
from surgepic.symmetric import diagonals


def informed_start(
    data: TrainingData, plain: Posterior | WeightedPosterior, most: int
) -> tuple[TrainingData, InformedPosterior]:
    """The data with weights, and the plain fit with up to `most` further contexts."""
    if isinstance(plain, Posterior):
        data = data.weighted_by(plain.noise_precisions, plain.covariate_effects)
        plain = _with_weights(data, plain)
    excess, contexts, scores = _leading(data, plain, data.programmes)
    new = np.flatnonzero(excess > np.sqrt(2 / data.pairs))[:most]
    information = _information(data)
    spreads = np.sqrt(excess[new] / np.average(information, weights=_say(data) * information))
    variances = 1 / (1 + np.outer(information, spreads**2))

    old = len(plain.context_precisions)
    covariances = np.pad(plain.loading_covariances, [(0, 0), (0, len(new)), (0, len(new))])
    diagonals(covariances)[:, old:] = variances
    scales = np.diag(np.append(plain.context_precisions**-0.5, spreads))
    grown = replace(
        plain,
        contexts=np.hstack([plain.contexts, contexts[:, new] * spreads]),
        context_precisions=scales.diagonal() ** -2,
        loadings=np.hstack([plain.loadings, variances * scores[:, new] * spreads]),
        loading_covariances=covariances,
    )
    size = data.programmes.shape[1]
    prior = {"shown_root": scales / np.sqrt(size), "own_root": scales[:, :old]}
    return data, InformedPosterior(**vars(grown), **prior, relevance=np.ones(size))


def resized(data: TrainingData, climb: Climb, precisions: np.ndarray) -> Climb:
    """A climb with one context for each precision: its strongest, and then the next directions.

    Those have no loadings, and are 0 once the programmes are used up.
    """
    kept = np.argsort(-climb.signal, kind="stable")[: len(precisions)]
    posterior, lacking = climb.posterior, len(precisions) - len(kept)
    contexts = posterior.contexts[:, kept]
    if lacking:
        taken = basis(contexts - contexts.mean(axis=0))
        others = data.programmes - taken @ (taken.T @ data.programmes)
        spare = _leading(data, posterior, others)[1][:, :lacking]
        contexts = np.hstack([contexts, spare / np.sqrt(precisions[len(kept) :][: spare.shape[1]])])

    def padded(values: np.ndarray) -> np.ndarray:
        return np.pad(values, [(0, 0), (0, len(precisions) - values.shape[1])])

    loadings = padded(posterior.loadings[:, kept])
    posterior = replace(
        posterior, contexts=padded(contexts), loadings=loadings, context_precisions=precisions
    )
    return replace(climb, posterior=posterior, signal=padded(climb.signal[None, kept])[0])


def _with_weights(data: TrainingData, plain: Posterior) -> WeightedPosterior:
    by_donor = np.add.reduceat(plain.contexts, data.starts[:-1])
    sums = data.expression_sums - data.weight_sums * data.genotypes * plain.shared_effects
    sums -= data.interacting * (by_donor @ plain.loadings.T) * plain.noise_precisions
    shared = "contexts context_precisions loadings shared_effects donor_precisions noise_precisions"
    return WeightedPosterior(
        **{name: getattr(plain, name) for name in shared.split()},
        loading_covariances=plain.loading_variances[..., None] * np.eye(plain.loadings.shape[1]),
        intercepts=data.donor_effects * sums / (data.weight_sums + plain.donor_precisions),
    )


def _leading(
    data: TrainingData, fit: WeightedPosterior, programmes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each direction's excess, largest first; the samples' places on them; the pairs' scores."""
    x = basis(programmes) * np.sqrt(data.samples)
    walk, say = Pass(data, fit, Workers(1, map)), _say(data)
    scores, expected = np.zeros((data.pairs, x.shape[1])), np.zeros((x.shape[1], x.shape[1]))

    def residual_scores(rows: slice) -> np.ndarray:
        block = Block(walk, rows)
        return block.residual_scores() - block.twice * (fit.contexts[rows] @ fit.loadings.T)

    if len(data.genotypes) == data.samples:
        for rows in row_blocks(0, data.samples, data.pairs, data.block_values):
            own = residual_scores(rows)
            scores += own.T @ x[rows]
            expected += x[rows].T * (own**2 @ say) @ x[rows]
    else:
        for start, stop in zip(data.starts[:-1], data.starts[1:], strict=True):
            blocks = row_blocks(start, stop, data.pairs, data.block_values)
            own = np.sum([residual_scores(rows).T @ x[rows] for rows in blocks], axis=0)
            scores += own
            expected += own.T * say @ own
    expected += 1e-9 * (1 + np.trace(expected)) * np.eye(len(expected))
    ratios, directions = linalg.eigh(scores.T * say @ scores, expected)
    directions = directions[:, ::-1] / np.linalg.norm(directions, axis=0)[::-1]
    return ratios[::-1] - 1, standard_columns(x @ directions), scores @ directions


def _information(data: TrainingData) -> np.ndarray:
    return np.einsum("dt,dt->t", data.weight_sums, data.interacting_squared)


def _say(data: TrainingData) -> np.ndarray:
    """Each pair's weight. Pairs with little information count for less than their z-scores."""
    information = _information(data)
    return 1 / (information + information.mean() + 1e-12)
