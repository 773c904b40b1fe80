"""Joining a GWAS that comes in parts to its panel, by holding only the rows that could match."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from surgepic.blocks import spans
from surgepic.errors import FilePath
from surgepic.genome.joining import Builds, comparable, join_comparable
from surgepic.genome.matching import Match, Outcome, match_variants
from surgepic.genome.variants import VARIANT_COLUMNS, chromosomes_of, is_placed, site_keys
from surgepic.parts import Parts, Shelf

FIRST_ROWS = 3  # that a message may quote
SLOTS_PER_ID = 8
WORD = 8  # bytes
ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Joined:
    """`match` is that of `near`, and pairs the same variants as that of the whole GWAS would."""

    near: pd.DataFrame  # indexed by row of the whole: the candidates, and each chromosome's ends
    rest: Parts[pd.DataFrame]  # the other rows, indexed alike
    match: Match
    builds: Builds  # with only the chain that was used
    faults: Parts[np.ndarray]  # each row's `Outcome` if it is not `near`


def join_parts(
    parts: Parts[pd.DataFrame],
    reference: pd.DataFrame,
    builds: Builds,
    columns: list[str],
    folder: FilePath | None,
) -> Joined:
    """`join_variants` for sorted parts whose index runs on. `near` has those of the `columns`."""
    chain, theirs = None, (reference, np.empty(0))
    if builds.differ:
        sizes, present = zip(*((len(part), _chromosomes(part)) for part in parts), strict=True)
        chain = builds.chain_for(range(sum(sizes)), reference)
        builds = replace(builds, chains=[chain] if chain else [])
        theirs = comparable(reference, pd.concat(present), builds.reference, chain)
    their_chromosomes, sites, ids = _chromosomes(reference), _Sites(theirs[0]), _Ids(theirs[0])
    # A check of the builds tries the positions as they stand.
    unlifted = _Sites(reference) if chain else None

    masks: Shelf[np.ndarray] = Shelf(folder)
    faults: Shelf[np.ndarray] = Shelf(folder)
    near, carried, near_faults = [], [], []
    for part in parts:
        ours, fault = part, np.full(len(part), Outcome.ABSENT, np.int8)
        if builds.differ:
            ours, fault = comparable(part, their_chromosomes, builds.query, chain)
        wanted = sites.has(ours) | _ends(part)
        wanted |= ids.may_have(ours, ~wanted)
        if unlifted:
            wanted |= unlifted.has(part)
        masks.add(wanted)
        faults.add(fault)
        near.append(part.filter(columns)[wanted])
        if builds.differ:
            carried.append(ours[wanted])
            near_faults.append(fault[wanted])
    del sites, ids, unlifted
    query = _joined(near)
    if builds.differ:
        own = _joined(carried), np.concatenate(near_faults)
        match = join_comparable(query, reference, own, theirs, need_sign=False)
    else:
        match = match_variants(query, reference, need_sign=False)
    rest = parts.map(lambda part, wanted: part[VARIANT_COLUMNS[:5]][~wanted], masks.parts())
    return Joined(query, rest, match, builds, faults.parts())


def in_part(rows: np.ndarray, part: pd.DataFrame) -> slice:
    """Which of these sorted rows of the whole GWAS lie in the part."""
    return slice(*np.searchsorted(rows, [part.index[0], part.index[-1] + 1]))


class _Sites:
    def __init__(self, variants: pd.DataFrame) -> None:
        self._chromosomes = chromosomes_of(variants)
        keys = site_keys(variants, self._chromosomes)
        self._keys = np.append(np.sort(keys[keys >= 0]), np.iinfo(np.int64).max)

    def has(self, variants: pd.DataFrame) -> np.ndarray:
        keys = site_keys(variants, self._chromosomes)
        first, last = np.searchsorted(self._keys, [keys.min(), keys.max()])
        near = self._keys[first : last + 1]  # few, as a part is a stretch
        return near[np.searchsorted(near, keys)] == keys


class _Ids:
    """By hash, since Arrow would build its table of the panel's IDs anew for every part."""

    def __init__(self, variants: pd.DataFrame) -> None:
        ids = variants["variant_id"]
        hashes = np.concatenate([_hashes(ids.iloc[rows]) for rows in spans(ids)])
        hashes = np.sort(hashes[hashes > 0])
        self._hashes = np.append(hashes, np.iinfo(np.uint64).max)
        # A hash's leading bits rule out most IDs without a search.
        bits = (SLOTS_PER_ID * len(self._hashes)).bit_length()
        self._shift, self._taken = np.uint64(64 - bits), np.zeros(2**bits, bool)
        self._taken[hashes >> self._shift] = True

    def may_have(self, variants: pd.DataFrame, unsettled: np.ndarray) -> np.ndarray:
        hashes = _hashes(variants["variant_id"])
        found = unsettled & self._taken[(hashes >> self._shift).view(np.int64)]
        rows = np.flatnonzero(found)
        rows = rows[np.argsort(hashes[rows])]  # a search in order stays in the cache
        found[rows] = self._hashes[np.searchsorted(self._hashes, hashes[rows])] == hashes[rows]
        return found


def _hashes(ids: pd.Series) -> np.ndarray:
    """Of each ID's length and its first, middle and last bytes. Only a blank ID has 0."""
    text = pa.chunked_array(pa.array(ids)).cast(pa.large_string()).combine_chunks()
    _, offsets, data = text.buffers()
    edges = np.frombuffer(offsets, np.int64, len(text) + 1, text.offset * WORD)
    starts, lengths = edges[:-1], np.diff(edges)
    padded = b"".join([data or b"", bytes(WORD)])
    words = np.ndarray(len(padded) - WORD + 1, "<u8", padded, strides=1)
    own = np.array([256**size - 1 for size in range(WORD + 1)], np.uint64)[lengths.clip(max=WORD)]
    hashes, last = lengths.astype(np.uint64), (lengths - WORD).clip(0)
    for shift in (0, last // 2, last):
        hashes = (hashes ^ (words[starts + shift] & own)) * ODD
        hashes ^= hashes >> np.uint64(32)
    return np.where(lengths > 0, hashes | np.uint64(1), np.uint64(0))


def _ends(part: pd.DataFrame) -> np.ndarray:
    """The first rows, and each chromosome's first and last with a position and without."""
    groups = 2 * part["chrom"].cat.codes.to_numpy(np.int32) + is_placed(part)
    changes = np.flatnonzero(np.diff(groups))
    edges = np.sort(np.concatenate([[0], changes, changes + 1, [len(part) - 1]]))
    ends = np.arange(len(part)) < FIRST_ROWS
    for rows in (edges, edges[::-1]):
        ends[rows[np.unique(groups[rows], return_index=True)[1]]] = True
    return ends


def _chromosomes(variants: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"chrom": chromosomes_of(variants)})


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Empties the parts, a column at a time, so that they are not held twice."""
    index, columns = pd.Index(np.concatenate([part.index for part in parts])), {}
    for name in list(parts[0]):
        column = pd.concat([part.pop(name) for part in parts], ignore_index=True).array
        if name in ("effect_allele", "other_allele"):
            column = pd.Categorical(column)
        elif name == "variant_id":  # picking rows from several pieces would join them each time
            column = pd.arrays.ArrowStringArray(pa.chunked_array(pa.array(column)).combine_chunks())
        columns[name] = column
    return pd.DataFrame(columns, index, copy=False)
