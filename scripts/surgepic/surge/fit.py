"""Fitting SURGE to training data, and what is reported of a fit."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from surgepic.surge.climb import Checkpoint, Climb, Effort, ascend
from surgepic.surge.data import TrainingData
from surgepic.surge.informed.ascent import sweep as informed_sweep
from surgepic.surge.informed.start import informed_start, resized

DEFAULT_EFFORT = Effort()
# Noise added to the contexts of a fit with held precisions, in SDs of their prior.
RANK_JITTER = 1e-9

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fit:
    """The K contexts of one fit, in order of variance explained."""

    contexts: np.ndarray  # N x K; mean 0, variance 1 and positive skew
    loadings: np.ndarray  # T x K: change in the effect per allele, per SD of the context
    shared_effects: np.ndarray  # T: effect per allele where all contexts are 0
    residual_variances: np.ndarray  # T: sigma^2
    donor_variances: np.ndarray  # T: psi^2, or 0 without donor effects
    precisions: np.ndarray  # K: the ARD's 1 / gamma^2
    pve: np.ndarray  # K
    elbo: np.ndarray  # after each sweep
    counts: np.ndarray  # contexts alive in each sweep
    own_dimensions: int  # in how many directions the contexts depart from what expression shows
    most: int = 0  # `max_contexts`, unless the data allow fewer

    @property
    def names(self) -> list[str]:
        return [f"context_{number}" for number in range(1, len(self.pve) + 1)]

    @property
    def psmve(self) -> np.ndarray:
        """Each context's share of the variance that the contexts explain."""
        return _shares(self.pve, self.pve.sum())

    def with_contexts(self, kept: np.ndarray) -> "Fit":
        by_context = ("contexts", "loadings", "precisions", "pve")
        return replace(self, **{name: getattr(self, name)[..., kept] for name in by_context})


def fit_contexts(
    data: TrainingData,
    rng: np.random.Generator,
    *,
    max_contexts: int = 20,
    min_pve: float = 1e-5,
    effort: Effort = DEFAULT_EFFORT,
    checkpoint: Checkpoint | None = None,
) -> Fit:
    """Fit from one random start, and keep the contexts whose PVE is above `min_pve`.

    Programmes can add as many again, so that noise which fills every place hides no faint state.
    """
    count = min(max_contexts, data.pairs, data.samples)
    climb = _climb(data, np.ones(count), rng, effort, checkpoint, hold_precisions=False)
    if _is_informed(data):
        data, climb = _inform(data, climb, count, effort, checkpoint)
    fit = _report(data, climb, climb.posterior.contexts, min_pve)
    return replace(fit, most=count)


def refit(
    data: TrainingData,
    real: Fit,
    rng: np.random.Generator,
    *,
    effort: Effort = DEFAULT_EFFORT,
    checkpoint: Checkpoint | None = None,
) -> Fit:
    """Fit as many contexts as `real` has, at its ARD precisions, and make them uncorrelated.

    Left free, the ARD would remove every context from permuted data. Held-out refits use this
    too. The loadings are those of the contexts before they are made uncorrelated. Only contexts
    that expression does not show need the uninformed climb.
    """
    count, informed = len(real.pve), _is_informed(data) and len(real.pve) > 0
    held = real.precisions[: real.own_dimensions] if informed else real.precisions
    climb = _climb(data, held, rng, effort, checkpoint, hold_precisions=True)
    if informed:
        data, climb = _inform(data, climb, count, effort, checkpoint)
        climb = resized(data, climb, real.precisions)
    # Contexts can shrink to nothing even so. They then become noise, and stay of full rank.
    jitter = RANK_JITTER * rng.standard_normal(climb.posterior.contexts.shape)
    contexts = climb.posterior.contexts + jitter / np.sqrt(real.precisions)
    fit = _report(data, climb, contexts, -np.inf, orthogonal=True)
    return replace(fit, own_dimensions=real.own_dimensions)


def skew_signs(contexts: np.ndarray) -> np.ndarray:
    """The signs that give centred contexts a positive skew."""
    return np.where(np.einsum("nk,nk,nk->k", contexts, contexts, contexts) < 0, -1, 1)


