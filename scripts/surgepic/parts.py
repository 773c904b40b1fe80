"""Columns and tables that are too long to hold, as parts that are loaded one at a time."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import IO, Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from surgepic.blocks import scratch_file
from surgepic.errors import FilePath

DIGIT_BITS = 16
_SIGN = np.uint64(2**63)

T = TypeVar("T")
U = TypeVar("U")


class Parts(Generic[T]):
    """Can be gone through many times. Nothing may overwrite a part."""

    def __init__(self, loaders: Iterable[Callable[[], T]] = ()) -> None:
        self.loaders = list(loaders)

    @staticmethod
    def of(values: Iterable[U]) -> "Parts[U]":
        """Parts that are small enough to stay in memory."""
        return Parts(partial(_itself, value) for value in values)

    def __iter__(self) -> Iterator[T]:
        return (load() for load in self.loaders)

    def map(self, change: Callable[..., U], *others: "Parts[Any]") -> "Parts[U]":
        """`change` of each part and its fellows in `others`, computed whenever it is asked for."""
        fellows = zip(self.loaders, *(other.loaders for other in others), strict=True)
        return Parts(partial(_changed, change, loaders) for loaders in fellows)


Column = Parts[np.ndarray]


class Shelf(Generic[T]):
    """Keeps values for as long as any is used: all but the last in a file, given a `folder`."""

    def __init__(self, folder: FilePath | None) -> None:
        self._folder = folder
        self._starts: list[int] = []  # in the file
        self._held: list[T] = []

    @cached_property
    def _file(self) -> IO[bytes]:
        return scratch_file(self, self._folder)

    def add(self, value: T) -> int:
        """Returns the value's number."""
        if self._held and self._folder is not None:
            self._starts.append(self._file.seek(0, os.SEEK_END))
            pickle.dump(self._held.pop(), self._file, protocol=5)
        self._held.append(value)
        return len(self._starts) + len(self._held) - 1

    def get(self, number: int) -> T:
        if number >= len(self._starts):
            return self._held[number - len(self._starts)]
        self._file.seek(self._starts[number])
        return pickle.load(self._file)  # this process wrote it, to a file without a name

    def parts(self, numbers: Iterable[int] | None = None) -> Parts[T]:
        numbers = range(len(self._starts) + len(self._held)) if numbers is None else numbers
        return Parts(partial(self.get, number) for number in numbers)


def shelved(values: Iterable[T], folder: FilePath | None) -> Parts[T]:
    shelf: Shelf[T] = Shelf(folder)
    for value in values:
        shelf.add(value)
    return shelf.parts()


def constant(value: float, sizes: Iterable[int]) -> Column:
    """A column of one value, which takes no memory."""
    return Parts.of(np.broadcast_to(value, size) for size in sizes)


def first(values: Iterable[np.ndarray]) -> Any:
    return next(part[0] for part in values if len(part))


def count(masks: Iterable[np.ndarray]) -> int:
    return sum(int(np.count_nonzero(mask)) for mask in masks)


def anywhere(masks: Iterable[np.ndarray]) -> bool:
    return any(mask.any() for mask in masks)


def extremes(values: Iterable[ArrayLike]) -> tuple[float, float]:
    """The least and the largest, NaN aside. Both are NaN if there is nothing else."""
    least = largest = np.nan
    for part in values:
        least = np.fmin.reduce(part, axis=None, initial=least)
        largest = np.fmax.reduce(part, axis=None, initial=largest)
    return float(least), float(largest)


def median(values: Column) -> float:
    return quantiles(values, [0.5])[0]


def quantiles(values: Column, shares: Sequence[float]) -> list[float]:
    """Exactly those of all parts together: NaN if there are no values, or one is NaN."""
    sizes = [(len(part), np.isnan(part).any(), extremes([part])) for part in values]
    total, (least, largest) = sum(size[0] for size in sizes), extremes(size[2] for size in sizes)
    if not total or any(size[1] for size in sizes):
        return [np.nan] * len(shares)
    if least == largest:
        return [least] * len(shares)
    places = (total - 1) * np.array(shares)
    ranks = np.stack([np.floor(places), np.ceil(places)]).astype(np.int64)
    keys = _at_ranks(values.map(_sortable), ranks.ravel(), 64 - DIGIT_BITS)
    below, above = np.where(keys >= _SIGN, keys ^ _SIGN, ~keys).view(float).reshape(2, -1).tolist()
    return [
        low if low == high else (1 - share) * low + share * high
        for low, high, share in zip(below, above, (places % 1).tolist(), strict=True)
    ]


def _at_ranks(keys: Column, ranks: np.ndarray, shift: int) -> np.ndarray:
    """Radix selection: a count of the keys' leading digits says with which each rank starts."""
    base, step = 2**DIGIT_BITS, np.uint64(shift)
    counts = np.zeros(base, np.int64)
    for part in keys:
        counts += np.bincount((part >> step).astype(np.uint16), minlength=base)
    ends = counts.cumsum()
    digits = np.searchsorted(ends, ranks, side="right")
    found = digits.astype(np.uint64) << step
    for digit in np.unique(digits).tolist() if shift else ():
        own = keys.map(lambda part, digit=digit: part[(part >> step).astype(np.uint16) == digit])
        if counts[digit] <= base:
            own = Parts.of([np.concatenate(list(own))])
        within = ranks[digits == digit] - (ends[digit] - counts[digit])
        found[digits == digit] |= _at_ranks(own, within, shift - DIGIT_BITS)
    return found


def _sortable(values: np.ndarray) -> np.ndarray:
    """Whole numbers in the order of the floats."""
    bits = np.ascontiguousarray(values, float).view(np.uint64)
    return np.where(bits >= _SIGN, ~bits, bits | _SIGN)


def _itself(value: T) -> T:
    return value


def _changed(change: Callable[..., T], loaders: Iterable[Callable[[], Any]]) -> T:
    return change(*(load() for load in loaders))
