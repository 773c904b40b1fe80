"""Each gene's counts without genotype, which turns them into a weighted linear problem.

For sample n of donor i, with size factor s, covariates x and a donor intercept a ~ N(0, psi):

    level = s exp(x W),    mu = ambient + own,    own = (level - ambient) exp(a),
    Var(y) = V = mu + phi mu²

`ambient` is the study's share of the gene's pooled count, up to MOST_AMBIENT of the level. It came
from other people's cells, so neither the donor nor a genotype acts on it. A further effect b turns
own into own exp(b), and mu into about mu + own b. So the *response* a + (y - mu) / own is b plus
noise of variance V / own², whose inverse is the *weight*. Because a holds a variant's main effect,
the approximation concerns only what is small.

W and a solve their quasi-score equations, by Fisher steps with a profiled out. With g the scores,
G a donor's sum of own² / V, c its sum of x mu own / V, and h = 1 / (G + 1 / psi):

    (X' diag(mu² / V) X + ridge - sum h c c') dW = g_W - sum h c g_a,    da = h (g_a - c' dW)

phi and psi take scoring steps on squared residuals, whose means allow for what the fit used up.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from surgepic.count_model.columns import Columns, weighted_products
from surgepic.count_model.exposure import Exposure
from surgepic.errors import InputError
from surgepic.symmetric import solve_each

MOST_STEPS = 12
# A fit ends when a step moves its weights by less than this share. The scans take the next step.
SETTLED = 0.03
MOST_AMBIENT = 0.95
# The SD of a gene's true ambient count over the model's: pools, droplets and genes all differ.
AMBIENT_ERROR = 0.35
RIDGE = 1.0  # a gene can be silent in a whole cell type, which would send W to infinity
LONGEST_RISE = 2.0  # of a log mean, in one step
LARGEST_EFFECT = 4.0  # that a fit is made around
# One stray count where none is expected must not outweigh the rest of the study.
LEAST_VARIANCE = 0.005
MISSING_WEIGHT = 1e-6  # not 0, so that a donor with no value still has sums
PHI, PSI = range(2)
LARGEST_VARIANCES = 50.0, 10.0
BLOCK_VALUES = 2**21

# Who has an intercept. `sample` stands for phi, and gives a response on the scale of log(y).
Intercepts = Literal["donor", "sample", "none"]


@dataclass(frozen=True)
class Working:
    """Genes x samples. Effects on `response` are log fold changes."""

    response: np.ndarray
    weights: np.ndarray
    level: np.ndarray  # over the pooled count: under 1 where the gene is low
    noise: np.ndarray  # by gene: the residuals' variance over the model's
    # By gene: what the weighted sum of squares lacks. Missing samples and those with hardly any
    # count look quiet, but the others' noise is never less than the model's.
    shortfall: np.ndarray

    def doubt(self, ambient: float) -> np.ndarray:
        """The share of an eQTL's effect that one SD of error in the ambient counts would hide.

        Ambient counts larger by the share e leave own counts smaller by the share e ambient / own.
        """
        share = np.minimum(ambient / self.level, MOST_AMBIENT)
        return AMBIENT_ERROR * share / (1 - share)


@dataclass
class _State:
    """The fits of some genes, a row each. The last three have a column for phi, and one for psi."""

    effects: np.ndarray  # W
    alpha: np.ndarray
    variances: np.ndarray
    last_steps: np.ndarray
    lengths: np.ndarray

    def move(self, which: int, step: np.ndarray) -> np.ndarray:
        """Steps shorten if they turn back, and lengthen if they do not. Returns the change."""
        before, last = self.variances[:, which].copy(), self.last_steps[:, which]
        repeated = step * last / (last**2 + 1e-12)
        length = np.clip(self.lengths[:, which] / np.maximum(1 - repeated, 0.5), 0.2, 2)
        self.lengths[:, which], self.last_steps[:, which] = length, step
        self.variances[:, which] = np.clip(before + length * step, 0, LARGEST_VARIANCES[which])
        return np.abs(self.variances[:, which] - before)


@dataclass(frozen=True)
class _Point:
    """Genes x samples, at a state."""

    level: np.ndarray
    own: np.ndarray
    mu: np.ndarray
    residuals: np.ndarray
    precision: np.ndarray  # 1 / V


class CountFitter:
    """Fits of blocks of genes.

    Args:
        donors: for each sample, the index of its donor.
        basis: the samples' `covariate_basis`.
        samples: the ones of `exposure` and of the counts that `donors` and `basis` describe.
    """

    def __init__(
        self,
        exposure: Exposure,
        donors: np.ndarray,
        basis: np.ndarray,
        intercepts: Intercepts,
        samples: np.ndarray | None = None,
    ) -> None:
        self.exposure, self._intercepts = exposure, intercepts
        # In order of donor, so that a donor's sums are over a slice.
        self._order = order = np.argsort(donors, kind="stable")
        self._taken = order if samples is None else samples[order]
        self._back = None if (np.diff(order) == 1).all() else order.argsort()
        self._sizes, self._donors = exposure.sizes[self._taken], donors[order]
        self._x = x = Columns(basis if self._back is None else basis[order], self._donors)
        between, groups = float(x.rank), len(donors)
        if intercepts == "donor":
            between, groups = (x.totals(x.basis.T) ** 2 / x.counts).sum(), len(x.counts)
        self._free = max(1 - between / groups, 0.2)
        widest = max(len(donors), len(x.counts) * x.of_samples.shape[1], x.rank**2)
        self.block = max(BLOCK_VALUES // widest, 8)  # genes to give at a time
        self._last: tuple[np.ndarray, Working] | None = None

    def blocks(self, genes: int) -> list[slice]:
        return [slice(start, start + self.block) for start in range(0, genes, self.block)]

    def fit(self, counts: np.ndarray) -> Working:
        """`counts` is genes x samples, with NaN where a value is missing."""
        # The labels of one known context share a fitter, and ask for the same genes in turn.
        last = self._last  # which another thread may replace
        if last is None or not np.array_equal(last[0], counts, equal_nan=True):
            last = np.array(counts), self._fit(np.asarray(counts, float) / self.exposure.unit)
        self._last = last
        return last[1]

    def around(self, counts: np.ndarray, effects: np.ndarray) -> Working:
        """The fit given genes x samples of log fold changes, which the response includes."""
        effects = effects.clip(-LARGEST_EFFECT, LARGEST_EFFECT)
        by_donor = effects if self._back is None else effects[:, self._order]
        working = self._fit(np.asarray(counts, float) / self.exposure.unit, by_donor)
        return replace(working, response=working.response + effects)

    def _fit(self, counts: np.ndarray, effects: np.ndarray | None = None) -> Working:
        if counts.shape[1] != len(self.exposure.sizes):
            raise InputError("Give the counts as genes x samples, with a size factor per sample.")
        if (counts < 0).any() or np.isinf(counts).any():
            raise InputError("Counts cannot be negative or infinite. Give raw counts.")
        pooled = np.maximum(self.exposure.soup(counts).take(self._taken, axis=1), 1e-9)
        y = counts.take(self._taken, axis=1)
        state = self._start(np.where(np.isnan(y), pooled, y))
        live, given = (
            np.arange(len(y)),
            np.ones((len(y), 1)) if effects is None else np.exp(effects),
        )
        for step in range(MOST_STEPS):
            rows = live if len(live) < len(y) else slice(None)
            part = _State(*(values[rows] for values in vars(state).values()))
            at = self._at(part, y[rows], pooled[rows], given[rows])
            moved = self._step(part, at, variances=step > 0)
            for name, values in vars(part).items():
                getattr(state, name)[rows] = values
            if not len(live := live[moved > SETTLED]):
                break
        return self._working(
            state, self._at(state, y, pooled, given), pooled, np.isnan(y).sum(axis=1)
        )

    def _start(self, y: np.ndarray) -> _State:
        """W from a regression of log rates, with the intercept that gives the observed total."""
        totals = y.sum(axis=1, keepdims=True) + 1e-3
        rates = y / self._sizes + 0.2 * totals / self._sizes.sum()
        effects = self._x.scores(np.log(rates))
        shortfall = np.log(totals[:, 0] / (np.exp(self._x.times(effects)) @ self._sizes))
        effects[:, 0] += shortfall / self._x.of_donors[0, 0]
        alpha, ones = np.zeros_like(self._by_donor(y)), np.ones((len(y), 2))
        variances = ones * 0.1 * [self._intercepts != "sample", self._intercepts != "none"]
        return _State(effects, alpha, variances, 0 * ones, ones)

    def _at(self, state: _State, y: np.ndarray, pooled: np.ndarray, given: np.ndarray) -> _Point:
        level = np.exp(self._x.times(state.effects)) * self._sizes
        of_donors = self._by_sample(np.exp(state.alpha))
        of_donors *= given
        if self.exposure.ambient:
            ambient = np.minimum(self.exposure.ambient * pooled, MOST_AMBIENT * level)
            own = (level - ambient) * of_donors
            mu = own + ambient
        else:
            mu = own = level * of_donors
        residuals = y - mu
        precision = 1 / (mu * (1 + state.variances[:, [PHI]] * mu) + LEAST_VARIANCE)
        missing = np.isnan(residuals)
        residuals[missing] = 0
        precision[missing] *= MISSING_WEIGHT
        return _Point(level, own, mu, residuals, precision)

    def _step(self, state: _State, at: _Point, *, variances: bool) -> np.ndarray:
        """Update psi, then W and a, then phi. Returns about how far each gene's weights move."""
        of_own = at.own * at.precision
        of_mean = at.mu * at.precision if self.exposure.ambient else of_own
        weights = at.own * of_own
        slope = at.mu * of_mean if self.exposure.ambient else weights  # d log V / d phi
        information, scores = self._by_donor(weights), self._by_donor(of_own * at.residuals)
        moved = np.full(len(weights), 0.0 if variances else np.inf)
        if variances and self._intercepts != "none":
            # A donor's weighted sum of the response has the variance G (1 + psi G).
            kept = 1 / (1 + state.variances[:, [PSI]] * information)
            sums, precision = (scores + information * state.alpha) * kept, information * kept
            excess = np.vecdot(sums, sums) / self._free - precision.sum(axis=1)
            change = state.move(PSI, excess / (np.vecdot(precision, precision) + 1e-9))
            moved += change * precision.mean(axis=1) / 4
        kept = 1 / (1 + state.variances[:, [PSI]] * information)
        shrinkage = state.variances[:, [PSI]] * kept  # h
        alone = shrinkage * scores - state.alpha * kept  # h g_a, the da with W held

        shared = at.own * of_mean if self.exposure.ambient else weights
        of_samples = of_mean * at.residuals - shared * self._by_sample(alone)
        change = self._solve(state.effects, of_samples, slope, shared, shrinkage)
        rise = self._x.times(change)
        length = LONGEST_RISE / np.maximum(rise.max(axis=1, keepdims=True), LONGEST_RISE)
        rise *= length
        shift = alone - shrinkage * self._by_donor(shared * rise)
        state.effects += change * length
        # A mean that must grow by the share d needs log(1 + d).
        state.alpha += np.where(shift > 0, np.log1p(np.abs(shift)), shift.clip(-2))

        growth, total = at.mu * rise + at.own * self._by_sample(shift), slope.sum(axis=1) + 1e-9
        moved += np.sqrt(np.vecdot(growth * at.precision, growth) / total)
        if variances and self._intercepts != "sample":
            # From the residuals that the step leaves, or phi would swing against psi. The
            # covariates' leverage is taken to follow the weights.
            squares = (at.residuals - growth) ** 2 * at.precision
            used = weights * self._by_sample(shrinkage) + slope * (len(change.T) / total[:, None])
            left = slope * np.maximum(1 - used, 0.1)
            excess = np.vecdot(slope, squares) - left.sum(axis=1)
            excess += LEAST_VARIANCE * np.vecdot(left, at.precision)
            curvature = np.vecdot(slope, left) + 1e-9
            moved += state.move(PHI, excess / curvature) * curvature / total
        return moved

    def _solve(
        self,
        effects: np.ndarray,
        scores: np.ndarray,
        weights: np.ndarray,
        shared: np.ndarray,
        shrinkage: np.ndarray,
    ) -> np.ndarray:
        """dW, from the samples' scores, mu² / V and mu own / V."""
        x = self._x
        # The ridge is for columns of variance 1, not of length 1.
        ridge = np.where(np.arange(x.rank), RIDGE, 1e-6) / len(self._sizes)
        if self._intercepts == "donor":
            totals, sums = x.totals(shared), x.sums(shared, x.of_samples)
            own = sums if shared is weights else x.sums(weights, x.of_samples)
            hessian = x.assembled(
                x.totals(weights) - shrinkage * totals**2,
                own - (shrinkage * totals)[..., None] * sums,
                weighted_products(weights, x.of_samples) - sums.mT * shrinkage[:, None] @ sums,
            )
        else:
            hessian = x.products(weights - shrinkage * shared**2)
        return solve_each(hessian + np.diag(ridge), x.scores(scores) - ridge * effects)

    def _working(self, state: _State, at: _Point, pooled: np.ndarray, gaps: np.ndarray) -> Working:
        response = self._by_sample(state.alpha) + at.residuals / at.own
        weights = at.own**2 * at.precision
        kept = 1 / (1 + state.variances[:, [PSI]] * self._by_donor(weights))
        df = np.full(len(weights), float(len(self._sizes) - self._x.rank))
        if self._intercepts == "sample":
            weights *= kept
            squares = np.vecdot(weights, response**2)
        else:
            squares = np.vecdot(at.precision, at.residuals**2)
            df -= self._free * (1 - kept).sum(axis=1)
        level = at.level / pooled
        if self._back is not None:
            response, weights, level = (v[:, self._back] for v in (response, weights, level))
        noise = squares / np.maximum(df - gaps, 1)
        return Working(response, weights, level, noise, np.maximum(noise, 1) * df.clip(1) - squares)

    def _by_donor(self, values: np.ndarray) -> np.ndarray:
        return self._x.totals(values) if self._intercepts == "donor" else values

    def _by_sample(self, values: np.ndarray) -> np.ndarray:
        return values.take(self._donors, axis=1) if self._intercepts == "donor" else values


def sample_fits(
    counts: np.ndarray, exposure: Exposure, basis: np.ndarray
) -> Iterator[tuple[slice, Working]]:
    """Blocks of genes, fitted as if each sample were a donor of its own."""
    fitter = CountFitter(exposure, np.arange(len(basis)), basis, "sample")
    for genes in fitter.blocks(len(counts)):
        yield genes, fitter.fit(counts[genes])


def standard_residuals(counts: np.ndarray, exposure: Exposure) -> np.ndarray:
    """Log rates of genes x samples, less their mean and over their noise, from which to take PCs.

    Those of plain logarithms would follow the noise of the shallowest samples.
    """
    samples = counts.shape[1]
    intercept = np.full((samples, 1), samples**-0.5)
    residuals = np.empty(counts.shape, np.float32)
    for genes, working in sample_fits(counts, exposure, intercept):
        residuals[genes] = working.response * np.sqrt(working.weights)
    return residuals
