"""One sweep of the coordinate ascent with weights. After the contexts, it needs only sums.

For a donor and a pair, let S and Y be the sums of w and w y, c that of w U, and g the interacting
genotype. The intercept's best mean is h R, where h = 1 / (S + kappa) and R = Y - S G F - g c'V.
Putting that back takes h u u' off each regression's matrix, for u the column's donor sum.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy import linalg

from surgepic.surge.climb import WARM_UP_SWEEPS, Climb, Effort, relaxation_after
from surgepic.surge.data import TrainingData, row_blocks
from surgepic.surge.priors import (
    SHARED_EFFECT_PRECISION,
    best_squared_scale,
    normal_elbo,
    precision_elbo,
    precision_mean,
    update_donor_precisions,
)
from surgepic.surge.weighted.context_step import Sums, update_contexts
from surgepic.surge.weighted.posterior import WeightedPosterior
from surgepic.surge.workers import Workers
from surgepic.symmetric import invert_each, pack, packed_diagonal, packed_outer, solve_each, unpack

# A context is dead once all its terms together are no more than one value's noise.
DEAD_SIGNAL = 1.0

Weighted = TypeVar("Weighted", bound=WeightedPosterior)


def sweep(
    data: TrainingData,
    climb: Climb,
    effort: Effort,
    workers: Workers,
    *,
    hold_precisions: bool = False,
) -> Climb:
    """Update every factor once and record the ELBO; then prepare the next sweep, if any."""
    done, old = len(climb.elbo), climb.posterior
    relaxation = relaxation_after(done) if effort.accelerate else 1
    # The first sweep only fits the pairs to the random start.
    step = relaxation if done else 0
    contexts, sums, by_donor, determinants = update_contexts(data, old, step, workers)
    squares, precisions = packed_diagonal(sums.second, contexts.shape[1]), old.context_precisions
    if not hold_precisions and done > WARM_UP_SWEEPS:
        precisions = precision_mean(data.samples, squares)
    posterior = replace(old, contexts=contexts, context_precisions=precisions)
    posterior, residuals, elbo = update_pairs(data, posterior, sums, by_donor, relaxation)
    elbo += (determinants + contexts.size - precisions @ squares) / 2
    elbo += precision_elbo(data.samples, precisions).sum()

    signal = (posterior.loadings**2 * sums.mean_squares).sum(axis=0)
    climb = climb.after(posterior, signal, elbo)
    if climb.rests(effort):
        return climb
    second = unpack(sums.second, len(signal))
    if effort.accelerate and data.donor_effects:
        posterior = _shift_donors(data, posterior, residuals, by_donor)
        second += posterior.contexts.T @ posterior.contexts - contexts.T @ contexts
    if not (alive := hold_precisions | (signal > DEAD_SIGNAL)).all():
        posterior = mixed(posterior, np.eye(len(signal))[:, alive], precisions[alive])
    if effort.accelerate and alive.any():
        posterior = _rotate(data, posterior, second[np.ix_(alive, alive)], hold_precisions)
    return replace(climb, posterior=posterior, signal=signal[alive])


def update_pairs(
    data: TrainingData, old: Weighted, sums: Sums, by_donor: np.ndarray, relaxation: float
) -> tuple[Weighted, np.ndarray, float]:
    """F and V together, then kappa and alpha. Also gives R, and the pairs' part of the ELBO."""
    count, genotypes, totals = old.loadings.shape[1], data.genotypes, data.expression_sums
    squares = np.empty((data.pairs, count + 1, count + 1))  # of the columns G and g U
    squares[:, 0, 0] = (genotypes**2 * data.weight_sums).sum(axis=0)
    squares[:, 0, 1:] = squares[:, 1:, 0] = sums.with_shared
    squares[:, 1:, 1:] = unpack(sums.squares, count)
    linear = np.column_stack([(genotypes * totals).sum(axis=0), sums.with_response])
    system = squares + np.diag([SHARED_EFFECT_PRECISION, *[1] * count])
    shared_variances, covariances = 1 / system[:, 0, 0], invert_each(system[:, 1:, 1:])

    effects = np.column_stack([old.shared_effects, old.loadings])
    residuals, kappa, of_donors = totals.copy(), old.donor_precisions.copy(), np.zeros(data.pairs)
    if not data.donor_effects:
        effects += relaxation * (solve_each(system, linear) - effects)
    # A few pairs at a time, as all their u are far more than a cache holds.
    for part in row_blocks(0, data.pairs, by_donor[:, :1].size) if data.donor_effects else ():
        sizes, own, main, interacting = (
            values[:, part].T.copy()
            for values in (data.weight_sums, totals, genotypes, data.interacting)
        )
        columns = np.empty((len(own), count + 1, len(by_donor)))  # u
        columns[:, 0], columns[:, 1:] = main * sizes, by_donor[:, part].copy().transpose(1, 2, 0)
        columns[:, 1:] *= interacting[:, None]
        shrunk = columns * (1 / (sizes + kappa[part, None]))[:, None]
        best = solve_each(system[part] - shrunk @ columns.mT, linear[part] - np.matvec(shrunk, own))
        effects[part] += relaxation * (best - effects[part])
        own -= np.vecmat(effects[part], columns)
        residuals[:, part] = own.T
        kappa[part], of_donors[part] = update_donor_precisions(
            own.T, sizes.T, np.ones(len(own)), kappa[part], True
        )

    shared, loadings = effects[:, 0], effects[:, 1:]
    misfit = data.expression_squares + np.vecdot(effects, np.matvec(squares, effects) - 2 * linear)
    # The variances of F and V add (their number) less their priors' part, as they are optimal.
    elbo = np.linalg.slogdet(covariances)[1] - misfit - np.vecdot(loadings, loadings)
    elbo -= squares[:, 0, 0] * shared_variances
    elbo = elbo / 2 + normal_elbo(shared, shared_variances, SHARED_EFFECT_PRECISION)
    new = replace(old, shared_effects=shared, loadings=loadings, loading_covariances=covariances)
    if not data.donor_effects:
        return new, totals, elbo.sum()
    new = replace(new, donor_precisions=kappa, intercepts=residuals / (data.weight_sums + kappa))
    return new, residuals, (elbo + of_donors).sum()


