"""Whether a join bears out the declared genome builds, and found enough."""

import logging
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from surgepic.errors import InputError
from surgepic.genome.builds import (
    FEWEST_MOVED,
    MOST_MOVED,
    Overlap,
    build_by_lengths,
    overlap,
    require_overlap,
    require_same_build,
)
from surgepic.genome.chains import Chain, lift
from surgepic.genome.joining import Builds, rsids
from surgepic.genome.matching import Match, match_variants
from surgepic.genome.variants import chromosomes_of, codes_in, is_placed
from surgepic.limits import LEAST_OVERLAP

MOST_JUDGED = 50_000
# By UCSC's chain, GRCh37 and GRCh38 share positions only up to these, at chromosomes' starts.
LAST_UNMOVED, LAST_UNMOVED_ON_9 = 5_000_000, 40_000_000
FEWEST_UNLIFTED = 20
MANY_UNNAMED = 0.1

Names = tuple[str, str]
Rest = Iterable[pd.DataFrame]  # can be gone through many times

log = logging.getLogger(__name__)


def require_joined(
    match: Match,
    query: pd.DataFrame,
    reference: pd.DataFrame,
    builds: Builds,
    names: Names,
    rest: Rest = (),
) -> None:
    """Stop, naming the cause, if a build is not as declared or too few variants are shared.

    A query that is too long to hold may leave rows without a candidate partner in the parts `rest`.
    It keeps its first rows and each chromosome's ends, and the indexes give the order of all.
    """
    require_declared_builds(match, query, reference, builds, names, rest)
    shared = joined_overlap(match, query, reference, builds, rest)
    if builds.differ and not builds.chains:
        require_rsids(query, reference, builds, names, enough=shared.enough, rest=rest)
    require_overlap(shared, match, query, reference, names=names, advice=_advice(builds), rest=rest)


def require_declared_builds(
    match: Match,
    query: pd.DataFrame,
    reference: pd.DataFrame,
    builds: Builds,
    names: Names,
    rest: Rest = (),
) -> None:
    """Stop if positions prove a `build` wrong. Samples of the two tables can do that."""
    if not builds.differ:
        require_same_build(match, query, reference, names=names, build=builds.query)
        return
    for table, build, name in zip(
        (query, reference), (builds.query, builds.reference), names, strict=True
    ):
        if (found := build_by_lengths(table["chrom"], table["pos"])) not in (None, build):
            raise InputError(
                f"The config says that {name} is on {build}, but it has positions beyond the end "
                f"of a chromosome there, and none on {found}. Correct its `build`."
            )
    pairs = match.select(is_placed(query)[match.query_rows])
    pairs = pairs.select(_spread(len(pairs.query_rows)))
    ours, theirs = query.take(pairs.query_rows), reference.take(pairs.reference_rows)
    if chain := builds.chain_for(query, reference):
        _require_lifted_together(ours, theirs, chain, builds, names)
        _require_lifting_helps(match, query, reference, builds, names, rest)
    else:
        telling = moves_between_builds(ours)
        if _are_unmoved(ours[telling], theirs[telling]):
            raise _on_one_build(builds, names)


def moves_between_builds(variants: pd.DataFrame) -> np.ndarray:
    """Which variants lie where the two builds cannot give the same position."""
    last = np.where(variants["chrom"] == "9", LAST_UNMOVED_ON_9, LAST_UNMOVED)
    return variants["pos"].to_numpy() > last


def require_rsids(
    query: pd.DataFrame,
    reference: pd.DataFrame,
    builds: Builds,
    names: Names,
    *,
    enough: bool,
    rest: Rest = (),
) -> None:
    """Without a chain, stop if a lack of rsIDs is why too few match, and warn if it costs many."""
    for table, more, name in zip((query, reference), (rest, ()), names, strict=True):
        unnamed = _unnamed(table) + sum(map(_unnamed, more))
        total = len(table) + sum(map(len, more))
        said = (
            f"{_declared(builds, names)}, so they are joined by rsID, but {unnamed:,} of "
            f"{total:,} variants of {name} have none. Give a chain file, as in "
            "`chains: {GRCh38_to_GRCh37: hg38ToHg19.over.chain.gz}`."
        )
        if not enough and unnamed > (1 - LEAST_OVERLAP) * total:
            raise InputError(said)
        if unnamed > MANY_UNNAMED * total:
            log.warning(said)


def _unnamed(variants: pd.DataFrame) -> int:
    return pc.sum(pc.equal(rsids(variants), ""), min_count=0).as_py()


