"""Effects, standard errors and z-scores from whichever of them a GWAS reports."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from operator import getitem, itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from surgepic.errors import InputError
from surgepic.genome.sumstats import ReportedParts
from surgepic.gwas.rounding import error_of_log_p, hazard, rounding_error
from surgepic.parts import Column, Parts, Shelf, anywhere, count, extremes, first, median, shelved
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


class _Stated(NamedTuple):
    """A part of the file's own columns."""

    beta: np.ndarray
    odds_ratio: np.ndarray
    se: np.ndarray
    z: np.ndarray
    log10_p: np.ndarray


class _Draft(NamedTuple):
    """A part's effects before they are compared with its p-values."""

    beta: np.ndarray
    se: np.ndarray
    z: np.ndarray
    sign: np.ndarray
    without_se: np.ndarray  # whether z is not beta / SE


class _Coarse(NamedTuple):
    """The rows of a part whose z is too rounded to trust, and what else the file says of it."""

    rows: np.ndarray
    error: np.ndarray
    beta_is_finer: np.ndarray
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
def derive_effects(gwas: ReportedParts, used: Column) -> Parts[TraitEffects]:
    """z is beta / SE, or else the file's z, or else that of the p-value with the sign of beta.

    Where they differ only by rounding, the most precise is taken. Rows that are not `used` get no
    z, and no say in whether the columns make sense.
    """
    stated = gwas.beta.map(_Stated, gwas.odds_ratio, gwas.se, gwas.z, gwas.log10_p)
    beta = _log_effects(gwas, used).map(lambda beta, used: np.where(used, beta, np.nan), used)
    _refuse_opposite_signs(gwas, beta)
    _warn_of_zero_p(gwas, beta)
    least_se = cache(lambda: _least_positive(gwas.se))
    drafts = stated.map(partial(_draft, least_se=least_se), beta, used)
    z = drafts.map(lambda draft: draft.z)
    _refuse_odds_ratios(gwas, beta, z)
    _question_signs(gwas, beta, z)
    drafts, log10_p, doubtful = _without_unsigned(gwas, stated, drafts, beta)
    floor = extremes(gwas.log10_p)[0]
    effects = _undo_rounding(gwas, stated, drafts, log10_p, doubtful, floor)
    return shelved(_following_p(gwas, effects, floor), gwas.folder)


def _log_effects(gwas: ReportedParts, used: Column) -> Column:
    if "odds_ratio" not in gwas.sources:
        return gwas.beta
    negative = gwas.odds_ratio.map(
        lambda ratio, beta, used: ratio[used & np.isnan(beta) & (ratio < 0)], gwas.beta, used
    )
    if any(map(len, negative)):
        name = gwas.column("odds_ratio")
        raise InputError(
            f"{gwas.path}: column {name} holds {first(negative):g}, which is not an odds "
            f"ratio. If these are log odds ratios, add `columns: {{beta: {name}}}` to the trait."
        )

    def either(beta: np.ndarray, ratio: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(beta), np.log(ratio), beta)

    return gwas.beta.map(either, gwas.odds_ratio)


def _least_positive(values: Iterable[np.ndarray]) -> float:
    return min(np.min(part, where=part > 0, initial=np.inf) for part in values)


def _draft(
    stated: _Stated, beta: np.ndarray, used: np.ndarray, least_se: Callable[[], float]
) -> _Draft:
    se = np.where((stated.se > 0) & np.isfinite(stated.se), stated.se, np.nan)
    z = beta / se
    # 0 is for an effect that was rounded to zero, whose minus many programs drop.
    signed = np.where(np.abs(beta) > 0, beta, stated.z)
    sign = (signed > 0).astype(np.int8) - (signed < 0)
    without_se = used & np.isnan(z)
    if len(rows := np.flatnonzero(without_se)):
        z[rows] = sign[rows] * _size_without_se(stated, beta[rows], rows, least_se())
    z[np.isinf(z)] = np.nan
    return _Draft(beta, se, z, sign, without_se)


def _size_without_se(
    stated: _Stated, beta: np.ndarray, rows: np.ndarray, least_se: float
) -> np.ndarray:
    z = np.abs(stated.z[rows])
    from_p = np.isnan(z) & ~np.isnan(beta)
    log10_p = stated.log10_p[rows[from_p]]
    log10_p[np.isinf(log10_p)] = LOG10_SMALLEST_FLOAT
    z[from_p] = z_of_log10_p(log10_p)
    # An SE that is given but impossible marks a bad fit, unless it was only rounded to zero.
    se = stated.se[rows]
    possible = np.isnan(se) | ((se == 0) & (np.abs(beta) <= least_se * z))
    z[from_p & ~possible] = np.nan
    return z


