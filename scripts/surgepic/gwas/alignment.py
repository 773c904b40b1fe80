"""Aligning a GWAS to its LD panel."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.errors import FilePath
from surgepic.file_names import in_natural_order
from surgepic.genome.join_checks import require_joined
from surgepic.genome.joining import NOT_CARRIED, Builds, record_not_carried
from surgepic.genome.matching import Match, Outcome, settle_strands
from surgepic.genome.regions import AUTOSOMES
from surgepic.genome.variants import (
    VARIANT_COLUMNS,
    chromosomes_in_words,
    chromosomes_of,
    codes_in,
    is_placed,
    labels,
    minor_frequency,
)
from surgepic.gwas.candidates import in_part, join_parts
from surgepic.gwas.effects import standard_error
from surgepic.gwas.frequencies import disagreeing, is_minor_frequency
from surgepic.gwas.sorting import plan_stretches, positions_of, stretches, take, with_columns
from surgepic.gwas.tally import Tally
from surgepic.ledger import Ledger
from surgepic.parts import Column, Parts, shelved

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
    sumstats: Parts[pd.DataFrame],
    panel: Panel,
    folder: FilePath | None,
    *,
    path: str,
    frequency_column: str,
    ledger: Ledger,
) -> tuple[Parts[pd.DataFrame], pd.DataFrame]:
    """The GWAS with positions filled in from the panel, and its part that matches the panel.

    The latter has the panel's IDs, alleles and order, `panel_row panel_frequency z se n`, and no
    missing value.
    """
    names, columns = (path, panel.name), [*VARIANT_COLUMNS, MINOR, "z", "se", "n"]
    joined = join_parts(sumstats, panel.variants, panel.builds, columns, folder)
    match = joined.match
    require_joined(match, joined.near, panel.variants, joined.builds, names, joined.rest)
    near = correct_frequency_label(joined.near, panel.variants, match, path, frequency_column)
    if near is not joined.near:
        sumstats = sumstats.map(_as_minor)
    settled = settle_strands(
        match, near[FREQUENCY].to_numpy(), panel.variants[FREQUENCY].to_numpy()
    )
    record_not_carried(ledger, "build", panel.variants, match.reference_outcome, of=panel.name)
    _record_unmatched(sumstats, joined.faults, near.index, settled.outcome, panel, ledger)
    if places := _panel_places(near, panel.variants, match, panel.builds):
        sumstats = _sorted_again(sumstats, near.index.to_numpy()[places.rows], places, folder)
    settled = settled.select(np.argsort(settled.reference_rows, kind="stable"))
    numbers = near[near.columns.difference(VARIANT_COLUMNS[:5])]
    del joined, match, near, places  # each is as long as the panel
    aligned, kept = _oriented(numbers, panel, settled, path, ledger)
    del numbers, settled
    aligned = _without_small_samples(aligned, kept, path, ledger)
    warn_of_lacking(chromosomes_of(aligned), chromosomes_of(panel.variants), names)
    return sumstats, aligned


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
        return _as_minor(sumstats)
    return sumstats


def _as_minor(sumstats: pd.DataFrame) -> pd.DataFrame:
    return with_columns(sumstats, **{MINOR: sumstats[FREQUENCY], FREQUENCY: np.nan})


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
    sumstats: Parts[pd.DataFrame],
    faults: Column,
    near: pd.Index,
    near_outcome: np.ndarray,
    panel: Panel,
    ledger: Ledger,
) -> None:
    lost = {kind: Tally("build", reason) for kind, reason in NOT_CARRIED.items()}
    elsewhere = Tally("chromosome", "on a chromosome that the panel does not list")
    unmatched = {kind: Tally(*words) for kind, words in REASONS.items()}
    left, rows = 0, near.to_numpy()
    for part, fault in zip(sumstats, faults, strict=True):
        outcome, own = fault.copy(), in_part(rows, part)
        outcome[rows[own] - part.index[0]] = near_outcome[own]
        unlisted = codes_in(part["chrom"], pd.Index(["", *panel.chromosomes])) < 0
        unlisted &= outcome == Outcome.ABSENT
        elsewhere.add(part, np.flatnonzero(unlisted))
        for kind, tally in (lost | unmatched).items():
            tally.add(part, np.flatnonzero((outcome == np.int8(kind)) & ~unlisted))
        left += len(part)
    for tally in [*(one for one in lost.values() if one.removed), elsewhere, *unmatched.values()]:
        left = tally.record(ledger, left)


def _oriented(
    sumstats: pd.DataFrame, panel: Panel, match: Match, path: str, ledger: Ledger
) -> tuple[pd.DataFrame, np.ndarray]:
    """A row for each pair, and whether it is kept."""
    aligned = take(panel.variants, match.reference_rows)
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
    found = {FREQUENCY: frequency, "panel_frequency": panel_frequency, "z": z * match.sign}
    return with_columns(aligned, **found, se=_complete_se(se, frequency, n), n=n), ~apart


def _without_small_samples(
    aligned: pd.DataFrame, kept: np.ndarray, path: str, ledger: Ledger
) -> pd.DataFrame:
    """Neighbours tested in different people correlate less than LD says, which inflates Q.

    Rare variants stay: they are only summed, and meta-analyses seldom have them in every study.
    """
    n, frequency = aligned["n"].to_numpy(), aligned[FREQUENCY].to_numpy()
    common = kept & (frequency > RARE) & (frequency < 1 - RARE)
    small = common & (n < LEAST_SAMPLE_SHARE * np.median(n[common])) if common.any() else common
    reason = "common, but tested in under two thirds of the median sample size"
    examples = labels(aligned, np.flatnonzero(small))
    ledger.record("variants", "small sample", kept.sum(), small.sum(), reason, examples)
    if small.any():
        log.warning("%s: gene tests leave out %d variants that are %s.", path, small.sum(), reason)
    rows = np.flatnonzero(kept & ~small)
    return pd.DataFrame(
        {name: aligned.pop(name).array.take(rows) for name in list(aligned)}, copy=False
    )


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
    """Give the variants that matched by ID alone their positions, and sort again."""
    places = _panel_places(sumstats, variants, match, builds)
    return _by_site(places.given_to(sumstats, places.rows)) if places else sumstats


@dataclass(frozen=True)
class _Places:
    """Where the panel has some rows of a GWAS."""

    rows: np.ndarray
    chrom: pd.Categorical  # with the chromosomes of both
    pos: np.ndarray

    def given_to(
        self, table: pd.DataFrame, rows: np.ndarray, which: slice = slice(None)
    ) -> pd.DataFrame:
        names = self.chrom.categories
        chrom, pos = codes_in(table["chrom"], names), table["pos"].to_numpy().copy()
        chrom[rows], pos[rows] = self.chrom.codes[which], self.pos[which]
        return with_columns(table, chrom=pd.Categorical.from_codes(chrom, names), pos=pos)


def _panel_places(
    sumstats: pd.DataFrame, variants: pd.DataFrame, match: Match, builds: Builds
) -> _Places | None:
    """Not across builds: later joins take every position to be on the trait's."""
    lacking = match.select(~is_placed(sumstats)[match.query_rows])
    if builds.differ or not len(lacking.query_rows):
        return None
    names = pd.Index(in_natural_order({"", *chromosomes_of(sumstats), *chromosomes_of(variants)}))
    chrom = codes_in(variants["chrom"], names)[lacking.reference_rows]
    pos = variants["pos"].to_numpy()[lacking.reference_rows]
    return _Places(lacking.query_rows, pd.Categorical.from_codes(chrom, names), pos)


def _sorted_again(
    sumstats: Parts[pd.DataFrame], rows: np.ndarray, places: _Places, folder: FilePath | None
) -> Parts[pd.DataFrame]:
    """`with_panel_positions` for parts, where the `places` are those of these rows of the whole."""

    def placed(part: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
        own = in_part(rows, part)
        table = places.given_to(part, rows[own] - part.index[0], own)
        return table, is_placed(table)

    def in_order() -> Iterator[pd.DataFrame]:
        parts = sumstats.map(placed)
        # Those that still have no position come first, in the order that they have.
        yield from (take(table, np.flatnonzero(~has)) for table, has in parts if not has.all())
        moving = parts.map(lambda part: take(part[0], np.flatnonzero(part[1])))
        every = ((table, np.arange(len(table))) for table in moving)
        yield from map(_by_site, stretches(every, plan_stretches(moving), folder))

    return shelved(in_order(), folder)


def _by_site(table: pd.DataFrame) -> pd.DataFrame:
    return take(table, np.argsort(positions_of(table), kind="stable"))
