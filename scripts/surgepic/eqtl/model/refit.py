"""Mixed-model tests in which every variant gets its own variance ratios.

A variant that explains donor differences lowers the ratios, so those of the null model would
understate a strong eQTL. Fitting each variant from scratch would be slow. Instead, all variants
are regressed at the null model and take one scoring step. Where the step is small, the effects
are corrected to first order. The others are regressed again, in groups, at an anchor near
where their step led, until every step is small.
"""

from itertools import count

import numpy as np

from surgepic.eqtl.model.design import Design, GeneSums
from surgepic.eqtl.model.effects import Effects
from surgepic.eqtl.model.gradients import quick_residual_sums, residual_sums
from surgepic.eqtl.model.mixed_model import Genotypes, Regression
from surgepic.eqtl.model.scoring import Anchor, NullFitter, Pacer

STRICT_ANCHORS = 6
LOOSENING = 1.3
LEAD_SHARE = 0.99


class MixedModel:
    """Tests with random effects on the first `random` terms: the intercept, or all of them.

    Args:
        tolerance: the `Anchor.distance` left to the first-order correction, for 100 donors.
        reml: use REML and Student's t with donor-based degrees of freedom, not ML and a Wald z.
    """

    def __init__(self, design: Design, *, random: int, tolerance: float, reml: bool) -> None:
        self._design, self._random, self._reml = design, random, reml
        # With more donors, variants are more like the anchor's typical one.
        self._tolerance = tolerance * min(np.sqrt(design.n_donors / 100), 1.3)
        self._null = NullFitter(design, random=random, reml=reml, tolerance=self._tolerance / 2)

    def test(self, gene: GeneSums, genotypes: Genotypes) -> Effects:
        n_variants = len(genotypes.main)
        results = np.empty((4, n_variants, self._design.n_terms))
        wanted, distance = np.empty((n_variants, self._random)), np.empty(n_variants)
        pacer, anchor = Pacer(n_variants, self._random), self._null.fit(gene)
        group: slice | np.ndarray = slice(None)
        for anchors in count():
            fit = Regression(anchor.gene, genotypes.take(group))
            sums = (residual_sums if anchors else quick_residual_sums)(fit, self._random)
            steps = pacer.pace(anchor, _scoring_steps(anchor, fit, sums[0]), group)
            effects = _effects_after(anchor, fit, steps, *sums)
            results[:, group] = effects.beta, effects.se, effects.statistic, effects.df
            wanted[group], distance[group] = anchor.ratios + steps, anchor.distance(steps)

            allowed = self._allowed(Effects(*results), anchors)
            pending = np.flatnonzero(distance > allowed)
            if not len(pending):
                break
            ratios = wanted[pending[distance[pending].argmax()]].copy()
            anchor = Anchor(self._design, gene, ratios, reml=self._reml)
            group = pending[anchor.distance(wanted[pending] - ratios) <= allowed[pending]]
        return Effects(*results)

    def _allowed(self, effects: Effects, anchors: int) -> np.ndarray:
        """Each variant's tolerance, after so many anchors.

        With slopes and few informative donors, every variant can want an anchor of its own. The
        tolerance then loosens, except for each context's lead variants.
        """
        if self._random == 1 or anchors <= STRICT_ANCHORS:
            return np.full(len(effects.beta), self._tolerance)
        strength = np.nan_to_num(np.abs(effects.statistic[:, 1:]))
        leads = (strength > LEAD_SHARE * strength.max(axis=0)).any(axis=1)
        return self._tolerance * np.where(leads, 1, LOOSENING ** (anchors - STRICT_ANCHORS))


def _noise(anchor: Anchor, fit: Regression) -> np.ndarray:
    """Each variant's estimate of s^2: variants x 1."""
    return (fit.squares / np.maximum(anchor.n_observations - anchor.reml * fit.rank, 1))[:, None]


def _scoring_steps(anchor: Anchor, fit: Regression, donor_squares: np.ndarray) -> np.ndarray:
    trace = anchor.trace - anchor.trace_taken if anchor.reml else anchor.trace
    return anchor.step(donor_squares / _noise(anchor, fit) - trace)


def _effects_after(
    anchor: Anchor,
    fit: Regression,
    steps: np.ndarray,
    donor_squares: np.ndarray,
    pulls: np.ndarray,
) -> Effects:
    """Each variant's effects at the end of its step, to first order."""
    beta = fit.beta - np.einsum("vkl,vl->vk", fit.inverse, np.einsum("vjk,vj->vk", pulls, steps))
    # The first order of a long step can overshoot below zero.
    weight_change = np.maximum(1 + steps @ anchor.sensitivity.T, 0.1)
    noise_change = np.maximum(1 - np.vecdot(steps, donor_squares) / fit.squares, 0.1)
    variance = fit.unscaled_variance * weight_change * _noise(anchor, fit) * noise_change[:, None]
    if not anchor.reml:
        return Effects.of(beta, variance, np.inf)
    donor_share = (anchor.ratios + steps) @ anchor.sensitivity.T / weight_change
    return Effects.of(beta, variance, _donor_df(anchor, donor_share))


def _donor_df(anchor: Anchor, donor_share: np.ndarray) -> np.ndarray:
    """Degrees of freedom, given the share of each effect's variance that is due to donors.

    They are Satterthwaite's where donors dominate. As their share vanishes, the variance
    estimate meets its lower bound, the noise, and varies less, so the degrees of freedom grow.
    The share is taken one standard error high, which keeps them low with few donors. An
    intercept alone keeps Satterthwaite's, which are exact for equal donors.
    """
    donors = np.maximum(anchor.effective_donors() - 1, 0.1)
    if len(anchor.ratios) == 1:
        return donors
    return donors / np.minimum(np.maximum(donor_share, 0) + np.sqrt(2 / donors), 1)
