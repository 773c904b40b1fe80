"""Aligning a GWAS to its LD panel."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.file_names import in_natural_order
from surgepic.genome.join_checks import require_joined
from surgepic.genome.joining import Builds, join_variants, record_not_carried
from surgepic.genome.matching import Match, Outcome, settle_strands
from surgepic.genome.regions import AUTOSOMES
from surgepic.genome.variants import (
    chromosomes_in_words,
    chromosomes_of,
    codes_in,
    is_placed,
    labels,
    minor_frequency,
    site_keys,
)
from surgepic.gwas.effects import standard_error
from surgepic.gwas.frequencies import disagreeing, is_minor_frequency
from surgepic.ledger import Ledger

FREQUENCY = "effect_allele_frequency"
MINOR = "minor_allele_frequency"
RARE, LEAST_SAMPLE_SHARE = 0.01, 2 / 3
REASONS = {
    Outcome.ABSENT: ("panel", "not in the panel"),
    Outcome.OTHER_ALLELES: ("panel alleles", "the panel has other alleles"),
    Outcome.AMBIGUOUS: ("panel match", "fits several variants, or competes with another row"),
    Outcome.UNKNOWN_STRAND: ("strand", "A/T or C/G, and the frequencies do not settle the strand"),
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Panel:
    """An LD reference without its genotypes."""

    name: str
    variants: pd.DataFrame  # the variant columns and `panel_row`, by chromosome and row
    people: int
    chromosomes: list[str]  # those configured
    builds: Builds  # the trait's and its own


def align(
    sumstats: pd.DataFrame, panel: Panel, *, path: str, frequency_column: str, ledger: Ledger
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The GWAS with positions filled in from the panel, and its part that matches the panel.

    The latter has the panel's IDs, alleles and order, `panel_row panel_frequency z se n`, and no
    missing value.
    """
    match = join_variants(sumstats, panel.variants, panel.builds, need_sign=False)
    names = (path, panel.name)
    require_joined(match, sumstats, panel.variants, panel.builds, names)
    sumstats = correct_frequency_label(sumstats, panel.variants, match, path, frequency_column)
    frequencies = sumstats[FREQUENCY].to_numpy(), panel.variants[FREQUENCY].to_numpy()
    settled = settle_strands(match, *frequencies)
    record_not_carried(ledger, "build", panel.variants, match.reference_outcome, of=panel.name)
    _record_unmatched(sumstats, settled.outcome, panel, ledger)
    settled = settled.select(np.argsort(settled.reference_rows, kind="stable"))
    aligned = _without_small_samples(
        _oriented(sumstats, panel, settled, path, ledger), path, ledger
    )
    warn_of_lacking(chromosomes_of(aligned), chromosomes_of(panel.variants), names)
    return with_panel_positions(sumstats, panel.variants, match, panel.builds), aligned


def warn_of_lacking(ours: Iterable[str], panel: Iterable[str], names: tuple[str, str]) -> None:
    """Name the panel's autosomes that are not among the GWAS's."""
    if lacking := set(panel).intersection(AUTOSOMES).difference(ours):
        log.warning(
            "%s has no variant of %s on %s, so no gene is tested there. Check that the file is "
            "whole.",
            *(*names, chromosomes_in_words(lacking)),
        )


def correct_frequency_label(
    sumstats: pd.DataFrame, variants: pd.DataFrame, match: Match, path: str, column: str
) -> pd.DataFrame:
    """Move the frequency to `minor_allele_frequency` if the panel shows that it is that."""
    sure = match.select(~match.palindromic)
    ours = sumstats[FREQUENCY].to_numpy()[sure.query_rows]
    theirs = _of_allele(variants[FREQUENCY].to_numpy()[sure.reference_rows], sure.sign)
    if is_minor_frequency(ours, theirs, path=path, column=column):
        return sumstats.assign(**{MINOR: sumstats[FREQUENCY], FREQUENCY: np.nan})
    return sumstats


def _own_frequency(sumstats: pd.DataFrame, match: Match, panel_frequency: np.ndarray) -> np.ndarray:
    """For each pair, the GWAS's frequency of the panel's effect allele, or NaN."""
    if MINOR not in sumstats:
        return _of_allele(sumstats[FREQUENCY].to_numpy()[match.query_rows], match.sign)
    given = sumstats[MINOR].to_numpy()[match.query_rows]
    return _of_allele(minor_frequency(given), np.where(panel_frequency > 0.5, -1, 1))


def _of_allele(frequency: np.ndarray, sign: np.ndarray) -> np.ndarray:
    # Rounded, so that 1 - 0.99 is as rare as 0.01 is.
    return np.where(sign > 0, frequency, 1 - frequency).round(14)


