"""Steps along the directions in which coordinate ascent crawls.

U and V can trade a rotation or a scale, and U and F a shift, without changing any fitted value.
Only priors and posterior variances then change, so each step costs no pass over the data, and
each can only raise the ELBO.
"""

from dataclasses import replace

import numpy as np

from surgepic.surge.data import TrainingData
from surgepic.surge.gaussian.context_step import ContextMoments
from surgepic.surge.gaussian.posterior import Posterior
from surgepic.surge.priors import SHARED_EFFECT_PRECISION, best_squared_scale, precision_mean
from surgepic.symmetric import packed_outer, unpack

NEWTON_STEPS = 2
HALVINGS = 8
# Added to the unit diagonal of a pair of contexts' Hessian, which is singular for equal ones.
DAMPING = 1e-4


def reparameterise(
    data: TrainingData,
    posterior: Posterior,
    moments: ContextMoments,
    context_noise: np.ndarray,
    *,
    hold_precisions: bool,
) -> Posterior:
    """Rotate, shift and rescale, in that order. U is long, so it takes all three at once."""
    weighted = posterior.noise_precisions[:, None] * posterior.loading_variances
    # What the ELBO charges for each squared mean of U, by donor.
    penalties = data.interacting_squared @ weighted + posterior.context_precisions
    rotation = _best_rotation(posterior, penalties, moments.squares, context_noise)
    loadings, sums = posterior.loadings @ np.linalg.inv(rotation).T, moments.sums @ rotation
    shift = _best_shift(data, penalties, sums, loadings, posterior.shared_effects)

    gram = rotation.T @ unpack(moments.squares.sum(axis=0), len(rotation)) @ rotation
    of_contexts = gram.diagonal() + shift * (2 * sums.sum(axis=0) + data.samples * shift)
    of_contexts += data.sizes[:, 0] @ posterior.context_variances
    of_loadings = (loadings**2 + posterior.loading_variances).sum(axis=0)
    held = posterior.context_precisions if hold_precisions else None
    square = best_squared_scale(data, of_contexts, of_loadings, held)
    precisions = precision_mean(data.samples, square * of_contexts) if held is None else held

    scale = np.sqrt(square)
    contexts = posterior.contexts @ (rotation * scale)
    contexts += shift * scale
    return replace(
        posterior,
        contexts=contexts,
        context_variances=posterior.context_variances * square,
        context_precisions=precisions,
        loadings=loadings / scale,
        loading_variances=posterior.loading_variances / square,
        shared_effects=posterior.shared_effects - loadings @ shift,
    )


def _best_rotation(
    posterior: Posterior, penalties: np.ndarray, squares: np.ndarray, context_noise: np.ndarray
) -> np.ndarray:
    """An invertible R for which the means U R and V inv(R)' are better than U and V.

    `squares` holds each donor's packed U'U. With r[k] a column of R and s[k] a row of its
    inverse, the ELBO is minus half the sum over k of r[k]' A[k] r[k] + s[k]' B[k] s[k].
    """
    count = len(posterior.context_precisions)
    loading_penalties = posterior.noise_precisions[:, None] * context_noise + 1
    of_contexts = unpack(penalties.T @ squares, count)
    of_loadings = unpack(loading_penalties.T @ packed_outer(posterior.loadings), count)
    rotation = np.eye(count)
    for _ in range(NEWTON_STEPS):
        inverse = np.linalg.inv(rotation)
        rotation = rotation @ _newton_step(
            rotation.T @ of_contexts @ rotation, inverse @ of_loadings @ inverse.T
        )
    return rotation


def _newton_step(of_contexts: np.ndarray, of_loadings: np.ndarray) -> np.ndarray:
    """A matrix near the identity, from a 2 x 2 Newton system for each pair of contexts."""
    identity = np.eye(len(of_contexts))
    slope = np.einsum("kjk->jk", of_contexts) - np.einsum("jjk->jk", of_loadings)
    spread = np.sqrt(np.einsum("kjj->jk", of_contexts) + np.einsum("jkk->jk", of_loadings))
    own = np.einsum("kkk->k", of_contexts + of_loadings) / 2
    coupling = (own[:, None] + own) / (spread * spread.T)
    coupling = np.minimum(coupling, 2 - coupling).clip(0) - DAMPING  # keeps the Hessian definite
    scaled = slope / spread * (1 - identity)
    step = (coupling * scaled.T - scaled) / (1 - coupling**2) / spread

    def cost(matrix: np.ndarray) -> float:
        inverse = np.linalg.inv(matrix)
        by_context = np.einsum("ik,kij,jk->", matrix, of_contexts, matrix)
        return by_context + np.einsum("ki,kij,kj->", inverse, of_loadings, inverse)

    present = cost(identity)
    for halving in range(HALVINGS):
        candidate = _cayley(step / 2**halving)
        if cost(candidate) < present:
            return candidate
    return identity


def _cayley(step: np.ndarray) -> np.ndarray:
    """Close to the matrix exponential, so that a long step still follows a true rotation."""
    identity = np.eye(len(step))
    return np.linalg.solve(identity - step / 2, identity + step / 2)


def _best_shift(
    data: TrainingData,
    penalties: np.ndarray,
    sums: np.ndarray,
    loadings: np.ndarray,
    shared: np.ndarray,
) -> np.ndarray:
    """Of U, with F against it. A permuted fit has no such freedom, as its genotypes differ."""
    if data.permuted:
        return np.zeros(sums.shape[1])
    system = np.diag(data.sizes[:, 0] @ penalties) + SHARED_EFFECT_PRECISION * loadings.T @ loadings
    slope = SHARED_EFFECT_PRECISION * shared @ loadings - (penalties * sums).sum(axis=0)
    return np.linalg.solve(system, slope)
