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

from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np

from surgepic.count_model.exposure import Exposure
from surgepic.errors import InputError
from surgepic.symmetric import packed_outer, unpack

STEPS = 8
MOST_AMBIENT = 0.95
RIDGE = 1.0  # a gene can be silent in a whole cell type, which would send W to infinity
LONGEST_RISE = 2.0  # of a log mean, in one step
# One stray count where none is expected must not outweigh the rest of the study.
LEAST_VARIANCE = 0.005
LARGEST_PHI, LARGEST_PSI = 50.0, 10.0
BLOCK_VALUES = 2**21
PAIR_VALUES = 2**20

# Who has an intercept. `sample` stands for phi, and gives a response on the scale of log(y).
Intercepts = Literal["donor", "sample", "none"]


@dataclass(frozen=True)
class Working:
    """Genes x samples. Effects on `response` are log fold changes."""

    response: np.ndarray
    weights: np.ndarray
    level: np.ndarray  # over the pooled count: under 1 where the gene is low
    # By gene: the squared standardised residuals, and what the model expects of them.
    squares: np.ndarray
    df: np.ndarray


class _Variance:
    """phi or psi of each gene. Steps shorten if they turn back, and lengthen if they do not."""

    def __init__(self, genes: int, start: float, largest: float) -> None:
        self.value, self._largest = np.full((genes, 1), start), largest
        self._last, self._length = np.zeros(genes), np.ones(genes)

    def move(self, step: np.ndarray) -> None:
        repeated = step * self._last / (self._last**2 + 1e-12)
        self._length = np.clip(self._length / np.maximum(1 - repeated, 0.5), 0.2, 2)
        self._last = step
        self.value = np.clip(self.value + (self._length * step)[:, None], 0, self._largest)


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
        order = np.argsort(donors, kind="stable")
        self._columns = order if samples is None else samples[order]
        self._back = None if (np.diff(order) == 1).all() else order.argsort()
        self._sizes = exposure.sizes[self._columns]
        self._x = basis[order] * np.sqrt(len(donors))
        self._counts = np.bincount(donors)
        self._starts = np.append(0, self._counts.cumsum())
        between = self._x.shape[1]
        if intercepts == "donor":
            sums = np.add.reduceat(basis[order], self._starts[:-1])
            between = (sums**2 / self._counts[:, None]).sum()
        self._free = max(1 - between / len(donors if intercepts != "donor" else self._counts), 0.2)
        widest = max(len(donors), (len(self._counts) + basis.shape[1]) * basis.shape[1])
        self.block = max(BLOCK_VALUES // widest, 8)  # genes to give at a time
        self._last: tuple[np.ndarray, Working] | None = None

    def fit(self, counts: np.ndarray) -> Working:
        """`counts` is genes x samples, with NaN where a value is missing."""
        # The labels of one known context share a fitter, and ask for the same genes in turn.
        if self._last is None or not np.array_equal(self._last[0], counts, equal_nan=True):
            self._last = np.array(counts), self._fit(np.asarray(counts, float) / self.exposure.unit)
        return self._last[1]

    def _fit(self, counts: np.ndarray) -> Working:
        if counts.shape[1] != len(self.exposure.sizes):
            raise InputError("Give the counts as genes x samples, with a size factor per sample.")
        if (counts < 0).any() or np.isinf(counts).any():
            raise InputError("Counts cannot be negative or infinite. Give raw counts.")
        pooled = np.maximum(self.exposure.pooled(counts)[:, self._columns], 1e-9)
        y, x = counts[:, self._columns], self._x
        missing = np.isnan(y) if np.isnan(y).any() else None
        soup = self.exposure.ambient * pooled

        effects = self._start(y if missing is None else np.where(missing, pooled, y))
        alpha = np.zeros_like(self._by_donor(y))
        phi = _Variance(len(y), 0.0 if self._intercepts == "sample" else 0.1, LARGEST_PHI)
        psi = _Variance(len(y), 0.0 if self._intercepts == "none" else 0.1, LARGEST_PSI)
        for step in range(STEPS + 1):
            own = level = np.exp(effects @ x.T) * self._sizes
            ambient = np.minimum(soup, MOST_AMBIENT * level) if self.exposure.ambient else 0
            mu = own = (level - ambient) * self._by_sample(np.exp(alpha))
            if self.exposure.ambient:
                mu = own + ambient
            residuals = y - mu if missing is None else np.where(missing, 0, y - mu)
            precision = 1 / (mu * (1 + phi.value * mu) + LEAST_VARIANCE)
            of_own = own * precision
            weights = own * of_own
            information = self._by_donor(weights)
            scores = self._by_donor(of_own * residuals)
            if 0 < step < STEPS and self._intercepts != "none":
                psi.move(self._psi_step(psi.value, scores + information * alpha, information))
            kept = 1 / (1 + psi.value * information)
            shrinkage = psi.value * kept
            if step == STEPS:
                break
            of_mean = mu * precision if self.exposure.ambient else of_own
            alone = shrinkage * scores - alpha * kept
            change, rise, moved = self._step(effects, mu, own, of_mean, residuals, alone, shrinkage)
            if step and self._intercepts != "sample":
                # The residuals that the step leaves, or phi would swing against psi.
                residuals -= mu * rise + own * self._by_sample(moved)
                used = weights * self._by_sample(shrinkage)
                phi.move(self._phi_step(mu * of_mean, residuals**2 * precision, precision, used))
            # A mean that must grow by the share d needs log(1 + d).
            alpha = alpha + np.where(moved > 0, np.log1p(np.abs(moved)), moved.clip(-2))
            effects = effects + change

        response = self._by_sample(alpha) + residuals / own
        df = np.full(len(y), len(x) - x.shape[1], float)
        if self._intercepts == "sample":
            weights = weights * kept
            squares = np.vecdot(weights, response**2)
        else:
            squares = np.vecdot(precision, residuals**2)
            df -= self._free * np.vecdot(shrinkage, information)
        arrays = [response, weights, level / pooled]
        if self._back is not None:
            arrays = [values[:, self._back] for values in arrays]
        return Working(*arrays, squares=squares, df=df)  # type: ignore[misc]

    def _start(self, y: np.ndarray) -> np.ndarray:
        """W from a regression of log rates, with the intercept that gives the observed total."""
        totals = y.sum(axis=1, keepdims=True) + 1e-3
        rates = y / self._sizes + 0.2 * totals / self._sizes.sum()
        effects = np.log(rates) @ self._x / len(self._x)
        effects[:, 0] += np.log(totals[:, 0] / (np.exp(effects @ self._x.T) @ self._sizes))
        return effects

    def _step(
        self,
        effects: np.ndarray,
        mu: np.ndarray,
        own: np.ndarray,
        of_mean: np.ndarray,
        residuals: np.ndarray,
        alone: np.ndarray,
        shrinkage: np.ndarray,
    ) -> tuple[np.ndarray, ...]:
        """dW, x dW and da. `of_mean` is mu / V, and `alone` is h g_a, the da with W held."""
        x, shared = self._x, own * of_mean
        ridge = np.where(np.arange(x.shape[1]), RIDGE, 1e-6)
        scores = (of_mean * residuals - shared * self._by_sample(alone)) @ x - ridge * effects
        if self._intercepts == "donor":
            spans = map(slice, self._starts[:-1], self._starts[1:])
            cross = np.stack([shared[:, span] @ x[span] for span in spans], axis=1)
            hessian = weighted_products(mu * of_mean, x) - cross.mT * shrinkage[:, None] @ cross
        else:
            hessian = weighted_products(mu * of_mean - shrinkage * shared**2, x)
        change = np.linalg.solve(hessian + np.diag(ridge), scores[..., None])[..., 0]
        rise = change @ x.T
        length = LONGEST_RISE / np.maximum(rise.max(axis=1, keepdims=True), LONGEST_RISE)
        rise *= length
        return change * length, rise, alone - shrinkage * self._by_donor(shared * rise)

    def _phi_step(
        self, slope: np.ndarray, squares: np.ndarray, precision: np.ndarray, used: np.ndarray
    ) -> np.ndarray:
        """`slope` is d log V / d phi. The covariates' leverage is taken to follow it."""
        total = slope.sum(axis=1, keepdims=True) + 1e-9
        left = np.maximum(1 - used - slope * (self._x.shape[1] / total), 0.1)
        excess = squares - left * (1 - LEAST_VARIANCE * precision)
        return np.vecdot(slope, excess) / (np.vecdot(slope, slope * left) + 1e-9)

    def _psi_step(self, psi: np.ndarray, sums: np.ndarray, information: np.ndarray) -> np.ndarray:
        """`sums` is each donor's weighted sum of the response, of variance G (1 + psi G)."""
        kept = 1 / (1 + psi * information)
        precision = information * kept
        excess = ((sums * kept) ** 2).sum(axis=1) / self._free - precision.sum(axis=1)
        return excess / (np.vecdot(precision, precision) + 1e-9)

    def _by_donor(self, values: np.ndarray) -> np.ndarray:
        if self._intercepts != "donor":
            return values
        return np.add.reduceat(values, self._starts[:-1], axis=1)

    def _by_sample(self, values: np.ndarray) -> np.ndarray:
        return values.repeat(self._counts, axis=1) if self._intercepts == "donor" else values


def standard_residuals(counts: np.ndarray, exposure: Exposure) -> np.ndarray:
    """Log rates of genes x samples, less their mean and over their noise, from which to take PCs.

    Those of plain logarithms would follow the noise of the shallowest samples.
    """
    samples = counts.shape[1]
    intercept = np.full((samples, 1), samples**-0.5)
    fitter = CountFitter(exposure, np.arange(samples), intercept, "sample")
    residuals = np.empty(counts.shape, np.float32)
    for start in range(0, len(counts), fitter.block):
        working = fitter.fit(counts[start : start + fitter.block])
        residuals[start : start + fitter.block] = working.response * np.sqrt(working.weights)
    return residuals


def weighted_products(weights: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """X' diag(w) X for each row w of `weights`, from products with X's pairs of columns."""
    size = columns.shape[1]
    rows = max(PAIR_VALUES // size**2, 64)
    spans = (slice(start, start + rows) for start in range(0, len(columns), rows))
    parts = (weights[:, span] @ packed_outer(columns[span]) for span in spans)
    return unpack(reduce(np.add, parts), size)
