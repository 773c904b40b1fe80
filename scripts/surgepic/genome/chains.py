"""Carrying variants to another genome build, through a chain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from surgepic.errors import InputError
from surgepic.genome.alleles import COMPLEMENTS
from surgepic.genome.chromosomes import chromosome_name
from surgepic.genome.matching import ALLELES, Outcome
from surgepic.genome.regions import AUTOSOMES
from surgepic.genome.variants import VARIANT_COLUMNS, codes_in, is_placed

# Not MT: hg19's is another sequence than GRCh37's, and a file does not say which it has.
LIFTED = pd.Index([*AUTOSOMES, "X", "Y"])
ROWS_AT_ONCE = 2**16


class Lookup(Protocol):
    """One chromosome of a chain: a position's places, as chromosome, position and strand."""

    def __getitem__(self, pos: int, /) -> Sequence[tuple[str, int, str]]: ...


@dataclass(frozen=True)
class Chain:
    path: str
    source: str  # the build that it lifts from
    lookups: Mapping[str, Lookup]  # by `chromosome_name`, with positions that count from 1


def lift(
    variants: pd.DataFrame, chain: Chain, wanted: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray]:
    """The same rows on the other build, and for each the `Outcome` that it has if unmatched.

    Rows that do not lift, or are not `wanted`, get the position 0.
    """
    old, new = variants["pos"].to_numpy(), np.zeros(len(variants), dtype=np.int64)
    reverse = np.zeros(len(variants), dtype=bool)
    wanted = wanted & is_placed(variants)
    outcome = np.where(wanted, Outcome.UNMAPPED, Outcome.ABSENT).astype(np.int8)
    codes = np.where(wanted, codes_in(variants["chrom"], LIFTED), -1)
    for code, chrom in enumerate(LIFTED):
        own = np.flatnonzero(codes == code)
        if chrom in chain.lookups:
            for rows in np.split(own, range(ROWS_AT_ONCE, len(own), ROWS_AT_ONCE)):
                new[rows], reverse[rows], outcome[rows] = _places(old[rows], chrom, chain)
        elif len(own) and chrom in AUTOSOMES:
            raise InputError(
                f"{chain.path} has no chain for chromosome {chrom}. Give the whole file."
            )

    # Read backwards, an indel starts from another base, which only the genome's sequence has.
    turned = np.flatnonzero(reverse)
    is_snp = variants[ALLELES].take(turned).isin([*COMPLEMENTS, ""]).all(axis=1).to_numpy()
    new[turned[~is_snp]], outcome[turned[~is_snp]] = 0, Outcome.REVERSED_INDEL
    alleles = {name: _complemented(variants[name], turned[is_snp]) for name in ALLELES}
    return variants.filter(VARIANT_COLUMNS).assign(pos=new, **alleles), outcome


def _places(old: np.ndarray, chrom: str, chain: Chain) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each position's one place on its own chromosome or 0, whether it is reversed, and why 0."""
    new, reverse = np.zeros(len(old), dtype=np.int64), np.zeros(len(old), dtype=bool)
    lookup = chain.lookups[chrom]
    found = [lookup[pos] for pos in old.tolist()]
    counts = np.fromiter(map(len, found), np.int64, len(found))
    outcome = np.select(
        [counts == 0, counts > 1],
        [Outcome.UNMAPPED, Outcome.SEVERAL_PLACES],
        Outcome.OTHER_CHROMOSOME,
    )
    single = [places[0] for places in found if len(places) == 1]
    is_own = {name: chromosome_name(name) == chrom for name in {place[0] for place in single}}
    rows = np.flatnonzero(counts == 1)
    new[rows] = [pos if is_own[name] else 0 for name, pos, _ in single]
    reverse[rows] = [place[2] == "-" for place in single]
    outcome[new > 0] = Outcome.ABSENT
    return new, reverse & (new > 0), outcome


def _complemented(column: pd.Series, rows: np.ndarray) -> pd.Categorical:
    alleles = pd.Categorical(column)
    alleles = alleles.add_categories([b for b in COMPLEMENTS if b not in alleles.categories])
    alleles[rows] = [COMPLEMENTS.get(allele, allele) for allele in alleles[rows]]
    return alleles
