"""Fine-mapping by the sum of single effects (Wang, Sarkar, Carbonetto and Stephens 2020).

Variants are rows x of length 1, so the data are the products x'y, y'y and the rows themselves.
Each effect in turn is refitted to what the others leave. If that gives the variants the z-scores z,
and the effect's prior variance is r / (1 - r) times the noise, a variant's log Bayes factor is

    (r z² + log(1 - r)) / 2.

Their mean over variants is largest where 1 / (1 - r) is the posterior mean of z².

A fit can settle on one variant that tags two causal ones. So one with several signals is restarted
from the fit that does without each signal's set, for as long as that raises the ELBO.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

EFFECTS, MOST_SWEEPS, SETTLED = 10, 100, 1e-3
COVERAGE, LEAST_PURITY = 0.95, 0.5
PURITY_BLOCK = 64
PRIOR_STEPS, PRIOR_SETTLED = 50, 1e-5
TIED_DIGITS = 9
MOST_RESTARTS, LEAST_GAIN = 5, 0.01
# An effect of a lower log Bayes factor is none. It would only add 1 / variants to every PIP.
LEAST_EVIDENCE = 0.01
LEAST_NOISE = 1e-10


class Variants(Protocol):
    """Variants x people: an array, or what gives its rows and its products with vectors."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def __getitem__(self, rows: np.ndarray, /) -> Any: ...
    def __matmul__(self, by_person: np.ndarray, /) -> Any: ...
    def __rmatmul__(self, by_variant: np.ndarray, /) -> Any: ...


@dataclass(frozen=True)
class Signal:
    """An effect whose credible set is pure."""

    members: np.ndarray  # the likeliest first
    log_bf: np.ndarray  # of every variant
    purity: float  # the least absolute correlation within the set


@dataclass(frozen=True)
class FineMap:
    pip: np.ndarray
    signals: list[Signal]  # the strongest first
    converged: bool


def fine_map(
    variants: Variants,
    products: np.ndarray,
    *,
    squares: float | None = None,
    n: float = 0,
    panel: float = np.inf,
) -> FineMap:
    """Fit `variants` (x people, each of length 1), given their `products` with the response.

    Args:
        squares: the response's sum of squares over `n` observations, from which the noise is
            estimated. Without it, `products` are z-scores.
        panel: the size of the LD panel, if the z-scores are other people's. A correlation is then
            in error by 1 / sqrt(panel), and the other effects carry that into what they leave.
    """
    data = _Data(variants, products, squares, n, panel)
    best = data.ascend()
    signals = _signals(variants, best.log_bf)
    # With a panel's errors, the noise differs between fits, and their ELBOs do not compare.
    for _ in range(MOST_RESTARTS if len(signals) > 1 and panel == np.inf else 0):
        fits = [data.ascend(data.ascend(without=signal.members)) for signal in signals]
        if not fits or (top := max(fits, key=lambda fit: fit.elbo)).elbo < best.elbo + LEAST_GAIN:
            break
        best, signals = top, _signals(variants, top.log_bf)
    missed = np.prod([1 - _normalised(row)[0] for row in best.log_bf], axis=0)
    return FineMap(np.ones(len(products)) - missed, signals, best.converged)


@dataclass(frozen=True)
class _Fit:
    fitted: np.ndarray  # effects x people
    taken: np.ndarray  # effects x variants: the products of `fitted` with the variants
    noise: float
    log_bf: np.ndarray  # of the effects that are not 0
    elbo: float
    converged: bool


