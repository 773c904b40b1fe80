"""From the rows of a GWAS file to its valid, distinct variants."""

import logging
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import InputError
from surgepic.genome.matching import ALLELES
from surgepic.genome.sumstats import Reported, ReportedParts
from surgepic.gwas.effects import derive_effects
from surgepic.gwas.sample_sizes import sample_sizes
from surgepic.gwas.sorting import plan_stretches, sites_of, stretches, take
from surgepic.gwas.tally import Tally
from surgepic.ledger import Ledger
from surgepic.parts import Column, Parts, constant, count, extremes, shelved

ADDITIVE = "ADD"
REASONS = {
    "test": "a covariate's or a non-additive test",
    "flag": "a flag of failure from the tool that tested them",
    "imputation": "an imputation quality under `min_imputation_r2`",
    "identity": "neither an ID nor a position",
    "alleles": "missing, equal or unreadable alleles",
    "effect": "no usable effect and standard error, z or p",
}
MANY_INVALID = 0.05
MOST_CONFLICTING = 0.5
MOST_IMPOSSIBLE_FREQUENCIES = 0.01

log = logging.getLogger(__name__)


def validate(
    gwas: Reported, *, n: float | None, ledger: Ledger, min_imputation_r2: float = 0
) -> pd.DataFrame:
    """`valid_parts`, for rows that are all in memory."""
    parts = valid_parts(gwas.as_one_part(), n=n, ledger=ledger, min_imputation_r2=min_imputation_r2)
    return pd.concat(list(parts), ignore_index=True)


def valid_parts(
    gwas: ReportedParts, *, n: float | None, ledger: Ledger, min_imputation_r2: float = 0
) -> Parts[pd.DataFrame]:
    """The valid variants, sorted by position, whatever the order of the file.

    Columns: the variant columns, `minor_allele_frequency` (only where the file gives that
    instead), `beta se z log10_p n`. `n` is the config's. The index runs on from part to part.
    """
    # Negative values are codes for missing.
    poorly_imputed = gwas.info.map(lambda info: (info >= 0) & (info < min_imputation_r2))
    unwanted = _not_additive(gwas).map(lambda *fails: fails, gwas.flagged, poorly_imputed)
    effects = derive_effects(gwas, unwanted.map(lambda fails: ~np.any(fails, axis=0)))
    frequency = _possible_frequencies(gwas, gwas.frequency)
    numbers = {"effect_allele_frequency": frequency, "n": sample_sizes(gwas, n, ledger)}
    if "minor_allele_frequency" in gwas.sources and all(np.isnan(f).all() for f in frequency):
        numbers["minor_allele_frequency"] = _possible_frequencies(gwas, gwas.minor_frequency)
    tallies = [Tally(step, reason) for step, reason in REASONS.items()]

    def sifted() -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
        parts = zip(gwas.variants, effects, unwanted, *numbers.values(), strict=True)
        for variants, effect, fails, *values in parts:
            own = dict(zip(numbers, values, strict=True))
            first = {"effect_allele_frequency": own.pop("effect_allele_frequency")}
            table = pd.DataFrame({**variants, **first, **vars(effect), **own}, copy=False)
            kept = np.ones(len(table), dtype=bool)
            for tally, failed in zip(tallies, [*fails, *_invalid(table, gwas)], strict=True):
                tally.add(table, np.flatnonzero(kept & failed))
                kept &= ~failed
            yield table, np.flatnonzero(kept)
        _record(tallies, gwas, ledger)

    valid = stretches(sifted(), plan_stretches(gwas.variants), gwas.folder)
    return shelved(_distinct(valid, gwas.path, ledger), gwas.folder)


def _record(tallies: list[Tally], gwas: ReportedParts, ledger: Ledger) -> None:
    left = sum(gwas.sizes)
    for tally in tallies:
        removed, reason = tally.removed, tally.reason
        before, left = left, tally.record(ledger, left)
        if tally.step != "test" and removed > MANY_INVALID * before:
            log.warning("%s: %d of %d rows have %s.", gwas.path, removed, before, reason)
        if not left:
            raise InputError(
                f"{gwas.path}: no variant is left, as {removed:,} rows have {reason}. The "
                f"columns were read as {gwas.sources}. Correct that under the trait's `columns`."
            )


def _not_additive(gwas: ReportedParts) -> Column:
    if gwas.tests is None:
        return constant(False, gwas.sizes)
    written = dict.fromkeys(name for part in gwas.tests for name in part.categories)
    names = [name.upper() for name in written]
    if ADDITIVE not in names and not (len(names) == 1 and names[0].startswith(ADDITIVE)):
        raise InputError(
            f"{gwas.path}: column {gwas.column('test')} holds {', '.join(names[:5])} but no "
            f"{ADDITIVE}. Give the results of the additive test."
        )
    wanted = ADDITIVE if ADDITIVE in names else names[0]
    return gwas.tests.map(lambda part: (part.categories.str.upper() != wanted)[part.codes])


