"""Whether two sets of variants belong together: on one genome build, and overlapping."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.errors import InputError, examples
from surgepic.genome.matching import Match, Outcome
from surgepic.genome.variants import chromosomes_of, codes_in, is_placed, labels
from surgepic.limits import LEAST_OVERLAP, overlaps

MOST_MOVED = 0.1
FEWEST_MOVED = 3
# Lengths of the autosomes 1 to 22, in kb and rounded up.
LENGTHS_KB = {
    "GRCh37": "249251 243200 198023 191155 180916 171116 159139 146365 141214 135535 135007 "
    "133852 115170 107350 102532 90355 81196 78078 59129 63026 48130 51305",
    "GRCh38": "248957 242194 198296 190215 181539 170806 159346 145139 138395 133798 135087 "
    "133276 114365 107044 101992 90339 83258 80374 58618 64445 46710 50819",
}


@dataclass(frozen=True)
class Overlap:
    """Counts of variants in the stretches of the genome that both sets cover."""

    matched: int
    query: int
    reference: int
    unmatched_rows: np.ndarray  # of the query
    unmatched_rest: Sequence[int] = ()  # the index of the first few among its `rest`

    @property
    def smaller(self) -> int:
        return min(self.query, self.reference)

    @property
    def enough(self) -> bool:
        return overlaps(self.matched, self.query, self.reference)


def other_build(build: str) -> str:
    return next(name for name in LENGTHS_KB if name != build)


def build_by_lengths(
    chrom: pd.Series, pos: pd.Series, stated: Mapping[str, int] | None = None
) -> str | None:
    """The one build whose chromosomes are long enough for these positions, if just one is.

    A header's `stated` lengths count as positions, and decide where they are a build's own.
    """
    last, stated = pos.groupby(chrom, observed=True).max(), stated or {}
    fitting, exact = [], []
    for build, lengths in LENGTHS_KB.items():
        ends = {str(c): 1000 * int(kb) for c, kb in enumerate(lengths.split(), 1)}
        if all(max(last.get(c, 0), stated.get(c, 0)) <= end for c, end in ends.items()):
            fitting.append(build)
            if any(stated.get(c, 0) > end - 1000 for c, end in ends.items()):
                exact.append(build)
    found = exact or fitting
    return found[0] if len(found) == 1 else None


def build_of_sizes(sizes: Mapping[str, int]) -> str | None:
    """The build whose autosomes have these lengths."""
    for build, lengths in LENGTHS_KB.items():
        own = {str(c): int(kb) for c, kb in enumerate(lengths.split(), 1) if str(c) in sizes}
        if own and all(0 <= 1000 * kb - sizes[c] < 1000 for c, kb in own.items()):
            return build
    return None


def require_overlap(
    shared: Overlap,
    match: Match,
    query: pd.DataFrame,
    reference: pd.DataFrame,
    *,
    names: tuple[str, str],
    advice: str,
    rest: Iterable[pd.DataFrame] = (),
) -> None:
    """Stop if the sets share too few variants. `advice` is for when they show no cause."""
    if shared.enough:
        return
    ours, theirs = chromosomes_of(query), chromosomes_of(reference)
    if len(ours) and ours.intersection(theirs).empty:
        raise no_shared_chromosome(ours, theirs, names)
    count = f"only {shared.matched:,} of {shared.smaller:,}" if shared.matched else "no"
    some = shared.unmatched_rows if len(shared.unmatched_rows) else np.arange(len(query))
    quoted = query.iloc[some[:3]]
    if shared.unmatched_rest:
        further = [part[part.index.isin(shared.unmatched_rest)] for part in rest]
        found = [query.iloc[shared.unmatched_rows[:3]], *further]
        quoted = pd.concat([part for part in found if len(part)]).sort_index()
    shown = [labels(table, np.arange(min(len(table), 3))) for table in (quoted, reference)]
    raise InputError(
        f"{names[0]} and {names[1]} share {count} variants, and {LEAST_OVERLAP:.0%} of the smaller "
        f"set must match. The first has {examples(shown[0])}; the second has "
        f"{examples(shown[1])}. {_cause(match, shared, query) or advice}"
    )


def no_shared_chromosome(
    ours: Iterable[str], theirs: Iterable[str], names: tuple[str, str]
) -> InputError:
    return InputError(
        f"{names[0]} and {names[1]} share no variants, as they share no chromosome: the first has "
        f"{examples(ours, 25)} and the second {examples(theirs, 25)}. Check the files and the "
        "`chromosomes` setting."
    )


def require_same_build(
    match: Match,
    query: pd.DataFrame,
    reference: pd.DataFrame,
    *,
    names: tuple[str, str],
    build: str,
) -> None:
    """Stop if many variants that match by ID lie elsewhere in the reference."""
    placed = match.select(is_placed(query)[match.query_rows])
    ours = query["pos"].to_numpy()[placed.query_rows]
    shifts = ours - reference["pos"].to_numpy()[placed.reference_rows]
    moved = np.flatnonzero(shifts)
    if len(moved) < min(FEWEST_MOVED, max(len(shifts), 1)) or len(moved) < MOST_MOVED * len(shifts):
        return
    one, other = (
        query.iloc[placed.query_rows[moved[0]]],
        reference.iloc[placed.reference_rows[moved[0]]],
    )
    if np.mean(np.abs(shifts[moved]) == 1) > 0.9:
        cause = "They differ by one base, so one file counts from 0. Make both count from 1."
    else:
        cause = (
            f"They are on different genome builds: the config says {build}, but one is on "
            f"another, probably {other_build(build)}. Give each its own `build`."
        )
    raise InputError(
        f"{names[0]} and {names[1]} give different positions for {len(moved):,} of "
        f"{len(shifts):,} shared variants: {one.variant_id} is at {one.chrom}:{one.pos} in the "
        f"first and {other.chrom}:{other.pos} in the second. {cause}"
    )


def overlap(
    match: Match, query: pd.DataFrame, reference: pd.DataFrame, rest: Iterable[pd.DataFrame] = ()
) -> Overlap:
    """Count within each chromosome's common stretch, so that a region can match a genome.

    `rest` is as in `require_joined`, and is counted only where that could make the overlap poor.
    """
    chromosomes = chromosomes_of(reference)
    chrom, theirs = (codes_in(table["chrom"], chromosomes) for table in (query, reference))
    pos, their_pos = query["pos"].to_numpy(), reference["pos"].to_numpy()
    placed, their_ends = is_placed(query), _ends(theirs, their_pos, len(chromosomes))

    def could_match(table: pd.DataFrame) -> np.ndarray:
        own = codes_in(table["chrom"], chromosomes)
        # A variant known only by its ID could lie anywhere on its chromosome, or on any.
        loose = ~is_placed(table) & ((own >= 0) | (table["chrom"] == "").to_numpy(dtype=bool))
        return loose | _inside(own, table["pos"].to_numpy(), their_ends)

    anywhere = np.zeros(len(chromosomes), dtype=bool)
    anywhere[chrom[~placed & (chrom >= 0)]] = True
    anywhere[theirs[match.reference_rows[~placed[match.query_rows]]]] = True
    ours_inside = could_match(query)
    theirs_inside = _inside(theirs, their_pos, _ends(chrom[placed], pos[placed], len(chromosomes)))
    theirs_inside |= anywhere[theirs]
    found = np.isin(match.outcome, [Outcome.MATCHED, Outcome.UNKNOWN_STRAND])
    matched, inside = int(found.sum()), int((ours_inside | found).sum())
    unmatched = np.flatnonzero(ours_inside & ~found)
    further: list[int] = []
    their_count = max(int(theirs_inside.sum()), matched)
    # Where so many of the reference's match, no count of the query's could make that too few.
    for part in () if overlaps(matched, their_count, their_count) else rest:
        rows = part.index[could_match(part)]
        inside, further = inside + len(rows), [*further, *rows[:3]][:3]
    return Overlap(matched, inside, their_count, unmatched, further)


def _ends(chrom: np.ndarray, pos: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last position on each chromosome."""
    # Code -1, a chromosome that the reference lacks, lands in a spare last entry.
    first, last = np.full(count + 1, np.iinfo(np.int64).max), np.zeros(count + 1, dtype=np.int64)
    np.minimum.at(first, chrom, pos)
    np.maximum.at(last, chrom, pos)
    return first, last


def _inside(chrom: np.ndarray, pos: np.ndarray, ends: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Which positions lie between another set's `_ends`."""
    return (chrom >= 0) & (pos >= ends[0][chrom]) & (pos <= ends[1][chrom])


def _cause(match: Match, shared: Overlap, query: pd.DataFrame) -> str:
    if (match.outcome == Outcome.OTHER_ALLELES).sum() > max(shared.smaller, 1) / 2:
        return "The sites are shared but the alleles are not. Check the allele columns."
    if not is_placed(query).any():
        return "The first has no positions, so both need the same IDs. Add positions to it."
    return ""