def _shift_donors(
    data: TrainingData, old: WeightedPosterior, residuals: np.ndarray, by_donor: np.ndarray
) -> WeightedPosterior:
    """Add the best m to all of a donor's U, with the intercepts following.

    Taken in turns they would trade slowly. With C the covariance of V and k = 1 - h S, m solves

        (n / gamma^2 + sum_t g^2 S (k V V' + C)) m = sum_t (g k R V - g^2 C c) - sum U / gamma^2
    """
    count, loadings, covariances = old.loadings.shape[1], old.loadings, old.loading_covariances
    kept = old.donor_precisions / (data.weight_sums + old.donor_precisions)
    information = data.interacting_squared * data.weight_sums
    packed = (information * kept) @ packed_outer(loadings) + information @ pack(covariances)
    system = unpack(packed, count) + data.sizes[..., None] * np.diag(old.context_precisions)
    scaled = (by_donor * data.interacting_squared[..., None]).reshape(len(by_donor), -1)
    target = (data.interacting * kept * residuals) @ loadings
    target -= scaled @ covariances.reshape(-1, count)
    target -= np.add.reduceat(old.contexts, data.starts[:-1]) * old.context_precisions
    shifts = solve_each(system, target)
    intercepts = old.intercepts - (1 - kept) * data.interacting * (shifts @ loadings.T)
    return replace(old, contexts=old.contexts + shifts[data.donors], intercepts=intercepts)


def _rotate(
    data: TrainingData, old: WeightedPosterior, of_contexts: np.ndarray, hold_precisions: bool
) -> WeightedPosterior:
    """Move to U R and V inv(R)', which changes only the priors' terms and the entropies.

    Those are best where the sums of E[U U'] and E[V V'] are both diagonal, with the larger
    contexts under the wider priors. Each context's scale is then a problem of its own.
    """
    of_loadings = old.loadings.T @ old.loadings + old.loading_covariances.sum(axis=0)
    sizes, rotation = linalg.eigh(of_contexts, np.linalg.inv(of_loadings))
    order = np.argsort(np.argsort(-old.context_precisions, kind="stable"))
    sizes, rotation = sizes[order], rotation[:, order]
    held = old.context_precisions if hold_precisions else None
    square = best_squared_scale(data, sizes, np.ones_like(sizes), held)
    precisions = precision_mean(data.samples, square * sizes) if held is None else held
    return mixed(old, rotation * np.sqrt(square), precisions)


def mixed(old: Weighted, mixing: np.ndarray, precisions: np.ndarray) -> Weighted:
    """The posterior of the contexts U `mixing`."""
    inverse = np.linalg.pinv(mixing)
    return replace(
        old,
        contexts=old.contexts @ mixing,
        context_precisions=precisions,
        loadings=old.loadings @ inverse.T,
        loading_covariances=inverse @ old.loading_covariances @ inverse.T,
    )
