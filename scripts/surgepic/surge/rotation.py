"""Simple structure: of all rotations of the contexts, that in which each acts on the fewest genes.

The model gives every rotation the same likelihood, so contexts of similar variance come out mixed.
The rule is varimax (Kaiser 1958) on the loadings, each in standard errors of its gene.
"""

from dataclasses import replace

import numpy as np

from surgepic.surge.data import TrainingData
from surgepic.surge.fit import Fit, skew_signs
from surgepic.symmetric import root

# Loadings saturate at about so many standard errors, or one huge eQTL would turn the contexts.
FULL_WEIGHT_Z = 3
MOST_STEPS, SETTLED = 1000, 1e-9


def simple_structure(data: TrainingData, fit: Fit) -> tuple[Fit, np.ndarray]:
    """The fit with uncorrelated, rotated contexts, and the matrix that mixes the old into them."""
    if len(fit.pve) < 2:
        return fit, np.eye(len(fit.pve))
    correlation_root = root(fit.contexts.T @ fit.contexts / data.samples)
    spreads = data.dosage_ranges / np.ptp(data.interacting, axis=0).clip(1e-12)
    per_error = spreads * np.sqrt(data.samples / fit.residual_variances)
    z = fit.loadings @ correlation_root * per_error[:, None]
    rotation = varimax(z / np.sqrt(np.vecdot(z, z) + FULL_WEIGHT_Z**2)[:, None])

    shares = np.square(z @ rotation).sum(axis=0)
    order = np.argsort(-shares, kind="stable")
    mixing = np.linalg.solve(correlation_root, rotation[:, order])
    mixing *= skew_signs(fit.contexts @ mixing)
    return replace(
        fit,
        contexts=fit.contexts @ mixing,
        loadings=fit.loadings @ np.linalg.inv(mixing).T,
        pve=fit.pve.sum() * shares[order] / shares.sum(),
    ), mixing


def varimax(loadings: np.ndarray) -> np.ndarray:
    """The rotation that maximises the variance of each column's squares, summed.

    Each step takes the rotation nearest to the gradient.
    """
    rotation = np.eye(loadings.shape[1])
    for _ in range(MOST_STEPS):
        turned = loadings @ rotation
        gradient = loadings.T @ (turned * (turned**2 - np.square(turned).mean(axis=0)))
        # The second term keeps the steps from swinging between two rotations.
        left, _, right = np.linalg.svd(gradient + np.linalg.norm(gradient, 2) / 2 * rotation)
        before, rotation = rotation, left @ right
        if np.abs(rotation - before).max() < SETTLED:
            break
    return rotation
