"""Effects, standard errors and z-scores from whichever of them a GWAS reports."""

import logging
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from surgepic.errors import InputError
from surgepic.genome.sumstats import Reported
from surgepic.gwas.rounding import error_of_p, rounding_error
from surgepic.pvalues import LN_10, log10_p_of_z, upper_z_of_log10_p

LOG10_SMALLEST_FLOAT, LOG10_EPSILON = -323.3, -15.654
# Rounding stays within this gap between |z| and the z of the p-value: so much, plus a share of it.
Z_GAP, Z_GAP_SHARE = 0.5, 0.05
NEGLIGIBLE = 0.002  # of z
MOST_DISAGREEING = 0.1
FEWEST_FOR_RATIOS = 5
FEWEST_FOR_SIGNS = 100

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TraitEffects:
    """An entry for each variant. z is NaN where no effect can be had."""

    beta: np.ndarray
    se: np.ndarray
    z: np.ndarray
    log10_p: np.ndarray


def standard_error(frequency: ArrayLike, n: ArrayLike) -> np.ndarray:
    """The standard error of a small effect per allele, in SDs of the trait."""
    frequency = np.asarray(frequency)
    return 1 / np.sqrt(2 * frequency * (1 - frequency) * n)


def z_of_log10_p(log10_p: np.ndarray) -> np.ndarray:
    """|z| of a two-sided p-value."""
    return np.abs(upper_z_of_log10_p(log10_p - np.log10(2)))


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def derive_effects(gwas: Reported, used: np.ndarray) -> TraitEffects:
    """z is beta / SE, or else the file's z, or else that of the p-value with the sign of beta.

    Where they differ only by rounding, the most precise is taken. Rows that are not `used` get no
    z, and no say in whether the columns make sense.
    """
    beta = np.where(used, _log_effects(gwas, used), np.nan)
    se = np.where((gwas.se > 0) & np.isfinite(gwas.se), gwas.se, np.nan)
    z = beta / se
    _refuse_opposite_signs(gwas, beta)
    sign = _signs(gwas, beta)
    rows = np.flatnonzero(used & np.isnan(z))
    z[rows] = _z_without_se(gwas, beta[rows], sign[rows], rows)
    z[np.isinf(z)] = np.nan
    _refuse_odds_ratios(gwas, beta, z)
    _question_signs(gwas, beta, z)
    log10_p = log10_p_of_z(z)
    effects = TraitEffects(beta, se, z, log10_p)
    _drop_unsigned(gwas, effects, np.flatnonzero((sign == 0) & (z == 0)))
    _undo_rounding(gwas, effects, sign)
    overstated, z_of_p = _overstated(gwas, z, log10_p)
    z[overstated] = np.sign(z[overstated]) * z_of_p
    log10_p[overstated] = gwas.log10_p[overstated]

    rows = np.concatenate([rows, overstated])
    implied = beta[rows] / z[rows]
    se[rows] = np.where(np.isfinite(implied) & (implied > 0), implied, se[rows])
    beta[rows] = z[rows] * se[rows]
    return effects


def _log_effects(gwas: Reported, used: np.ndarray) -> np.ndarray:
    if "odds_ratio" not in gwas.sources:
        return gwas.beta
    ratios = gwas.odds_ratio[used & np.isnan(gwas.beta)]
    if (ratios < 0).any():
        name = gwas.column("odds_ratio")
        raise InputError(
            f"{gwas.path}: column {name} holds {ratios[ratios < 0][0]:g}, which is not an odds "
            f"ratio. If these are log odds ratios, add `columns: {{beta: {name}}}` to the trait."
        )
    return np.where(np.isnan(gwas.beta), np.log(gwas.odds_ratio), gwas.beta)


def _signs(gwas: Reported, beta: np.ndarray) -> np.ndarray:
    """1, -1, or 0 for an effect that was rounded to zero, whose minus many programs drop."""
    signed = np.where(np.abs(beta) > 0, beta, gwas.z)
    return (signed > 0).astype(np.int8) - (signed < 0)


def _drop_unsigned(gwas: Reported, effects: TraitEffects, rows: np.ndarray) -> None:
    """Zero is close enough only to a small z. For a larger one, gene tests take it for signal."""
    size = np.fmin(np.abs(gwas.z[rows]), z_of_log10_p(gwas.log10_p[rows]))
    if np.isnan(size).any():
        step = np.nanmin(np.abs(effects.beta), where=effects.beta != 0, initial=np.inf)
        coarse = np.count_nonzero(np.isnan(size) & (step > effects.se[rows]))
        if coarse > max(MOST_DISAGREEING * len(effects.z), FEWEST_FOR_SIGNS):
            raise InputError(
                f"{gwas.path}: {gwas.column('beta', 'odds_ratio')} is rounded to no effect for "
                f"{coarse:,} variants, in steps above their standard error. Give more digits, "
                "or name a z-score or p-value, as in `columns: {p: NAME}`."
            )
    lost = rows[size >= Z_GAP]
    effects.z[lost] = effects.log10_p[lost] = np.nan


