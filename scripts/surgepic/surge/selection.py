"""From the fits of several seeds to the contexts that are reported, and how stable they are."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surgepic.surge.climb import Checkpoint, Effort
from surgepic.surge.data import TrainingData
from surgepic.surge.fit import DEFAULT_EFFORT, Fit, best_fit, refit
from surgepic.surge.folds import Folds
from surgepic.surge.replication import replicating, replication_z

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
) -> Selection:
    """Take the best ELBO. With folds, refit without each and keep the contexts that replicate.

    A permuted run must `keep_all`, as it is the null of every real context.
    """
    best = best_fit(fits)
    fit = fits[best]
    sets = fit.contexts[None]
    z = by_fold = np.full(len(fit.pve), np.nan)
    if folds:
        sets = held_out_contexts(
            data, fit, folds.left_out, rng, effort=effort, checkpoints=checkpoints
        )
    if keep_all:
        return Selection(fit, sets, z, z, z)
    if folds:
        z = replication_z(data, fit, sets, folds.of_pairs)
        for place, values in enumerate(zip(fit.pve, z, strict=True), start=1):
            log.info("Candidate %d: PVE %.3g, replication z %.1f", place, *values)
        kept = replicating(z)
        fit, sets, z = fit.with_contexts(kept), sets[..., kept], z[kept]
        by_fold = fold_agreement(fit.contexts, sets)
    others = [other.contexts for seed, other in enumerate(fits) if seed != best]
    selection = Selection(fit, sets, z, seed_agreement(fit.contexts, others), by_fold)
    _tell_the_user(selection, candidates=len(fits[best].pve))
    return selection


def held_out_contexts(
    data: TrainingData,
    fit: Fit,
    left_out: np.ndarray,
    rng: np.random.Generator,
    *,
    effort: Effort = DEFAULT_EFFORT,
    checkpoints: Sequence[Checkpoint] | None = None,
) -> np.ndarray:
    """For each row of the mask `left_out` (sets x T), refit without it: sets x N x K.

    Those genes can then be tested against it. Each refit starts from random numbers, so the space
    that its contexts span owes nothing to the pairs left out. Its ARD precisions are held, so no
    context can die in it.
    """
    sets = np.empty((len(left_out), *fit.contexts.shape))
    for place, stream in enumerate(rng.spawn(len(left_out))):
        without = refit(
            data.with_pairs(~left_out[place]),
            fit,
            stream,
            effort=effort,
            checkpoint=checkpoints[place] if checkpoints else None,
        )
        sets[place] = align(without.contexts, fit.contexts)
    return sets


def align(uncorrelated: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Mix uncorrelated unit-variance contexts to lie nearest `target` (orthogonal Procrustes).

    The result has the target's correlation matrix, so a context that the refit lacks does not
    become a copy of another, as it would by regression.
    """
    samples = len(target)
    values, vectors = np.linalg.eigh(target.T @ target / samples)
    root = vectors * np.sqrt(values.clip(0)) @ vectors.T
    left, _, right = np.linalg.svd(uncorrelated.T @ target @ root)
    return uncorrelated @ (left @ right @ root)


def fold_agreement(contexts: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Each context's least correlation with its held-out versions."""
    return np.einsum("snk,nk->sk", sets, contexts).min(axis=0) / len(contexts)


def seed_agreement(contexts: np.ndarray, others: Sequence[np.ndarray]) -> np.ndarray:
    """Each context's absolute correlation with its best match, in the seed where that is least."""
    if not others:
        return np.full(contexts.shape[1], np.nan)
    matches = [np.abs(contexts.T @ other).max(axis=1, initial=0) for other in others]
    return np.min(matches, axis=0) / len(contexts)


def _tell_the_user(selection: Selection, *, candidates: int) -> None:
    fit = selection.fit
    if not len(fit.loadings):
        log.warning("No gene has a standard eQTL at `training_fdr`, so SURGE finds no context.")
    elif not fit.names:
        log.warning("SURGE found no context in %d training pairs.", len(fit.loadings))
    elif candidates == fit.counts[0]:
        log.warning(
            "All %d starting contexts survived, so there may be more. Raise `max_contexts`.",
            candidates,
        )
    for name, agreement in zip(fit.names, selection.fold_agreement, strict=True):
        if agreement < WEAK_AGREEMENT:
            log.warning(
                "%s is largely lost when one fold of genes is left out (r = %.2f), so those "
                "genes are tested against a poor version of it.",
                name,
                agreement,
            )