def _record_unmatched(
    sumstats: pd.DataFrame, outcome: np.ndarray, panel: Panel, ledger: Ledger
) -> None:
    unlisted = codes_in(sumstats["chrom"], pd.Index(["", *panel.chromosomes])) < 0
    unlisted &= outcome == Outcome.ABSENT
    steps = [("chromosome", "on a chromosome that the panel does not list", unlisted)]
    steps += [(*words, (outcome == kind) & ~unlisted) for kind, words in REASONS.items()]
    left = record_not_carried(ledger, "build", sumstats, outcome).sum()
    for step, reason, removed in steps:
        rows = np.flatnonzero(removed)
        ledger.record("variants", step, left, len(rows), reason, labels(sumstats, rows))
        left -= len(rows)


def _oriented(
    sumstats: pd.DataFrame, panel: Panel, match: Match, path: str, ledger: Ledger
) -> pd.DataFrame:
    aligned = panel.variants.take(match.reference_rows)
    panel_frequency = aligned[FREQUENCY].to_numpy()
    frequency = _own_frequency(sumstats, match, panel_frequency)
    apart = disagreeing(frequency, panel_frequency, people=panel.people, names=(path, panel.name))
    reason = "allele frequency far from the panel's"
    examples = labels(aligned, np.flatnonzero(apart))
    ledger.record("variants", "panel frequency", len(apart), apart.sum(), reason, examples)
    if (borrowed := np.isnan(frequency)).any():
        log.warning(
            "%s: %d of %d matched variants have no allele frequency, so the panel's is used.",
            *(path, borrowed.sum(), len(borrowed)),
        )
        reason = "where missing, the panel's is used"
        ledger.record("variants", "frequency", (~apart).sum(), 0, reason)
    frequency = np.where(borrowed, panel_frequency, frequency)
    z, se, n = (sumstats[name].to_numpy()[match.query_rows] for name in ("z", "se", "n"))
    aligned[FREQUENCY], aligned["panel_frequency"] = frequency, panel_frequency
    aligned["z"], aligned["se"], aligned["n"] = z * match.sign, _complete_se(se, frequency, n), n
    return aligned[~apart]


def _without_small_samples(aligned: pd.DataFrame, path: str, ledger: Ledger) -> pd.DataFrame:
    """Neighbours tested in different people correlate less than LD says, which inflates Q.

    Rare variants stay: they are only summed, and meta-analyses seldom have them in every study.
    """
    n, frequency = aligned["n"].to_numpy(), aligned[FREQUENCY].to_numpy()
    common = (frequency > RARE) & (frequency < 1 - RARE)
    small = common & (n < LEAST_SAMPLE_SHARE * np.median(n[common])) if common.any() else common
    reason = "common, but tested in under two thirds of the median sample size"
    examples = labels(aligned, np.flatnonzero(small))
    ledger.record("variants", "small sample", len(small), small.sum(), reason, examples)
    if small.any():
        log.warning("%s: gene tests leave out %d variants that are %s.", path, small.sum(), reason)
    return aligned[~small].reset_index(drop=True)


def _complete_se(se: np.ndarray, frequency: np.ndarray, n: np.ndarray) -> np.ndarray:
    """Burden tests weigh by 1 / SE, so a missing one is derived, on the scale of the others."""
    missing = np.isnan(se)
    if not missing.any():
        return se
    expected = standard_error(frequency, n)
    scale = 1.0 if missing.all() else np.median((se / expected)[~missing])
    return np.where(missing, scale * expected, se)


def with_panel_positions(
    sumstats: pd.DataFrame, variants: pd.DataFrame, match: Match, builds: Builds
) -> pd.DataFrame:
    """Give the variants that matched by ID alone their positions, and sort again.

    Not across builds: later joins take every position to be on the trait's.
    """
    lacking = match.select(~is_placed(sumstats)[match.query_rows])
    if builds.differ or not len(lacking.query_rows):
        return sumstats
    names = {"", *chromosomes_of(sumstats), *chromosomes_of(variants)}
    chromosomes = pd.Index(in_natural_order(names))
    chrom, pos = codes_in(sumstats["chrom"], chromosomes), sumstats["pos"].to_numpy().copy()
    chrom[lacking.query_rows] = codes_in(variants["chrom"], chromosomes)[lacking.reference_rows]
    pos[lacking.query_rows] = variants["pos"].to_numpy()[lacking.reference_rows]
    placed = sumstats.assign(chrom=pd.Categorical.from_codes(chrom, chromosomes), pos=pos)
    order = np.argsort(site_keys(placed, chromosomes), kind="stable")
    return placed.take(order).reset_index(drop=True)
