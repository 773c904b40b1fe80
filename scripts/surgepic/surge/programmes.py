"""Expression programmes: the axes of expression that inform contexts, and give their signatures."""

from dataclasses import dataclass

import numpy as np

from surgepic.components import above_noise, most_pcs, principal_components
from surgepic.matrices import basis, donor_starts

MOST_PROGRAMMES = 30
LEAST_ROOM_BETWEEN_DONORS = 10


@dataclass(frozen=True)
class Programmes:
    weights: np.ndarray  # genes x L
    scores: np.ndarray  # samples x L: the weights' products with expression, standardised

    def signatures(self, contexts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Genes x K weights that predict standardised contexts, and the share that they explain."""
        effects = np.linalg.lstsq(self.scores, contexts)[0]
        return self.weights @ effects, np.square(self.scores @ effects).mean(axis=0)


def find_programmes(
    scaled: np.ndarray, donors: np.ndarray, genes: np.ndarray | None = None
) -> Programmes:
    """The PCs of genes x samples that stand above noise: within donors, and then between them.

    Among plain PCs, a faint cell state would lie behind as many as there are donors. `donors` must
    not decrease, and `genes` is a mask of the rows to use.
    """
    genes = np.ones(len(scaled), bool) if genes is None else genes
    values = np.asarray(scaled[genes], np.float32)
    values -= values.mean(axis=1, keepdims=True)
    # Samples of few cells are noisy, and must not each become a programme.
    trust = 1 / (np.einsum("gn,gn->n", values, values) + 1e-30)
    starts = donor_starts(donors)
    totals = np.add.reduceat(trust, starts)
    values *= trust
    means = np.add.reduceat(values, starts, axis=1) / totals
    values /= trust

    for start, stop, mean in zip(starts, [*starts[1:], len(donors)], means.T, strict=True):
        values[:, start:stop] -= mean[:, None]
    values *= np.sqrt(trust)
    within = _axes(values, min(MOST_PROGRAMMES, most_pcs(len(values), len(donors) - len(starts))))
    del values
    known = basis(within).astype(np.float32)
    means -= known @ (known.T @ means)
    room = max(MOST_PROGRAMMES - within.shape[1], LEAST_ROOM_BETWEEN_DONORS)
    between = _axes(means, min(room, most_pcs(*means.shape)))

    weights = np.zeros((len(scaled), within.shape[1] + between.shape[1]))
    weights[genes] = np.hstack([within, between - known @ (known.T @ between)])
    scores = (weights.T.astype(scaled.dtype) @ scaled).T.astype(float)
    spreads = scores.std(axis=0)
    return Programmes(weights / spreads, (scores - scores.mean(axis=0)) / spreads)


def _axes(values: np.ndarray, most: int) -> np.ndarray:
    """Genes x PCs weights. Each gene is first scaled, in place, to the same variance."""
    if not most:
        return np.empty((len(values), 0))
    values -= values.mean(axis=1, keepdims=True)
    spreads = np.sqrt(np.einsum("gn,gn->g", values, values) / values.shape[1])
    # A gene that differs only between donors has nothing but rounding left within them.
    spreads = np.maximum(spreads, spreads.mean() / 2 + 1e-30)[:, None]
    values /= spreads
    pcs = principal_components(values, most)
    pcs = pcs[:, : above_noise(values, pcs, np.arange(len(pcs)))]
    return (values @ pcs.astype(np.float32) / spreads).astype(float)