def _warn_of_zero_p(gwas: ReportedParts, beta: Column) -> None:
    def rests_on_zero(
        log10_p: np.ndarray, beta: np.ndarray, se: np.ndarray, z: np.ndarray
    ) -> np.ndarray:
        return np.isinf(log10_p) & ~np.isnan(beta) & np.isnan(se) & np.isnan(z)

    has_zeros = anywhere(gwas.log10_p.map(np.isinf))
    if zeros := has_zeros and count(gwas.log10_p.map(rests_on_zero, beta, gwas.se, gwas.z)):
        log.warning(
            "%s: %d variants have p = 0 and no standard error or z. They get |z| = 38.5, the "
            "least that underflows.",
            *(gwas.path, zeros),
        )


def _without_unsigned(
    gwas: ReportedParts, stated: Parts[_Stated], drafts: Parts[_Draft], beta: Column
) -> tuple[Parts[_Draft], Column, Column]:
    """Zero is close enough only to a small z. For a larger one, gene tests take it for signal.

    Returns the drafts, their log10 p-values and their `_doubtful` rows.
    """
    step, coarse = cache(lambda: _least_positive(beta.map(np.abs))), 0
    shelves: list[Shelf] = [Shelf(gwas.folder) for _ in range(3)]
    for own, draft in zip(stated, drafts, strict=True):
        rows = np.flatnonzero((draft.sign == 0) & (draft.z == 0))
        size = np.fmin(np.abs(own.z[rows]), z_of_log10_p(own.log10_p[rows]))
        if np.isnan(size).any():
            coarse += int((np.isnan(size) & (step() > draft.se[rows])).sum())
        draft.z[rows[size >= Z_GAP]] = np.nan
        log10_p = log10_p_of_z(draft.z)
        found = draft, log10_p, _doubtful(own, draft, log10_p)
        for shelf, value in zip(shelves, found, strict=True):
            shelf.add(value)
    if coarse > max(MOST_DISAGREEING * sum(gwas.sizes), FEWEST_FOR_SIGNS):
        raise InputError(
            f"{gwas.path}: {gwas.column('beta', 'odds_ratio')} is rounded to no effect for "
            f"{coarse:,} variants, in steps above their standard error. Give more digits, "
            "or name a z-score or p-value, as in `columns: {p: NAME}`."
        )
    return shelves[0].parts(), shelves[1].parts(), shelves[2].parts()


def _doubtful(stated: _Stated, draft: _Draft, log10_p: np.ndarray) -> np.ndarray:
    """The rows whose z differs from the file's z or p."""
    gap, size = np.abs(stated.log10_p - log10_p), np.abs(draft.z)
    differs = (gap > NEGLIGIBLE * (0.5 + size) / LN_10) & np.isfinite(gap)
    differs |= np.abs(np.abs(stated.z) - size) > NEGLIGIBLE
    return np.flatnonzero(differs & (draft.sign != 0))


def _undo_rounding(
    gwas: ReportedParts,
    stated: Parts[_Stated],
    drafts: Parts[_Draft],
    log10_p: Column,
    doubtful: Column,
    floor: float,
) -> Iterable[tuple[_Draft, np.ndarray]]:
    """Where rounding explains why z differs from the file's z or p, take the more precise.

    The drafts and their log10 p-values are overwritten, so they can be gone through only once.
    """
    if not any(map(len, doubtful)):
        return zip(drafts, log10_p, strict=True)
    columns = drafts.map(lambda draft: draft.se), gwas.beta, gwas.odds_ratio
    errors = [rounding_error(column.map(getitem, doubtful), gwas.folder) for column in columns]
    found = stated.map(partial(_coarse, floor=floor), drafts, log10_p, doubtful, *errors)
    coarse = shelved(found, gwas.folder)
    z_error = rounding_error(coarse.map(lambda part: part.z), gwas.folder)
    p_error = error_of_log_p(
        coarse.map(lambda part: part.log10_p), gwas.folder, logged="neg_log10_p" in gwas.sources
    )
    return drafts.map(_most_precise, log10_p, coarse, z_error, p_error)


