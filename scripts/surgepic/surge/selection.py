"""From the fits of several seeds to the contexts that are reported, and how stable they are."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from surgepic.matrices import basis
from surgepic.surge.climb import Checkpoint, Effort
from surgepic.surge.data import TrainingData
from surgepic.surge.fit import DEFAULT_EFFORT, Fit, best_fit, refit
from surgepic.surge.folds import Folds
from surgepic.surge.replication import replicating, replication_z
from surgepic.surge.rotation import simple_structure
from surgepic.symmetric import root

WEAK_AGREEMENT = 0.5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selection:
    fit: Fit  # the best seed's, with only the reported contexts
    sets: np.ndarray  # folds x N x K: the held-out contexts, or the fit's own without folds
    replication_z: np.ndarray  # K; NaN without folds
    seed_agreement: np.ndarray  # K; NaN with one seed
    fold_agreement: np.ndarray  # K; NaN without folds


def select_contexts(
    data: TrainingData,
    fits: Sequence[Fit],
    folds: Folds | None,
    rng: np.random.Generator,
    *,
    effort: Effort = DEFAULT_EFFORT,
    checkpoints: Sequence[Checkpoint] | None = None,
    keep_all: bool = False,
    rotate: bool = True,
) -> Selection:
    """Take the best ELBO. With folds, refit without each and keep the contexts that replicate.

    A permuted run must `keep_all`, as it is the null of every real context.
    """
    best = best_fit(fits)
    fit = fits[best]
    sets = own = fit.contexts[None]
    if folds:
        own = held_out_contexts(data, fit, folds, rng, effort=effort, checkpoints=checkpoints)
        sets = np.array([align(one, fit.contexts) for one in own])
    if keep_all:
        return Selection(fit, sets, *[np.full(len(fit.pve), np.nan)] * 3)
    if folds:
        z = _candidates_z(data, fit, own, sets, folds)
        kept = np.flatnonzero(replicating(z))[: fit.most or None]
        fit, sets, z = fit.with_contexts(kept), sets[..., kept], z[kept]
    if rotate and len(fit.pve) > 1:
        fit, mixing = simple_structure(data, fit)
        sets = sets @ mixing
        if folds:
            z = replication_z(data, fit, sets, folds.of_pairs)
    by_fold = fold_agreement(fit.contexts, sets)
    if not folds:
        z = by_fold = np.full(len(fit.pve), np.nan)
    others = [other.contexts for seed, other in enumerate(fits) if seed != best]
    selection = Selection(fit, sets, z, seed_agreement(fit.contexts, others), by_fold)
    _tell_the_user(selection, crowded=len(fits[best].pve) >= fit.most)
    return selection


def held_out_contexts(
    data: TrainingData,
    fit: Fit,
    folds: Folds,
    rng: np.random.Generator,
    *,
    effort: Effort = DEFAULT_EFFORT,
    checkpoints: Sequence[Checkpoint] | None = None,
) -> np.ndarray:
    """Refit without each fold: folds x N x K, uncorrelated, and in no order.

    The fold's genes can then be tested against it. No refit starts from `fit`, so its contexts owe
    nothing to the pairs left out.
    """
    sets = np.empty((len(folds.left_out), *fit.contexts.shape))
    for place, stream in enumerate(rng.spawn(len(sets)) if fit.names else []):
        without = data.with_pairs(~folds.left_out[place])
        if folds.programmes:
            without = replace(without, programmes=folds.programmes[place])
        checkpoint = checkpoints[place] if checkpoints else None
        sets[place] = refit(without, fit, stream, effort=effort, checkpoint=checkpoint).contexts
    return sets


def _candidates_z(
    data: TrainingData, fit: Fit, own: np.ndarray, aligned: np.ndarray, folds: Folds
) -> np.ndarray:
    """The lesser replication z, of the aligned contexts and of each refit's own nearest one.

    Aligning uses the pairs left out, which could pick the luckiest direction in a space that all
    folds share, such as that of the cell types. A refit's own context can mix a true one in.
    """
    z = replication_z(data, fit, aligned, folds.of_pairs)
    if len(z) > 1:
        orders = [linear_sum_assignment(-np.abs(fit.contexts.T @ one))[1] for one in own]
        matched = np.array([one[:, order] for one, order in zip(own, orders, strict=True)])
        z = np.minimum(z, replication_z(data, fit, matched, folds.of_pairs))
    for place, values in enumerate(zip(fit.pve, z, strict=True), start=1):
        log.info("Candidate %d: PVE %.3g, replication z %.1f", place, *values)
    return z


def align(uncorrelated: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Mix uncorrelated unit-variance contexts to lie nearest `target` (orthogonal Procrustes).

    The result has the target's correlation matrix, so a context that the refit lacks does not
    become a copy of another, as it would by regression.
    """
    correlation_root = root(target.T @ target / len(target))
    left, _, right = np.linalg.svd(uncorrelated.T @ target @ correlation_root)
    return uncorrelated @ (left @ right @ correlation_root)


def fold_agreement(contexts: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Each context's least correlation with its held-out versions."""
    return np.einsum("snk,nk->sk", sets, contexts).min(axis=0) / len(contexts)


def seed_agreement(contexts: np.ndarray, others: Sequence[np.ndarray]) -> np.ndarray:
    """Each context's correlation with the nearest mix of another seed's, where that is least."""
    if not others:
        return np.full(contexts.shape[1], np.nan)
    matches = [np.linalg.norm(basis(other).T @ contexts, axis=0) for other in others]
    return np.min(matches, axis=0) / np.sqrt(len(contexts))


def _tell_the_user(selection: Selection, *, crowded: bool) -> None:
    fit = selection.fit
    if not len(fit.loadings):
        log.warning("No gene has a standard eQTL at `training_fdr`, so SURGE finds no context.")
    elif not fit.names:
        log.warning("SURGE found no context in %d training pairs.", len(fit.loadings))
    elif crowded:
        log.warning("Every starting context survived, so there may be more. Raise `max_contexts`.")
    for name, agreement in zip(fit.names, selection.fold_agreement, strict=True):
        if agreement < WEAK_AGREEMENT:
            log.warning(
                "%s is largely lost when one fold of genes is left out (r = %.2f), so those "
                "genes are tested against a poor version of it.",
                name,
                agreement,
            )