def best_fit(fits: Sequence[Fit]) -> int:
    """The place of the fit with the highest ELBO."""
    return int(np.argmax([fit.elbo[-1] if len(fit.elbo) else 0 for fit in fits]))


def _climb(
    data: TrainingData,
    precisions: np.ndarray,
    rng: np.random.Generator,
    effort: Effort,
    checkpoint: Checkpoint | None,
    *,
    hold_precisions: bool,
) -> Climb:
    # Imported here, as only the Gaussian sweep needs numba.
    if data.weights is None:
        from surgepic.surge.gaussian import ascent, posterior
    else:
        from surgepic.surge.weighted import ascent, posterior  # type: ignore[no-redef]

    start = posterior.random_start(data, precisions, rng)
    if not (data.pairs and (len(precisions) or _is_informed(data))):
        return Climb.at(start)
    climb = ascend(
        ascent.sweep, data, start, effort, hold_precisions=hold_precisions, checkpoint=checkpoint
    )
    return _logged(climb)


def _is_informed(data: TrainingData) -> bool:
    return bool(data.pairs and data.programmes.shape[1])


def _inform(
    data: TrainingData, plain: Climb, most: int, effort: Effort, checkpoint: Checkpoint | None
) -> tuple[TrainingData, Climb]:
    """Go on from the uninformed fit, so that no context of it is lost, with `most` more."""
    data, start = informed_start(data, plain.posterior, most)
    following = checkpoint.following() if checkpoint else None
    return data, _logged(ascend(informed_sweep, data, start, effort, checkpoint=following))


def _logged(climb: Climb) -> Climb:
    log.info(
        "%d sweeps to an ELBO of %.2f, with %d contexts alive",
        len(climb.elbo),
        climb.elbo[-1],
        climb.counts[-1],
    )
    if not climb.converged:
        log.warning(
            "A SURGE fit had not converged after %d sweeps. Raise `max_sweeps`.", len(climb.elbo)
        )
    return climb


def _report(
    data: TrainingData,
    climb: Climb,
    contexts: np.ndarray,
    min_pve: float,
    *,
    orthogonal: bool = False,
) -> Fit:
    posterior, signal = climb.posterior, climb.signal
    residual_variances = 1 / posterior.noise_precisions
    # With weights, the signal is in units of each value's own noise.
    noise = residual_variances.sum() if data.weights is None else data.pairs
    pve = _shares(signal, signal.sum() + data.samples * noise)
    order = np.argsort(-pve, kind="stable")
    kept = order[pve[order] > min_pve]

    contexts = contexts[:, kept]
    means, spreads = contexts.mean(axis=0), contexts.std(axis=0)
    contexts = (contexts - means) / spreads
    if orthogonal:
        basis, triangle = np.linalg.qr(contexts)
        contexts = basis * np.sign(triangle.diagonal()) * np.sqrt(data.samples)
    signs = skew_signs(contexts)
    loadings = posterior.loadings[:, kept] * _per_allele(data, data.interacting)[:, None]
    shared_effects = posterior.shared_effects * _per_allele(data, data.genotypes)
    return Fit(
        contexts=contexts * signs,
        loadings=loadings * spreads * signs,
        shared_effects=shared_effects + (0 if data.permuted else loadings @ means),
        residual_variances=residual_variances,
        donor_variances=data.donor_effects / posterior.donor_precisions,
        precisions=posterior.context_precisions[kept],
        pve=pve[kept],
        elbo=climb.elbo,
        counts=climb.counts,
        own_dimensions=getattr(posterior, "own_root", contexts).shape[1],
    )


def _per_allele(data: TrainingData, genotypes: np.ndarray) -> np.ndarray:
    """How much scaled genotype one copy of the counted allele adds."""
    return np.ptp(genotypes, axis=0) / np.where(data.dosage_ranges > 0, data.dosage_ranges, 1)


def _shares(parts: np.ndarray, total: float) -> np.ndarray:
    return parts / total if total else parts
