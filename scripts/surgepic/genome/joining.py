"""Joining two tables of variants, on one genome build or on two."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.genome.chains import Chain, lift
from surgepic.genome.matching import Match, Outcome, match_variants
from surgepic.genome.variants import VARIANT_COLUMNS, chromosomes_of, codes_in, labels
from surgepic.ledger import Ledger

# Alone, or at the start of a longer name such as rs12:1605:A:G. Any other ID may hold a position.
RSID = r"^[rR][sS](?P<number>\d{1,18})(?:$|[:_;,])"
NOT_CARRIED = {
    Outcome.NO_RSID: "has no rsID, and `chains` has no file to lift it with",
    Outcome.UNMAPPED: "has no place on the other genome build",
    Outcome.SEVERAL_PLACES: "has several places on the other genome build",
    Outcome.OTHER_CHROMOSOME: "lies on another chromosome on the other genome build",
    Outcome.REVERSED_INDEL: "is not a SNP, and the other genome build reverses its stretch",
}


@dataclass(frozen=True)
class Builds:
    """The declared genome builds of two tables, and the chains at hand."""

    query: str
    reference: str
    chains: Sequence[Chain] = ()

    @property
    def differ(self) -> bool:
        return self.query != self.reference

    def chain_for(self, query: Sized, reference: Sized) -> Chain | None:
        """The one that lifts the shorter table, or else the other."""
        shorter = self.query if len(query) <= len(reference) else self.reference
        return min(self.chains, key=lambda chain: chain.source != shorter, default=None)


def join_variants(
    query: pd.DataFrame, reference: pd.DataFrame, builds: Builds, *, need_sign: bool = True
) -> Match:
    """`match_variants`, whatever the builds. Rows and signs are those of the tables as given.

    Across builds, positions count only once a chain has lifted one side, and of IDs only rsIDs.
    """
    if not builds.differ:
        return match_variants(query, reference, need_sign=need_sign)
    chain = builds.chain_for(query, reference)
    ours = comparable(query, reference, builds.query, chain)
    theirs = comparable(reference, query, builds.reference, chain)
    return join_comparable(query, reference, ours, theirs, need_sign=need_sign)


def join_comparable(
    query: pd.DataFrame,
    reference: pd.DataFrame,
    of_query: tuple[pd.DataFrame, np.ndarray],
    of_reference: tuple[pd.DataFrame, np.ndarray],
    *,
    need_sign: bool,
) -> Match:
    """`join_variants` across builds, given what is `comparable` of each table."""
    (ours, our_faults), (theirs, their_faults) = of_query, of_reference
    match = match_variants(ours, theirs, need_sign=need_sign)
    outcome = np.where(match.outcome == Outcome.ABSENT, our_faults, match.outcome)
    their_faults[match.reference_rows] = Outcome.MATCHED

    # Genes and LD are taken a chromosome at a time, so not even an rsID may cross to another.
    chromosomes = chromosomes_of(reference)
    own, other = (codes_in(table["chrom"], chromosomes) for table in (query, reference))
    known = (query["chrom"] != "").to_numpy(dtype=bool)[match.query_rows]
    crossed = known & (own[match.query_rows] != other[match.reference_rows])
    outcome[match.query_rows[crossed]] = Outcome.OTHER_CHROMOSOME
    their_faults[match.reference_rows[crossed]] = Outcome.OTHER_CHROMOSOME
    return replace(match, outcome=outcome, reference_outcome=their_faults).select(~crossed)


def comparable(
    table: pd.DataFrame, other: pd.DataFrame, build: str, chain: Chain | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """What of a table holds on both builds, and each row's `Outcome` if it finds no partner."""
    ids = rsids(table)
    table = table.filter(VARIANT_COLUMNS).assign(variant_id=pd.arrays.ArrowStringArray(ids))
    shared = codes_in(table["chrom"], pd.Index(["", *chromosomes_of(other)])) >= 0
    if chain and chain.source == build:
        return lift(table, chain, shared)
    faults = np.full(len(table), Outcome.ABSENT, dtype=np.int8)
    if chain:
        return table, faults
    faults[shared & pc.equal(ids, "").to_numpy()] = Outcome.NO_RSID
    return table.assign(pos=0), faults


def rsids(variants: pd.DataFrame) -> pa.ChunkedArray:
    """The digits of each variant's rsID, or ""."""
    ids = pa.Table.from_pandas(variants[["variant_id"]], preserve_index=False)["variant_id"]
    found = pc.extract_regex(ids.cast(pa.large_string()), RSID)
    return pc.struct_field(found, "number").fill_null("")


def record_not_carried(
    ledger: Ledger, step: str, variants: pd.DataFrame, outcome: np.ndarray | None, *, of: str = ""
) -> np.ndarray:
    """Record the rows that the change of build lost, and return the mask of the others.

    `of` names their data set, if the ledger is another's.
    """
    left = np.ones(len(variants), dtype=bool)
    unit = f"variants of {of}" if of else "variants"
    for kind, reason in NOT_CARRIED.items():
        if len(rows := np.flatnonzero(outcome == kind)):
            ledger.record(unit, step, left.sum(), len(rows), reason, labels(variants, rows))
            left[rows] = False
    return left