def _z_without_se(
    gwas: Reported, beta: np.ndarray, sign: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    z = np.abs(gwas.z[rows])
    from_p = np.isnan(z) & ~np.isnan(beta)
    log10_p = gwas.log10_p[rows[from_p]]
    if zeros := np.isinf(log10_p[np.isnan(gwas.se[rows[from_p]])]).sum():
        log.warning(
            "%s: %d variants have p = 0 and no standard error or z. They get |z| = 38.5, the "
            "least that underflows.",
            *(gwas.path, zeros),
        )
    log10_p[np.isinf(log10_p)] = LOG10_SMALLEST_FLOAT
    z[from_p] = z_of_log10_p(log10_p)
    # An SE that is given but impossible marks a bad fit, unless it was only rounded to zero.
    se, least = gwas.se[rows], np.min(gwas.se, where=gwas.se > 0, initial=np.inf)
    possible = np.isnan(se) | ((se == 0) & (np.abs(beta) <= least * z))
    z[from_p & ~possible] = np.nan
    return sign * z


def _undo_rounding(gwas: Reported, effects: TraitEffects, sign: np.ndarray) -> None:
    """Where rounding explains why z differs from the file's z or p, take the more precise."""
    beta, se, z, log10_p = vars(effects).values()
    gap = np.abs(gwas.log10_p - log10_p)
    differs = (gap > NEGLIGIBLE * (0.5 + np.abs(z)) / LN_10) & np.isfinite(gap)
    if "z" in gwas.sources:
        differs |= np.abs(np.abs(gwas.z) - np.abs(z)) > NEGLIGIBLE
    rows = np.flatnonzero(differs & (sign != 0))
    if not len(rows):
        return
    size, has_se = np.abs(z[rows]), ~np.isnan(se[rows] * beta[rows])
    ratios, se_error = gwas.odds_ratio[rows], rounding_error(se[rows])
    beta_error = np.where(
        np.isnan(gwas.beta[rows]), rounding_error(ratios) / ratios, rounding_error(gwas.beta[rows])
    )
    error = np.where(has_se, (beta_error + size * se_error) / (se[rows] - se_error), np.inf)
    coarse = error > NEGLIGIBLE
    beta_is_finer = (beta_error < size * se_error)[coarse]
    rows, size, error = rows[coarse], size[coarse], error[coarse]

    stated_z, stated_p = np.abs(gwas.z[rows]), gwas.log10_p[rows]
    # A z that someone computed from the rounded numbers only looks precise.
    stated_z[np.isclose(stated_z, np.abs(beta[rows] / se[rows]), rtol=1e-5)] = np.nan
    # Unless it is a usual floor, the least p-value is simply the top hit's.
    usual = (stated_p % 1 == 0) | (stated_p < -300) | (np.abs(stated_p - LOG10_EPSILON) < 0.01)
    stated_p[usual & _is_floored(gwas.log10_p, log10_p)[rows]] = np.nan
    z_of_p = z_of_log10_p(stated_p)
    p_error = error_of_p(stated_p, z_of_p, logged="neg_log10_p" in gwas.sources)
    for rival, rival_error in [(stated_z, rounding_error(stated_z)), (z_of_p, p_error)]:
        better = (rival_error < error) & (np.abs(rival - size) <= error + rival_error)
        better &= np.isfinite(rival)
        size[better], error[better] = rival[better], rival_error[better]

    changed = size != np.abs(z[rows])
    rows, beta_is_finer = rows[changed], (beta_is_finer & (size > 0))[changed]
    z[rows] = sign[rows] * size[changed]
    log10_p[rows] = log10_p_of_z(z[rows])
    se[rows] = np.where(beta_is_finer, beta[rows] / z[rows], se[rows])
    beta[rows] = np.where(np.isnan(se[rows]), beta[rows], z[rows] * se[rows])


def _is_floored(stated: np.ndarray, log10_p: np.ndarray) -> np.ndarray:
    """Files floor their p-values, which is no disagreement."""
    floor = np.fmin.reduce(stated)
    return (stated <= max(floor, -300) if floor < -15 else False) & (log10_p < stated)


def _refuse_opposite_signs(gwas: Reported, beta: np.ndarray) -> None:
    if "z" not in gwas.sources or not ((gwas.z < 0).any() and (beta < 0).any()):
        return
    clear = (np.abs(gwas.z) > 1) & (np.abs(beta) > 0)
    opposite = np.count_nonzero(clear & (beta * gwas.z < 0))
    if opposite > MOST_DISAGREEING * clear.sum():
        effect, z = gwas.column("beta", "odds_ratio"), gwas.column("z")
        raise InputError(
            f"{gwas.path}: {effect} and {z} have opposite signs for {opposite:,} of "
            f"{clear.sum():,} variants, so they count different alleles. Keep the one that is "
            "for the effect allele, with `columns: {z: none}` or `columns: {z: " + z + "}`."
        )


def _refuse_odds_ratios(gwas: Reported, beta: np.ndarray, z: np.ndarray) -> None:
    if "beta" not in gwas.sources or (beta < 0).any() or np.isnan(gwas.beta).all():
        return
    rows = np.flatnonzero(np.isfinite(beta))
    checkable = rows[(gwas.se[rows] > 0) & np.isfinite(gwas.log10_p[rows])]
    if len(checkable):
        z_of_p = z_of_log10_p(gwas.log10_p[checkable])
        as_ratio = np.abs(np.log(beta[checkable])) / gwas.se[checkable]
        gap_as_beta = np.median(np.abs(z[checkable] - z_of_p))
        are_ratios = gap_as_beta > max(Z_GAP, 2 * np.median(np.abs(as_ratio - z_of_p)))
    else:
        are_ratios = len(rows) >= FEWEST_FOR_RATIOS and 0.8 < np.median(beta[rows]) < 1.25
    if are_ratios:
        name = gwas.column("beta")
        raise InputError(
            f"{gwas.path}: column {name} looks like odds ratios: no value is negative and the "
            f"median is {np.median(beta[rows]):.3g}. Add `columns: {{odds_ratio: {name}}}` to "
            "the trait."
        )


def _question_signs(gwas: Reported, beta: np.ndarray, z: np.ndarray) -> None:
    if (z < 0).any() or np.count_nonzero(z > 0) < FEWEST_FOR_SIGNS:
        return
    if np.isnan(beta).all():
        raise InputError(
            f"{gwas.path}: column {gwas.column('z')} is never negative, so it is not a signed "
            "z-score. Name a signed column, as in `columns: {beta: NAME}`."
        )
    log.warning(
        "%s: no effect in %s is negative. That is right only if the study lists the "
        "trait-increasing allele as %s.",
        *(gwas.path, gwas.column("beta", "odds_ratio"), gwas.column("effect_allele")),
    )


def _overstated(
    gwas: Reported, z: np.ndarray, log10_p: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose |z| is clearly above that of their p-value, and the latter.

    There the p-value comes from a better test (Student's t, Firth, saddlepoint) or the row is
    damaged. Either way the smaller |z| is the safe one.
    """
    stated = gwas.log10_p
    gap = np.abs(stated - log10_p)
    rows = np.flatnonzero((gap > 0.2) & ~_is_floored(stated, log10_p) & np.isfinite(stated))
    z_of_p = z_of_log10_p(stated[rows])
    excess = (np.abs(z[rows]) - z_of_p) / (Z_GAP + Z_GAP_SHARE * z_of_p)
    disagreeing, compared = rows[np.abs(excess) > 1], np.count_nonzero(np.isfinite(gap))
    if len(disagreeing) > max(MOST_DISAGREEING * compared, 1):
        row, role = disagreeing[0], "neg_log10_p" if "neg_log10_p" in gwas.sources else "p"
        raise InputError(
            f"{gwas.path}: the effects disagree with column {gwas.column(role)} for "
            f"{len(disagreeing):,} of {compared:,} variants. Row {row + 1} has z = {z[row]:.3g}, "
            f"which means p = {10 ** log10_p[row]:.2g}, not {10 ** stated[row]:.2g}. Check that "
            "the standard error is on the scale of beta (or of the log odds ratio), and name the "
            f"right columns under `columns`. If p is from another test, add `{role}: none` there."
        )
    if (excess > 1).any():
        log.warning(
            "%s: for %d of %d variants the effect is clearly stronger than the p-value allows. "
            "Their z follows the p-value.",
            *(gwas.path, (excess > 1).sum(), compared),
        )
    return rows[excess > 1], z_of_p[excess > 1]
