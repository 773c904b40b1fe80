"""The check that a variant has carriers at both ends of a context."""

import numpy as np

LEAST_CARRIERS = 3
END_SHARE = 0.9


def donors_at_ends(donors: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    """Which donors have a sample at the low and the high end of each context: donors x 2 x K.

    An end is the outermost samples that hold `END_SHARE` of the squares on their side of the
    mean. That is a fifth of the samples for a normal context, and the rare type for a rare one.
    """
    present = np.zeros((donors.max() + 1, 2, contexts.shape[1]), dtype=np.float32)
    for k, context in enumerate(contexts.T):
        for end, values in enumerate((-context, context)):
            outward = np.sort(values[values > 0])[::-1]
            held = np.cumsum(outward**2)
            edge = outward[np.searchsorted(held, END_SHARE * held[-1])]
            present[donors[values >= edge], end, k] = 1
    return present


def has_carriers(dosages: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Whether, at both ends, enough donors differ from the commonest genotype: variants x K."""
    flat = present.reshape(len(present), -1)
    none, two = (dosages < 0.5).astype(np.float32) @ flat, (dosages > 1.5).astype(np.float32) @ flat
    total = flat.sum(axis=0)
    carriers = total - np.maximum(np.maximum(none, two), total - none - two)
    return (carriers >= LEAST_CARRIERS).reshape(len(dosages), 2, -1).all(axis=1)