def _coarse(
    stated: _Stated,
    draft: _Draft,
    log10_p: np.ndarray,
    rows: np.ndarray,
    se_error: np.ndarray,
    beta_error: np.ndarray,
    ratio_error: np.ndarray,
    *,
    floor: float,
) -> _Coarse:
    beta, se, z, *_ = draft
    size, has_se = np.abs(z[rows]), ~np.isnan(se[rows] * beta[rows])
    of_ratio = ratio_error / stated.odds_ratio[rows]
    beta_error = np.where(np.isnan(stated.beta[rows]), of_ratio, beta_error)
    error = np.where(has_se, (beta_error + size * se_error) / (se[rows] - se_error), np.inf)
    coarse = error > NEGLIGIBLE
    beta_is_finer = (beta_error < size * se_error)[coarse]
    rows = rows[coarse]

    stated_z, stated_p = np.abs(stated.z[rows]), stated.log10_p[rows]
    # A z that someone computed from the rounded numbers only looks precise.
    stated_z[np.isclose(stated_z, np.abs(beta[rows] / se[rows]), rtol=1e-5)] = np.nan
    # Unless it is a usual floor, the least p-value is simply the top hit's.
    usual = (stated_p % 1 == 0) | (stated_p < -300) | (np.abs(stated_p - LOG10_EPSILON) < 0.01)
    stated_p[usual & _is_floored(stated_p, log10_p[rows], floor)] = np.nan
    return _Coarse(rows, error[coarse], beta_is_finer, stated_z, stated_p)


def _most_precise(
    draft: _Draft, log10_p: np.ndarray, coarse: _Coarse, z_error: np.ndarray, p_error: np.ndarray
) -> tuple[_Draft, np.ndarray]:
    (beta, se, z, sign, _), rows, error = draft, coarse.rows, coarse.error
    size, z_of_p = np.abs(z[rows]), z_of_log10_p(coarse.log10_p)
    for rival, rival_error in [(coarse.z, z_error), (z_of_p, p_error / hazard(z_of_p))]:
        better = (rival_error < error) & (np.abs(rival - size) <= error + rival_error)
        better &= np.isfinite(rival)
        size[better], error[better] = rival[better], rival_error[better]

    changed = size != np.abs(z[rows])
    rows, beta_is_finer = rows[changed], (coarse.beta_is_finer & (size > 0))[changed]
    z[rows] = sign[rows] * size[changed]
    log10_p[rows] = log10_p_of_z(z[rows])
    se[rows] = np.where(beta_is_finer, beta[rows] / z[rows], se[rows])
    beta[rows] = np.where(np.isnan(se[rows]), beta[rows], z[rows] * se[rows])
    return draft, log10_p


def _is_floored(stated: np.ndarray, log10_p: np.ndarray, floor: float) -> np.ndarray:
    """Files floor their p-values, which is no disagreement. `floor` is the least of the file."""
    return (stated <= max(floor, -300) if floor < -15 else False) & (log10_p < stated)


def _has_negatives(values: Column) -> bool:
    return anywhere(part < 0 for part in values)


def _is_blank(values: Column) -> bool:
    return all(np.isnan(part).all() for part in values)


def _refuse_opposite_signs(gwas: ReportedParts, beta: Column) -> None:
    if "z" not in gwas.sources or not (_has_negatives(gwas.z) and _has_negatives(beta)):
        return
    clear = opposite = 0
    for own, stated in zip(beta, gwas.z, strict=True):
        telling = (np.abs(stated) > 1) & (np.abs(own) > 0)
        clear += int(telling.sum())
        opposite += int((telling & (own * stated < 0)).sum())
    if opposite > MOST_DISAGREEING * clear:
        effect, z = gwas.column("beta", "odds_ratio"), gwas.column("z")
        raise InputError(
            f"{gwas.path}: {effect} and {z} have opposite signs for {opposite:,} of "
            f"{clear:,} variants, so they count different alleles. Keep the one that is "
            "for the effect allele, with `columns: {z: none}` or `columns: {z: " + z + "}`."
        )


