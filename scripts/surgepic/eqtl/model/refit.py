"""Mixed-model tests in which every variant gets its own variance ratios.

A variant that explains donor differences lowers the ratios, so those of the null model would
understate a strong eQTL. Fitting each variant from scratch would be slow. Instead, all variants
are regressed at the null model and take one step dr of `scoring`, with y - W b for y and the J of
no variant. In the symbols of `gradients`, the fit at the step's end is, to first order,

    b - C sum_j dr_j A_j'e_j,    Var(b_k) = s^2 C_kk (1 + S[k] dr) (1 - sum_j dr_j e_j'e_j / q),

with s^2 (`noise`) estimated from q, and S (`sensitivity`) that of the `typical_variant`.
Variants with long steps are regressed again, in groups, near where they led, until all are short.
A step that moves b far is long too: where terms are nearly collinear, as for a gene of one cell
type, C magnifies the error of an approximate A'e.
"""

from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np

from surgepic.eqtl.model.design import Design, GeneSums
from surgepic.eqtl.model.effects import Effects
from surgepic.eqtl.model.genotypes import Genotypes
from surgepic.eqtl.model.gradients import quick_residual_sums, residual_sums
from surgepic.eqtl.model.inversion import invert_information
from surgepic.eqtl.model.mixed_model import Regression
from surgepic.eqtl.model.scoring import ExpansionPoint, NullFitter, SecantSteps

STRICT_ROUNDS = 6
LOOSENING = 1.3
LEAD_SHARE = 0.99
LARGEST_QUICK_INFLATION = 3  # of a term's variance by the others, for `quick_residual_sums`
LARGEST_MOVE = 0.1  # of an effect by the first-order correction, in standard errors


class MixedModel:
    """Tests with random effects on the first `random` terms: the intercept, or all of them.

    Args:
        tolerance: the largest `distance` left to the first-order correction, for 100 donors.
        reml: use REML and Student's t with donor-based degrees of freedom, not ML and a Wald z.
    """

    def __init__(self, design: Design, *, random: int, tolerance: float, reml: bool) -> None:
        self._design, self._random, self._reml = design, random, reml
        # With more donors, variants are more like the `typical_variant`.
        self._tolerance = tolerance * min(np.sqrt(design.n_donors / 100), 1.3)
        self.null = NullFitter(design, random=random, reml=reml, tolerance=self._tolerance / 2)

    def test(self, gene: GeneSums, genotypes: Genotypes) -> Effects:
        null = self.null.fit(gene)
        n_variants, terms = len(genotypes.main), self._design.n_terms
        results, shape = np.empty((4, n_variants, terms)), np.empty((n_variants, terms, terms))
        wanted, distance = np.empty((n_variants, self._random)), np.empty(n_variants)
        secant, point = SecantSteps(n_variants, self._random), null
        group: slice | np.ndarray = slice(None)
        apart = _inflation(null.gene.gram.sum(axis=0)) <= LARGEST_QUICK_INFLATION
        for rounds in count():
            fit = Regression(point.gene, genotypes.take(group))
            scale = partial(secant.scale, group)
            steps, effects = _step(point, fit, scale, quick=apart and not rounds)
            results[:, group] = effects.beta, effects.se, effects.statistic, effects.df
            shape[group] = fit.inverse
            wanted[group] = point.ratios + steps
            moved = np.nan_to_num(np.abs(effects.beta - fit.beta) / effects.se).max(axis=1)
            distance[group] = np.maximum(
                point.distance(steps), moved * self._tolerance / LARGEST_MOVE
            )

            allowed = self._allowed(Effects(*results), rounds)
            pending = np.flatnonzero(distance > allowed)
            if not len(pending):
                break
            ratios = wanted[pending[distance[pending].argmax()]].copy()
            point = ExpansionPoint(self._design, gene, ratios, reml=self._reml)
            group = pending[point.distance(wanted[pending] - ratios) <= allowed[pending]]
        return Effects.of(results[0], results[1] ** 2, results[3], shape)

    def _allowed(self, effects: Effects, rounds: int) -> np.ndarray:
        """Each variant's tolerance, after so many rounds.

        With slopes and few informative donors, every variant can want a round of its own. The
        tolerance then loosens, except for each context's lead variants.
        """
        if self._random == 1 or rounds <= STRICT_ROUNDS:
            return np.full(len(effects.beta), self._tolerance)
        strength = np.nan_to_num(np.abs(effects.statistic[:, 1:]))
        leads = (strength > LEAD_SHARE * strength.max(axis=0)).any(axis=1)
        return self._tolerance * np.where(leads, 1, LOOSENING ** (rounds - STRICT_ROUNDS))


def _inflation(gram: np.ndarray) -> float:
    own = np.diag(gram)
    return float(np.max(np.diag(invert_information(gram[None], own[None])[0][0]) * own))


def _step(
    point: ExpansionPoint, fit: Regression, scale: Callable[..., np.ndarray], *, quick: bool
) -> tuple[np.ndarray, Effects]:
    """Each variant's scoring step, and its effects at the end of it."""
    squares, products = (quick_residual_sums if quick else residual_sums)(fit, len(point.ratios))
    sensitivity, trace_taken = point.typical_variant()
    noise = (fit.squares / np.maximum(point.n_observations - point.reml * fit.rank, 1))[:, None]
    trace = point.trace - trace_taken if point.reml else point.trace
    steps = scale(point, point.step(squares / noise - trace))

    beta = fit.beta - np.einsum("vkl,vl->vk", fit.inverse, np.einsum("vjk,vj->vk", products, steps))
    # The first order of a long step can overshoot below zero.
    weight_change = np.maximum(1 + steps @ sensitivity.T, 0.1)
    noise_change = np.maximum(1 - np.vecdot(steps, squares) / fit.squares, 0.1)
    variance = fit.unscaled_variance * weight_change * noise * noise_change[:, None]
    share = (point.ratios + steps) @ sensitivity.T / weight_change
    df = _donor_df(point, sensitivity, share) if point.reml else np.inf
    return steps, Effects.of(beta, variance, df)


def _donor_df(point: ExpansionPoint, sensitivity: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Degrees of freedom, given the share S[k] r of each effect's variance that is due to donors.

    Where donors dominate, they are Satterthwaite's, 1 / (w'J^-1 w + 1 / n) with w = S[k] - t / n,
    less one for the variant. As their share vanishes, the variance estimate meets its lower bound,
    the noise, and varies less, so they grow. The share is taken one standard error high, which
    keeps them low with few donors. A lone intercept keeps Satterthwaite's, exact for equal donors.
    """
    slopes = sensitivity - point.trace / point.n_observations
    spread = np.vecdot(slopes, np.linalg.solve(point.information, slopes.T).T)
    donors = np.maximum(1 / (spread + 1 / point.n_observations) - 1, 0.1)
    if len(point.ratios) == 1:
        return donors
    return donors / np.minimum(np.maximum(share, 0) + np.sqrt(2 / donors), 1)
