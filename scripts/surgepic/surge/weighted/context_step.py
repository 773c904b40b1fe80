"""The one pass of a sweep over the data: every sample's contexts, and the sums that pairs need.

With g the interacting genotype and r = y - alpha - G F, sample n has

    precision = diag(1 / gamma^2) + sum_t w g^2 E[V V'],    precision U = sum_t w g r V

so a block of samples costs one product with the pairs' packed second moments.
"""

from dataclasses import dataclass, fields
from functools import reduce

import numpy as np

from surgepic.surge.data import TrainingData, row_blocks
from surgepic.surge.weighted.posterior import WeightedPosterior
from surgepic.surge.workers import Workers
from surgepic.symmetric import invert_each, pack, packed_outer, unpack

# Threads share these groups of donors, and sums are added in their order, whatever the threads.
TASKS = 8


@dataclass(frozen=True)
class Sums:
    """Over samples. Packed matrices are K x K."""

    squares: np.ndarray  # T x packed: of w g^2 E[U U']
    mean_squares: np.ndarray  # T x K: of w g^2 U^2
    with_response: np.ndarray  # T x K: of w g y U
    with_shared: np.ndarray  # T x K: of w g G U
    second: np.ndarray  # packed: of E[U U']
    log_determinants: np.ndarray  # of U's covariances

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


def update_contexts(
    data: TrainingData, old: WeightedPosterior, relaxation: float, workers: Workers
) -> tuple[np.ndarray, Sums, np.ndarray]:
    """U, the sums, and each donor's sum of w U: D x T x K, with no rows without donor effects."""
    count, single = len(old.context_precisions), np.float32
    moments = (pack(old.loading_covariances) + packed_outer(old.loadings)).astype(single)
    loadings = old.loadings.astype(single)
    offsets = (old.intercepts + data.genotypes * old.shared_effects).astype(single)
    genotypes, interacting = data.genotypes.astype(single), data.interacting.astype(single)
    contexts = np.empty_like(old.contexts)
    by_donor = np.zeros((len(genotypes) * data.donor_effects, data.pairs, count), single)

    def update(rows: slice) -> Sums:
        donors, weights = data.donors[rows], data.weight_block(rows)
        own = donors[0] if donors[0] == donors[-1] else donors  # one donor's row broadcasts
        once = weights * interacting[own]
        twice, scores = once * interacting[own], once * data.block(rows)
        precisions = unpack((twice @ moments).astype(float), count)
        precisions += np.diag(old.context_precisions)
        covariances = invert_each(precisions)
        best = np.matvec(covariances, (scores - once * offsets[own]) @ loadings)
        means = contexts[rows] = old.contexts[rows] + relaxation * (best - old.contexts[rows])

        second, short = pack(covariances) + packed_outer(means), means.astype(single)
        products = twice.T @ np.hstack([second, means**2, means], dtype=single)
        with_shared = (once * genotypes[own]).T @ short if data.permuted else products[:, -count:]
        for donor in range(donors[0], donors[-1] + 1) if data.donor_effects else ():
            part = slice(*(data.starts[donor : donor + 2] - rows.start).clip(0))
            by_donor[donor] += weights[part].T @ short[part]
        packed = second.shape[1]
        by_pair = products[:, :packed], products[:, packed:-count], scores.T @ short, with_shared
        roots = np.linalg.cholesky(precisions).diagonal(axis1=1, axis2=2)
        return Sums(*by_pair, second.sum(axis=0), -2 * np.log(roots).sum())

    def update_donors(edges: np.ndarray) -> Sums:
        blocks = row_blocks(edges[0], edges[1], data.pairs, data.block_values)
        return reduce(Sums.__add__, map(update, blocks))

    cuts = np.searchsorted(data.starts, np.linspace(0, data.samples, TASKS + 1))
    edges = data.starts[np.unique(cuts)]
    parts = workers.map(update_donors, np.column_stack([edges[:-1], edges[1:]]))
    sums = reduce(Sums.__add__, parts)
    return contexts, Sums(*(np.asarray(part, float) for part in vars(sums).values())), by_donor