def _invalid(table: pd.DataFrame, gwas: ReportedParts) -> Iterator[np.ndarray]:
    """The rows that fail each of the last three REASONS."""
    unplaced = (table["chrom"].array == "") | (table["pos"].to_numpy() == 0)
    unplaced[unplaced] = table["variant_id"].array[unplaced] == ""
    yield unplaced
    effect, other = (pa.array(table[name]) for name in ALLELES)
    no_pair = pc.or_(pc.equal(effect, ""), pc.equal(effect, other))
    if gwas.sources.keys() & {"other_allele", "ref"}:
        no_pair = pc.or_(no_pair, pc.equal(other, ""))
    yield no_pair.to_numpy(zero_copy_only=False)
    yield table["z"].isna().to_numpy()


def _possible_frequencies(gwas: ReportedParts, frequency: Column) -> Column:
    """Codes for missing (-9) and values rounded to 0 or 1 become NaN."""
    if count(part > 1 for part in frequency) / sum(gwas.sizes) > MOST_IMPOSSIBLE_FREQUENCIES:
        role = next(role for role, name in gwas.sources.items() if name == gwas.frequency_column)
        raise InputError(
            f"{gwas.path}: column {gwas.frequency_column} holds {extremes(frequency)[1]:g}, which "
            f"is not a frequency. Divide percentages by 100, or add `columns: {{{role}: none}}`."
        )
    return frequency.map(lambda part: np.where((part > 0) & (part < 1), part, np.nan))


def _distinct(tables: Iterable[pd.DataFrame], path: str, ledger: Ledger) -> Iterator[pd.DataFrame]:
    """Each stretch in order of position: one of each row that repeats, and none that conflict."""
    repeats, done = Tally("repeats", "repeats a row"), 0
    conflicts = Tally("duplicates", "listed more than once, with different effects")
    for table in tables:
        if len(rows := _distinct_rows(table, repeats, conflicts)):
            distinct = take(table, rows)
            distinct.index += done
            done += len(rows)
            yield distinct
    before = repeats.record(ledger, done + repeats.removed + conflicts.removed)
    conflicts.record(ledger, before)
    if conflicts.removed > MOST_CONFLICTING * before:
        raise InputError(
            f"{path}: {conflicts.removed:,} of {before:,} rows are variants {conflicts.reason}, "
            f"such as {conflicts.examples[0]}. If the file holds several traits or models, keep "
            "the rows of one."
        )


def _distinct_rows(table: pd.DataFrame, repeats: Tally, conflicts: Tally) -> np.ndarray:
    sites = sites_of(table)
    rows = np.argsort(sites) if (sites[1:] < sites[:-1]).any() else np.arange(len(table))
    tied = np.diff(sites[rows]) == 0
    if not tied.any():
        return rows
    places = np.flatnonzero(np.append(tied, False) | np.insert(tied, 0, False))
    sharing = np.sort(rows[places])  # so that the file's order settles a tie in every key
    shared = _sorted_within_sites(table, sharing, sites[sharing])
    rows[places] = shared["row"]

    variant = ["site", "first", "second"]
    repeated = shared.duplicated([*variant, "z"]).to_numpy()
    conflicting = np.zeros(len(shared), dtype=bool)
    conflicting[~repeated] = shared[~repeated].duplicated(variant, keep=False)
    repeats.add(table, rows[places[repeated]])
    conflicts.add(table, rows[places[conflicting]])
    return np.delete(rows, places[repeated | conflicting])


def _sorted_within_sites(table: pd.DataFrame, rows: np.ndarray, sites: np.ndarray) -> pd.DataFrame:
    """The rows that share a site, with alleles and z in a form that is equal for repeats."""
    shared = take(table, rows)
    alleles = [pa.array(shared[name]) for name in ALLELES]
    both = pa.chunked_array([chunk for own in alleles for chunk in pa.chunked_array(own).chunks])
    effect, other = pc.rank(both, tiebreaker="dense").to_numpy().reshape(2, -1)
    lengths = pc.utf8_length(both).to_numpy().reshape(2, -1)
    # A/AT and AT/A can be an insertion and a deletion at one site, so only SNPs are turned.
    turned = (effect > other) & (lengths[0] == lengths[1])
    shared = shared.assign(
        row=rows,
        site=sites,
        turned=turned,
        first=np.where(turned, other, effect),
        second=np.where(turned, effect, other),
        z=np.where(turned, -shared["z"], shared["z"]).round(9),
    )
    keys = [
        "site",
        "first",
        "second",
        "z",
        "variant_id",
        "turned",
        "n",
        "se",
        "effect_allele_frequency",
    ]
    ranked = pa.Table.from_pandas(shared[keys], preserve_index=False)
    return shared.take(pc.sort_indices(ranked, [(key, "ascending") for key in keys]).to_numpy())
