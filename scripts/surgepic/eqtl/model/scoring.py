"""Fisher scoring of the variance ratios r, by ML or REML, with the noise variance profiled out.

In the symbols of `mixed_model`, V = I + sum_j r_j Z_j Z_j' over the random terms j. ML takes
Q = V^-1 and n samples; REML takes Q = P, and n less the rank of X. The log-likelihood l has

    t_j  = tr(Z_j'Q Z_j)                        `trace`
    g_j  = n |Z_j'Py|^2 / y'Py - t_j            2 dl/dr_j, the `gradients`
    J_ij = |Z_i'Q Z_j|^2 - t_i t_j / n          twice the expected `information`

where |.|^2 sums the squared entries. A step maximises g'x - x'J x / 2 subject to r + x >= 0. It
multiplies s^2 by 1 - t'x / n, so scoring the variances themselves gives dr = x / (1 - t'x / n).
"""

from functools import cached_property

import numpy as np

from surgepic.eqtl.model.design import Design, GeneSums
from surgepic.eqtl.model.mixed_model import WeightedGene

LARGEST_RATIO = 1e5
FULL_STEPS = 10  # later steps are halved again and again, so that every fit ends
COORDINATE_SWEEPS = 4


class ExpansionPoint:
    """A gene's model at one set of ratios, with the derivatives that fits nearby share."""

    def __init__(self, design: Design, gene: GeneSums, ratios: np.ndarray, *, reml: bool) -> None:
        self.gene = WeightedGene(design, gene, ratios)
        self.ratios, self.reml, random = ratios, reml, len(ratios)
        self.n_observations = design.residual_df if reml else design.n_samples

        gram = self.gene.gram[:, :random, :random]
        # G_d[j, j] is the precision of donor d's estimate of term j. Their self-weighted mean:
        self.precision = np.einsum("djj,djj->j", gram, gram) / np.einsum("djj->j", gram)
        if reml:
            projected = self.gene.projected_gram[:, :random, :random]
            loadings = self.gene.loadings[:random]
            overlap = (loadings.mT @ loadings).reshape(random, -1)
            # |Z_i'PZ_j|^2 = sum_d G_d[i, j] (2 B_d - G_d)[i, j] + tr(F_i'F_i F_j'F_j)
            norms = np.einsum("dij,dij->ij", gram, 2 * projected - gram) + overlap @ overlap.T
        else:
            norms = np.einsum("dij,dij->ij", gram, gram)
        self.trace = np.einsum("djj->j", projected if reml else gram)
        self.information = norms - np.outer(self.trace, self.trace) / self.n_observations
        # Covariates can absorb a random effect whole; the floor then keeps its ratio still.
        self.information += 1e-9 * np.diag(self.precision**2)

    def step(self, gradients: np.ndarray) -> np.ndarray:
        """Each fit's dr, with x found one coordinate at a time. Both are fits x random terms."""
        information, steps = self.information, np.zeros(gradients.shape[::-1])
        for _ in range(COORDINATE_SWEEPS if len(steps) > 1 else 1):
            for j, ratio in enumerate(self.ratios):
                move = (gradients[:, j] - information[j] @ steps) / information[j, j]
                steps[j] = np.maximum(steps[j] + move, -ratio)
        noise_left = np.clip(1 - self.trace @ steps / self.n_observations, 0.1, 1)
        return np.clip((steps / noise_left).T, -self.ratios, LARGEST_RATIO - self.ratios)

    def distance(self, steps: np.ndarray) -> np.ndarray:
        """The largest relative change that each step makes to the variance of a donor's term."""
        return np.max(np.abs(steps) * self.precision, axis=-1)

    def typical_variant(self) -> tuple[np.ndarray, np.ndarray]:
        """S (terms x random terms), and what a variant takes off each t_j under REML.

        With M_j = W'PZ_j Z_j'PW, these are S_kj = d log C_kk / dr_j = (C M_j C)_kk / C_kk and
        tr(C M_j). They differ little between variants, so W'PW and M_j are replaced by their means
        over independent genotypes of variance 1: sum_d B_d and, with V^-1 in place of one P,
        sum_d outer(G_d[j], B_d[j]).
        """
        gram, projected, random = self.gene.gram, self.gene.projected_gram, len(self.ratios)
        inverse = self.gene.typical_inverse
        left, right = (np.tensordot(blocks[:, :random], inverse, 1) for blocks in (gram, projected))
        sensitivity = np.einsum("djk,djk->kj", left, right) / np.diag(inverse)[:, None]
        return sensitivity, np.einsum("djk,djk->j", left, projected[:, :random])


class SecantSteps:
    """Step lengths for several fits, as scoring swings or crawls where donors are outlying.

    If a step repeats the share c of the last, the secant rule divides the last length by 1 - c.
    """

    def __init__(self, n_fits: int, random: int) -> None:
        self._last = np.zeros((n_fits, random))
        self._length, self._visits = np.ones(n_fits), np.zeros(n_fits)

    def scale(self, fits: slice | np.ndarray, at: ExpansionPoint, steps: np.ndarray) -> np.ndarray:
        last, now = self._last[fits] * at.precision, steps * at.precision
        repeated = np.vecdot(last, now) / np.maximum(np.vecdot(last, last), 1e-12)
        length = np.clip(self._length[fits] / np.maximum(1 - repeated, 0.5), 0.1, 1.5)
        self._last[fits], self._length[fits] = steps, length
        self._visits[fits] += 1
        length *= 0.5 ** np.maximum(self._visits[fits] - FULL_STEPS, 0)
        return np.clip(steps * length[:, None], -at.ratios, LARGEST_RATIO - at.ratios)


class NullFitter:
    """Fits of genes without a variant, with random effects on the first `random` terms."""

    def __init__(self, design: Design, *, random: int, reml: bool, tolerance: float) -> None:
        self._design, self._random, self._reml, self._tolerance = design, random, reml, tolerance

    def fit(self, gene: GeneSums) -> ExpansionPoint:
        if self not in gene.fits:
            gene.fits[self] = self._fit(gene)
        return gene.fits[self]

    def _fit(self, gene: GeneSums) -> ExpansionPoint:
        origin = self._origin if gene.gram is self._design.blank.gram else self._at_zero(gene)
        ratios = self._step(origin, gene.by_term.T, gene.squares)[0]
        secant = SecantSteps(1, self._random)
        while True:
            point = ExpansionPoint(self._design, gene, ratios, reml=self._reml)
            step = self._step(point, point.gene.scores, point.gene.squares)
            step = secant.scale(slice(None), point, step)[0]
            if not point.distance(step) > self._tolerance:
                return point
            ratios = ratios + step

    @cached_property
    def _origin(self) -> ExpansionPoint:
        """The point r = 0, whose t and J serve the first step of every gene without weights."""
        return self._at_zero(self._design.blank)

    def _at_zero(self, gene: GeneSums) -> ExpansionPoint:
        return ExpansionPoint(self._design, gene, np.zeros(self._random), reml=self._reml)

    def _step(self, point: ExpansionPoint, scores: np.ndarray, squares: float) -> np.ndarray:
        donor_squares = np.vecdot(scores, scores)[None, : self._random]
        return point.step(donor_squares * point.n_observations / squares - point.trace)