def joined_overlap(
    match: Match, query: pd.DataFrame, reference: pd.DataFrame, builds: Builds, rest: Rest = ()
) -> Overlap:
    """`overlap`. Across builds, each chromosome's typical shift lines up the stretches."""
    if not builds.differ:
        return overlap(match, query, reference, rest)
    chromosomes, placed = chromosomes_of(reference), is_placed(query)
    chrom, pos = codes_in(query["chrom"], chromosomes), query["pos"].to_numpy()
    pairs = match.select(placed[match.query_rows])
    shifts = pd.Series(reference["pos"].to_numpy()[pairs.reference_rows] - pos[pairs.query_rows])
    typical = shifts.groupby(chrom[pairs.query_rows]).median().astype(np.int64)

    def lined_up(table: pd.DataFrame) -> pd.DataFrame:
        shift = typical.reindex(codes_in(table["chrom"], chromosomes), fill_value=0).to_numpy()
        moved = np.maximum(table["pos"].to_numpy() + shift, 1)
        return table[["chrom"]].assign(pos=moved * is_placed(table))

    return overlap(match, lined_up(query), reference, map(lined_up, rest))


def _require_lifted_together(
    ours: pd.DataFrame, theirs: pd.DataFrame, chain: Chain, builds: Builds, names: Names
) -> None:
    """The chain must take a variant to where the other table has its rsID."""
    source, target = (ours, theirs) if chain.source == builds.query else (theirs, ours)
    lifted = lift(source, chain, np.ones(len(source), dtype=bool))[0]["pos"].to_numpy()
    shifts = lifted - target["pos"].to_numpy()
    apart, count = np.flatnonzero((lifted > 0) & (shifts != 0)), np.count_nonzero(lifted)
    if len(apart) < max(FEWEST_MOVED, MOST_MOVED * count):
        return
    if _are_unmoved(ours, theirs):
        raise _on_one_build(builds, names)
    cause = (
        "Check both `build` keys: they may be the wrong way round, or one file on a third build."
    )
    if np.mean(np.abs(shifts[apart]) == 1) > 1 - MOST_MOVED:
        cause = "They differ by one base, so one file counts from 0. Make both count from 1."
    one, other = source.iloc[apart[0]], target.iloc[apart[0]]
    raise InputError(
        f"{_declared(builds, names)}, but {chain.path} does not bring them together for "
        f"{len(apart):,} of {count:,} shared variants: it takes {one.variant_id} from "
        f"{one.chrom}:{one.pos} to {lifted[apart[0]]}, not to {other.pos}. {cause}"
    )


def _require_lifting_helps(
    match: Match,
    query: pd.DataFrame,
    reference: pd.DataFrame,
    builds: Builds,
    names: Names,
    rest: Rest,
) -> None:
    """Without rsIDs, one build shows in positions that match far better as they stand."""
    matched = len(match.query_rows)
    if 2 * matched >= min(len(query) + sum(map(len, rest)), len(reference)):
        return
    unlifted = match_variants(query.assign(variant_id=""), reference, need_sign=False)
    better = len(unlifted.query_rows) >= max(2 * matched, FEWEST_UNLIFTED)
    # Dense tables share a few sites by chance.
    if better and overlap(unlifted, query, reference, rest).enough:
        raise _on_one_build(builds, names)


def _spread(count: int) -> np.ndarray:
    return np.arange(0, count, 1 + count // MOST_JUDGED)


def _are_unmoved(ours: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    same = ours["pos"].to_numpy() == theirs["pos"].to_numpy()
    return bool(same.sum() > (1 - MOST_MOVED) * len(same))


def _declared(builds: Builds, names: Names) -> str:
    return (
        f"The config says that {names[0]} is on {builds.query} and {names[1]} on {builds.reference}"
    )


def _on_one_build(builds: Builds, names: Names) -> InputError:
    return InputError(
        f"{_declared(builds, names)}, but they give their shared variants the same positions, so "
        "they are on one genome build. Correct the `build` of one."
    )


def _advice(builds: Builds) -> str:
    if not builds.differ:
        return (
            "They may cover different regions, or be on different genome builds: the config says "
            "that both are on one. Give each its own `build`, GRCh37 or GRCh38."
        )
    said = f"the config says {builds.query} for the first and {builds.reference} for the second"
    if builds.chains:
        return f"They may cover different regions, or a `build` is wrong: {said}."
    return f"Only rsIDs join them, as {said}. To join by position, give a file under `chains`."