def _refuse_odds_ratios(gwas: ReportedParts, beta: Column, z: Column) -> None:
    if "beta" not in gwas.sources or _has_negatives(beta) or _is_blank(gwas.beta):
        return

    def misfits(beta: np.ndarray, z: np.ndarray, se: np.ndarray, log10_p: np.ndarray) -> np.ndarray:
        """How far z is from that of p, if the effects are betas and if they are ratios."""
        rows = np.isfinite(beta) & (se > 0) & np.isfinite(log10_p)
        readings = [z[rows], np.abs(np.log(beta[rows])) / se[rows]]
        return np.abs(readings - z_of_log10_p(log10_p[rows]))

    gaps = shelved(beta.map(misfits, z, gwas.se, gwas.log10_p), gwas.folder)
    finite = beta.map(lambda part: part[np.isfinite(part)])
    if any(part.size for part in gaps):
        as_beta, as_ratio = (median(gaps.map(itemgetter(reading))) for reading in range(2))
        are_ratios = as_beta > max(Z_GAP, 2 * as_ratio)
    else:
        are_ratios = sum(map(len, finite)) >= FEWEST_FOR_RATIOS and 0.8 < median(finite) < 1.25
    if are_ratios:
        name = gwas.column("beta")
        raise InputError(
            f"{gwas.path}: column {name} looks like odds ratios: no value is negative and the "
            f"median is {median(finite):.3g}. Add `columns: {{odds_ratio: {name}}}` to "
            "the trait."
        )


def _question_signs(gwas: ReportedParts, beta: Column, z: Column) -> None:
    if _has_negatives(z) or count(part > 0 for part in z) < FEWEST_FOR_SIGNS:
        return
    if _is_blank(beta):
        raise InputError(
            f"{gwas.path}: column {gwas.column('z')} is never negative, so it is not a signed "
            "z-score. Name a signed column, as in `columns: {beta: NAME}`."
        )
    log.warning(
        "%s: no effect in %s is negative. That is right only if the study lists the "
        "trait-increasing allele as %s.",
        *(gwas.path, gwas.column("beta", "odds_ratio"), gwas.column("effect_allele")),
    )


def _following_p(
    gwas: ReportedParts, drafts: Iterable[tuple[_Draft, np.ndarray]], floor: float
) -> Iterator[TraitEffects]:
    """The effects, in which a |z| that is clearly above that of its p-value becomes the latter.

    There the p-value comes from a better test (Student's t, Firth, saddlepoint) or the row is
    damaged. Either way the smaller |z| is the safe one. The last part is followed by the verdict.
    """
    start = compared = disagreeing = overstated = 0
    example = ""
    for ((beta, se, z, _, without_se), log10_p), stated in zip(drafts, gwas.log10_p, strict=True):
        gap, floored = np.abs(stated - log10_p), _is_floored(stated, log10_p, floor)
        rows = np.flatnonzero((gap > 0.2) & ~floored & np.isfinite(stated))
        z_of_p = z_of_log10_p(stated[rows])
        excess = (np.abs(z[rows]) - z_of_p) / (Z_GAP + Z_GAP_SHARE * z_of_p)
        apart, rows = rows[np.abs(excess) > 1], rows[excess > 1]
        for row in apart[: not example]:
            example = (
                f"Row {start + row + 1} has z = {z[row]:.3g}, which means "
                f"p = {10 ** log10_p[row]:.2g}, not {10 ** stated[row]:.2g}."
            )
        start, compared = start + len(z), compared + int(np.isfinite(gap).sum())
        disagreeing, overstated = disagreeing + len(apart), overstated + len(rows)
        z[rows], log10_p[rows] = np.sign(z[rows]) * z_of_p[excess > 1], stated[rows]

        rows = np.concatenate([np.flatnonzero(without_se), rows])
        implied = beta[rows] / z[rows]
        se[rows] = np.where(np.isfinite(implied) & (implied > 0), implied, se[rows])
        beta[rows] = z[rows] * se[rows]
        yield TraitEffects(beta, se, z, log10_p)
    if disagreeing > max(MOST_DISAGREEING * compared, 1):
        role = "neg_log10_p" if "neg_log10_p" in gwas.sources else "p"
        raise InputError(
            f"{gwas.path}: the effects disagree with column {gwas.column(role)} for "
            f"{disagreeing:,} of {compared:,} variants. {example} Check that "
            "the standard error is on the scale of beta (or of the log odds ratio), and name the "
            f"right columns under `columns`. If p is from another test, add `{role}: none` there."
        )
    if overstated:
        log.warning(
            "%s: for %d of %d variants the effect is clearly stronger than the p-value allows. "
            "Their z follows the p-value.",
            *(gwas.path, overstated, compared),
        )
