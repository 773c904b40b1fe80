"""Matching two sets of variants, one to one."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.genome.alleles import compare_alleles, strand_sign
from surgepic.genome.variants import chromosomes_of, site_keys

ALLELES = ["effect_allele", "other_allele"]
PAIR_FIELDS = ("query_rows", "reference_rows", "sign", "palindromic")
# Two tables list alleles in a fixed order if so many of at least so many pairs run the same way.
FIXED_ORDER_SHARE, FIXED_ORDER_PAIRS = 0.95, 100


class Outcome(IntEnum):
    """What became of a query variant."""

    MATCHED = 0
    ABSENT = 1
    OTHER_ALLELES = 2  # its position or ID is there, but not with these alleles
    AMBIGUOUS = 3  # several rows fit, as with an insertion and a deletion at one site
    UNKNOWN_STRAND = 4
    # Only across genome builds:
    NO_RSID = 5
    UNMAPPED = 6
    SEVERAL_PLACES = 7
    OTHER_CHROMOSOME = 8
    REVERSED_INDEL = 9


@dataclass(frozen=True)
class Match:
    """An entry for each pair, in the order of the query, and an `Outcome` for each query row."""

    query_rows: np.ndarray
    reference_rows: np.ndarray
    sign: np.ndarray  # turns the query's effect into that of the reference's effect allele
    palindromic: np.ndarray
    outcome: np.ndarray
    reference_outcome: np.ndarray | None = None  # across builds, which can lose rows of either

    def select(self, pairs: np.ndarray) -> "Match":
        """Keep these pairs, given as a mask or in a new order."""
        return replace(self, **{name: getattr(self, name)[pairs] for name in PAIR_FIELDS})

    def join(self, more: "Match") -> "Match":
        both = {name: np.append(getattr(self, name), getattr(more, name)) for name in PAIR_FIELDS}
        return replace(self, **both)


def match_variants(
    query: pd.DataFrame, reference: pd.DataFrame, *, need_sign: bool = True
) -> Match:
    """Match by position and alleles, then what is left by ID and alleles.

    Alleles may be swapped or on the other strand. With `need_sign`, an A/T or C/G SNP is kept
    only where both tables' `effect_allele_frequency` settles its strand.
    """
    outcome = np.full(len(query), Outcome.ABSENT, dtype=np.int8)
    chromosomes = chromosomes_of(reference)
    sites = site_keys(query, chromosomes), site_keys(reference, chromosomes)
    by_site = _fitting(query, reference, *_equal_keys(*sites), outcome)
    by_id = _fitting(query, reference, *_equal_ids(query, reference, by_site), outcome)
    match = _without_reversed_indels(by_site.join(by_id), query, reference)
    match = _one_to_one(match, query, reference)
    if not need_sign:
        return match
    frequencies = (table["effect_allele_frequency"].to_numpy() for table in (query, reference))
    return settle_strands(match, *frequencies)


def settle_strands(match: Match, frequency: np.ndarray, reference_frequency: np.ndarray) -> Match:
    """Orient palindromic SNPs by their frequencies, and drop those that stay in doubt."""
    pairs = match.select(match.palindromic)
    sign, outcome = match.sign.copy(), match.outcome.copy()
    sign[match.palindromic] = strand_sign(
        frequency[pairs.query_rows], reference_frequency[pairs.reference_rows]
    )
    outcome[match.query_rows[sign == 0]] = Outcome.UNKNOWN_STRAND
    return replace(match, sign=sign, outcome=outcome).select(sign != 0)


def _equal_keys(query: np.ndarray, reference: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of rows with the same key. Negative keys equal nothing."""
    order = np.argsort(reference, kind="stable")
    ordered = np.append(reference[order], np.iinfo(np.int64).max)
    rows = np.flatnonzero(query >= 0)
    starts = np.searchsorted(ordered, query[rows])
    found = ordered[starts] == query[rows]
    rows, starts = rows[found], starts[found]
    counts = np.searchsorted(ordered, query[rows], side="right") - starts
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(rows, counts), order[np.repeat(starts, counts) + within]


def _equal_ids(
    query: pd.DataFrame, reference: pd.DataFrame, taken: Match
) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of rows with the same ID, among those that are not `taken`."""
    free = np.delete(np.arange(len(reference)), taken.reference_rows)
    ids = _ids(reference).take(free)
    names = pc.unique(ids.filter(pc.invert(pc.is_in(ids, pa.array(["", "."])))))
    keys = [pc.index_in(some, names).fill_null(-1).to_numpy() for some in (_ids(query), ids)]
    wanted = keys[0].astype(np.int64)
    wanted[taken.query_rows] = -1
    query_rows, places = _equal_keys(wanted, keys[1].astype(np.int64))
    return query_rows, free[places]


def _ids(variants: pd.DataFrame) -> pa.ChunkedArray:
    ids = pa.Table.from_pandas(variants[["variant_id"]], preserve_index=False)["variant_id"]
    return ids.cast(pa.large_string())


def _fitting(
    query: pd.DataFrame,
    reference: pd.DataFrame,
    query_rows: np.ndarray,
    reference_rows: np.ndarray,
    outcome: np.ndarray,
) -> Match:
    """The candidate pairs whose alleles agree. Marks every candidate in `outcome` as seen."""
    outcome[query_rows] = Outcome.OTHER_ALLELES
    sign, palindromic = compare_alleles(
        query[ALLELES].take(query_rows), reference[ALLELES].take(reference_rows)
    )
    return Match(query_rows, reference_rows, sign, palindromic, outcome).select(sign != 0)


def _without_reversed_indels(match: Match, query: pd.DataFrame, reference: pd.DataFrame) -> Match:
    """Where both tables go by REF and ALT, A/AT is an insertion and AT/A another variant."""
    against = match.sign != (1 if match.sign.sum() > 0 else -1)
    if len(against) < FIXED_ORDER_PAIRS or against.mean() > 1 - FIXED_ORDER_SHARE:
        return match
    reverse = match.select(against)
    effect, other = (reference[name].take(reverse.reference_rows).str.len() for name in ALLELES)
    against[against] = (effect != other).to_numpy() & ~_same_id(reverse, query, reference)
    return match.select(~against)


def _same_id(match: Match, query: pd.DataFrame, reference: pd.DataFrame) -> np.ndarray:
    ours = _ids(query[["variant_id"]].take(match.query_rows))
    theirs = _ids(reference[["variant_id"]].take(match.reference_rows))
    return pc.and_(pc.equal(ours, theirs), pc.not_equal(ours, "")).to_numpy()


def _one_to_one(match: Match, query: pd.DataFrame, reference: pd.DataFrame) -> Match:
    """Where several pairs compete for a row, only an equal ID decides."""
    match.outcome[match.query_rows] = Outcome.AMBIGUOUS
    kept = ~_contested(match)
    kept[~kept] = _same_id(match.select(~kept), query, reference)
    match = match.select(kept)
    match = match.select(~_contested(match))
    match.outcome[match.query_rows] = Outcome.MATCHED
    return match.select(np.argsort(match.query_rows, kind="stable"))


def _contested(match: Match) -> np.ndarray:
    query, reference = match.query_rows, match.reference_rows
    return (np.bincount(query)[query] > 1) | (np.bincount(reference)[reference] > 1)
