"""Sorting more variants than can be held: by dealing them into stretches of the genome."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import FilePath
from surgepic.genome.variants import POSITION_BITS
from surgepic.parts import Shelf

ROWS_PER_STRETCH = 2**18
SAMPLED_PER_STRETCH = 64
STRETCHES_HELD = 3  # enough that a file in order never waits on disk
SITE = ["variant_id", "chrom", "pos"]
LAST_SITE = np.iinfo(np.int64).max


def sites_of(table: pd.DataFrame) -> np.ndarray:
    """A sortable number for each position. Variants without one come first, by ID."""
    sites = positions_of(table)
    if len(unplaced := np.flatnonzero(sites < 0)):
        ids = pa.array(table["variant_id"].array.take(unplaced))
        sites[unplaced] = pc.rank(ids, tiebreaker="dense").to_numpy().astype(int) - len(table) - 1
    return sites


def positions_of(table: pd.DataFrame) -> np.ndarray:
    """`site_keys` among the table's own chromosomes, which needs no search for their names."""
    chrom, pos = table["chrom"].array, table["pos"].to_numpy()
    sites = np.left_shift(chrom.codes, POSITION_BITS, dtype=np.int64) + pos
    sites[(chrom == "") | (pos == 0)] = -1
    return sites


@dataclass(frozen=True)
class Stretches:
    starts: pd.DataFrame  # sorted sites, between which lie about ROWS_PER_STRETCH variants
    complete: np.ndarray  # after each part, how many leading stretches get no further row


def plan_stretches(variants: Iterable[pd.DataFrame]) -> Stretches:
    """From a sample of the parts' sites, and from the lowest of each."""
    step, samples, lowest = max(ROWS_PER_STRETCH // SAMPLED_PER_STRETCH, 1), [], []
    for part in variants:
        samples.append(take(part, np.arange(0, len(part), step), SITE))
        lowest.append(positions_of(part).min(initial=LAST_SITE))
    sample, each = pd.concat(samples), ROWS_PER_STRETCH // step
    starts = take(sample, np.argsort(sites_of(sample))[each::each])
    to_come = np.minimum.accumulate([LAST_SITE, *lowest[:0:-1]])[::-1]
    complete = np.searchsorted(sites_of(starts), to_come, side="right")
    # A variant without a position may yet belong anywhere among the first stretches.
    return Stretches(starts, np.where(to_come < 0, 0, complete))


def stretches(
    parts: Iterable[tuple[pd.DataFrame, np.ndarray]], plan: Stretches, folder: FilePath | None
) -> Iterator[pd.DataFrame]:
    """The given rows of each planned part, a stretch at a time. Within one, they keep their order.

    The rows of a site are never parted.
    """
    shelf: Shelf[pa.Table] = Shelf(folder)
    count, done = len(plan.starts) + 1, 0
    shelved: list[list[int]] = [[] for _ in range(count)]
    held: list[list[pa.Table]] = [[] for _ in range(count)]

    def gathered(numbers: range) -> Iterator[pd.DataFrame]:
        for number in numbers:
            if shelved[number] or held[number]:
                yield _frame(pa.concat_tables([*shelf.parts(shelved[number]), *held[number]]))
                held[number].clear()

    for (table, rows), complete in zip(parts, plan.complete, strict=True):
        for number, piece in _pieces(table, rows, plan.starts):
            held[number].append(piece)
        yield from gathered(range(done, complete))
        done = complete
        if sum(len(piece) for own in held for piece in own) > STRETCHES_HELD * ROWS_PER_STRETCH:
            for own, numbers in zip(held, shelved, strict=True):
                if own:
                    # A copy, or a slice would be saved with the whole of its table.
                    columns = pa.concat_tables(own).columns
                    copies = [pa.concat_arrays(column.chunks) for column in columns]
                    numbers.append(shelf.add(pa.table(copies, schema=own[0].schema)))
                    own.clear()
    yield from gathered(range(done, count))


def _pieces(
    table: pd.DataFrame, rows: np.ndarray, starts: pd.DataFrame
) -> Iterator[tuple[int, pa.Table]]:
    """The rows of each stretch. In Arrow, as a shuffled file has many, and pandas would be slow."""
    stretch = _stretch_of(table, starts)[rows]
    arrays = pa.table({name: pa.array(table[name], from_pandas=False) for name in table})
    if len(rows) < len(table) or (stretch[1:] < stretch[:-1]).any():
        order = np.argsort(stretch.astype(np.min_scalar_type(len(starts))), kind="stable")
        arrays, stretch = arrays.take(rows[order]), stretch[order]
    edges = np.searchsorted(stretch, np.arange(len(starts) + 2))
    for number, (start, stop) in enumerate(pairwise(edges)):
        if stop > start:
            yield number, arrays[start:stop]


def _stretch_of(table: pd.DataFrame, starts: pd.DataFrame) -> np.ndarray:
    edges, sites = positions_of(starts), positions_of(table)
    stretch = np.searchsorted(edges, sites, side="right")
    # Those without a position now lie after every start that has none. Their IDs go before some.
    names, unplaced = starts["variant_id"][edges < 0], np.flatnonzero(sites < 0)
    if len(names) and len(unplaced):
        ids = pa.array(table["variant_id"].array.take(unplaced)).to_numpy(zero_copy_only=False)
        stretch[unplaced] = np.searchsorted(names.to_numpy(object), ids, side="right")
    return stretch


def take(table: pd.DataFrame, rows: np.ndarray, columns: Iterable[str] = ()) -> pd.DataFrame:
    """These rows, numbered anew, of some `columns` or of all."""
    taken = {name: table[name].array.take(rows) for name in columns or table}
    return pd.DataFrame(taken, copy=False)


def with_columns(table: pd.DataFrame, **columns: object) -> pd.DataFrame:
    """`assign`, without a copy of the other columns."""
    return pd.DataFrame({**table, **columns}, table.index, copy=False)


def _frame(table: pa.Table) -> pd.DataFrame:
    text = {pa.large_string(): pd.StringDtype("pyarrow")}
    return table.combine_chunks().to_pandas(types_mapper=text.get, split_blocks=True)