@dataclass(frozen=True)
class _Data:
    variants: Variants
    products: np.ndarray
    squares: float | None
    n: float
    panel: float

    def ascend(self, start: _Fit | None = None, *, without: np.ndarray | None = None) -> _Fit:
        variants, products, squares, n = self.variants, self.products, self.squares, self.n
        means, log_bf = np.zeros((2, EFFECTS, len(products)))
        second_moments, divergences = np.zeros((2, EFFECTS))
        fitted = start.fitted.copy() if start else np.zeros((EFFECTS, variants.shape[1]))
        taken = start.taken.copy() if start else np.zeros_like(means)
        noise = start.noise if start else 1.0 if squares is None else squares / (n - 1)
        active, elbo, converged = np.abs(fitted).sum(axis=1) > 0, -np.inf, False
        for _ in range(MOST_SWEEPS):
            nothing_left, unexplained = False, products - taken.sum(axis=0)
            for effect in range(EFFECTS):
                if nothing_left and not active[effect]:
                    continue  # it would see what the last one saw
                others = fitted.sum(axis=0) - fitted[effect]
                left, own_noise = unexplained + taken[effect], noise + others @ others / self.panel
                if without is not None:
                    left[without] = 0
                halves = left * left / (2 * own_noise)
                ratio, posterior, evidence = _single_effect(halves)
                active[effect], nothing_left = ratio > 0, ratio == 0
                log_bf[effect] = ratio * halves + np.log1p(-ratio) / 2
                means[effect] = posterior * left * ratio
                fitted[effect] = means[effect] @ variants if ratio else 0
                unexplained += taken[effect]
                taken[effect] = variants @ fitted[effect] if ratio else 0
                unexplained -= taken[effect]
                explained = means[effect] @ left
                second_moments[effect] = second = ratio * (own_noise + explained)
                divergences[effect] = (explained - second / 2) / own_noise - evidence
            total = fitted.sum(axis=0)
            residual = (squares or 0) - 2 * means.sum(axis=0) @ products + total @ total
            residual += second_moments.sum() - np.vdot(fitted, fitted)
            last, elbo = elbo, -(n * np.log(noise) + residual / noise) / 2 - divergences.sum()
            if converged := bool(abs(elbo - last) < SETTLED):
                break
            if squares is not None:
                noise = max(residual, LEAST_NOISE * squares) / n
        return _Fit(fitted, taken, noise, log_bf[active], elbo, converged)


def _normalised(logs: np.ndarray) -> tuple[np.ndarray, float]:
    """Shares in proportion to exp(logs), and the logarithm of their mean before that."""
    top = logs.max()
    values = np.exp(logs - top)
    total = values.sum()
    return values / total, top + np.log(total / len(logs))


def _single_effect(halves: np.ndarray) -> tuple[float, np.ndarray, float]:
    """From z² / 2: the best r, the variants' posterior, and the effect's log Bayes factor."""
    ratio = 1 - 1 / max(2 * halves.max(), 1)
    for _ in range(PRIOR_STEPS):
        if ratio <= 0:
            break
        posterior, log_mean = _normalised(ratio * halves)
        mean = posterior @ halves
        # Newton's step towards r = g(r), where g(r) = 1 - 1 / (2 mean) has this slope.
        slope = ((posterior * halves) @ halves / mean**2 - 1) / 2
        step = (1 - 1 / (2 * mean) - ratio) / max(1 - slope, 0.2)
        if abs(step) < PRIOR_SETTLED * (1 - ratio):
            break
        ratio = min(ratio + step, (1 + ratio) / 2)
    if ratio <= 0 or (evidence := log_mean + np.log1p(-ratio) / 2) <= LEAST_EVIDENCE:
        return 0.0, np.full(len(halves), 1 / len(halves)), 0.0
    return ratio, posterior, evidence


def _signals(variants: Variants, log_bf: np.ndarray) -> list[Signal]:
    signals: dict[frozenset[int], Signal] = {}
    for row in sorted(log_bf, key=lambda row: -_normalised(row)[1]):
        posterior = _normalised(row)[0]
        # Rounded, so that variants in perfect LD keep their order.
        order = np.argsort(-posterior.round(TIED_DIGITS), kind="stable")
        members = order[: np.searchsorted(posterior[order].cumsum(), COVERAGE) + 1]
        if (purity := _purity(variants, members)) >= LEAST_PURITY:
            signals.setdefault(frozenset(members), Signal(members, row, purity))
    return list(signals.values())


def _purity(variants: Variants, members: np.ndarray) -> float:
    """Most sets are impure, which a few of their members show."""
    some = variants[members[:: 1 + len(members) // 8]]
    least = np.abs(some @ some.T).min()
    if least >= LEAST_PURITY:
        rows = variants[members]
        for start in range(0, len(rows), PURITY_BLOCK):
            least = min(least, np.abs(rows[start : start + PURITY_BLOCK] @ rows[start:].T).min())
    return float(min(least, 1))
