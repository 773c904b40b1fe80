"""A sweep's pass over the data: every sample's contexts, and the sums that pairs need.

With g the interacting genotype and r = y - alpha - G F, sample n has

    precision = diag(1 / gamma^2) + sum_t w g^2 E[V V'],    precision U = sum_t w g r V

so a block of samples costs one product with the pairs' packed second moments.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from surgepic.surge.data import TrainingData, row_blocks
from surgepic.surge.weighted.posterior import WeightedPosterior
from surgepic.surge.workers import Workers
from surgepic.symmetric import invert_each, log_determinants, pack, packed_outer, unpack

# Threads share these groups of donors, and sums are added in their order, whatever the threads.
TASKS = 8
SINGLE = np.float32


@dataclass(frozen=True)
class Sums:
    """Over samples. Packed matrices are K x K."""

    squares: np.ndarray  # T x packed: of w g^2 E[U U']
    mean_squares: np.ndarray  # T x K: of w g^2 U^2
    with_response: np.ndarray  # T x K: of w g y U
    with_shared: np.ndarray  # T x K: of w g G U
    second: np.ndarray  # packed: of E[U U']

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def in_double(self) -> "Sums":
        return Sums(*(np.asarray(part, float) for part in vars(self).values()))


class Block:
    """Some samples, with what both halves of the step need of them."""

    def __init__(self, of: "Pass", rows: slice) -> None:
        self._of, self.rows, data = of, rows, of.data
        self._donors, self._weights = data.donors[rows], data.weight_block(rows)
        first, last = self._donors[[0, -1]]
        self._own = first if first == last else self._donors  # one donor's row broadcasts
        self.once = self._weights * of.interacting[self._own]  # w g
        self.twice = self.once * of.interacting[self._own]
        self._scores = self.once * data.block(rows)

    def residual_scores(self) -> np.ndarray:
        """w g r: samples x pairs."""
        return self._scores - self.once * self._of.offsets[self._own]

    def evidence(self) -> tuple[np.ndarray, np.ndarray]:
        """What the data say of each sample's U: a packed precision, and that times a mean."""
        return self.twice @ self._of.moments, self.residual_scores() @ self._of.loadings

    def sums(self, means: np.ndarray, covariances: np.ndarray) -> Sums:
        of, data, count = self._of, self._of.data, means.shape[1]
        second, short = pack(covariances) + packed_outer(means), means.astype(SINGLE)
        products = self.twice.T @ np.hstack([second, means**2, means], dtype=SINGLE)
        packed = second.shape[1]
        with_shared = products[:, packed + count :]
        if data.permuted:
            with_shared = (self.once * of.genotypes[self._own]).T @ short
        for donor in range(self._donors[0], self._donors[-1] + 1) if data.donor_effects else ():
            part = slice(*(data.starts[donor : donor + 2] - self.rows.start).clip(0))
            of.by_donor[donor] += self._weights[part].T @ short[part]
        by_pair = products[:, :packed], products[:, packed : packed + count]
        return Sums(*by_pair, self._scores.T @ short, with_shared, second.sum(axis=0))


class Pass:
    """Walks over the data at one state of the pairs."""

    def __init__(self, data: TrainingData, old: WeightedPosterior, workers: Workers) -> None:
        self.data, self._workers = data, workers
        self.moments = (pack(old.loading_covariances) + packed_outer(old.loadings)).astype(SINGLE)
        self.loadings = old.loadings.astype(SINGLE)
        self.offsets = (old.intercepts + data.genotypes * old.shared_effects).astype(SINGLE)
        self.genotypes = data.genotypes.astype(SINGLE)
        self.interacting = data.interacting.astype(SINGLE)
        # Each donor's sum of w U: D x T x K, with no rows without donor effects.
        shape = len(self.genotypes) * data.donor_effects, *old.loadings.shape
        self.by_donor = np.zeros(shape, SINGLE)

    def total(self, work: Callable[[Block], Any]) -> Any:
        """The sum of `work` over all blocks."""
        data = self.data

        def of_donors(edges: np.ndarray) -> Any:
            blocks = row_blocks(edges[0], edges[1], data.pairs, data.block_values)
            return reduce(add, (work(Block(self, rows)) for rows in blocks))

        cuts = np.searchsorted(data.starts, np.linspace(0, data.samples, TASKS + 1))
        edges = data.starts[np.unique(cuts)]
        return reduce(add, self._workers.map(of_donors, np.column_stack([edges[:-1], edges[1:]])))


def update_contexts(
    data: TrainingData, old: WeightedPosterior, relaxation: float, workers: Workers
) -> tuple[np.ndarray, Sums, np.ndarray, float]:
    """U, the sums, `Pass.by_donor`, and the summed log determinants of U's covariances."""
    walk, count = Pass(data, old, workers), len(old.context_precisions)
    contexts, determinants = np.empty_like(old.contexts), np.empty(data.samples)

    def update(block: Block) -> Sums:
        rows, (packed, scores) = block.rows, block.evidence()
        precisions = unpack(packed.astype(float), count) + np.diag(old.context_precisions)
        covariances = invert_each(precisions)
        determinants[rows] = -log_determinants(precisions)
        step = np.matvec(covariances, scores) - old.contexts[rows]
        contexts[rows] = old.contexts[rows] + relaxation * step
        return block.sums(contexts[rows], covariances)

    sums = walk.total(update).in_double()
    return contexts, sums, walk.by_donor, determinants.sum()
