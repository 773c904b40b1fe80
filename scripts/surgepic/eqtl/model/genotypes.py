"""Variants as the tests take them. A variant lies in many genes' windows, and is prepared once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

Rows = slice | np.ndarray


@dataclass(frozen=True)
class Genotypes:
    """Centred dosages, variants x donors. Only a permuted run has two different arrays."""

    main: np.ndarray
    interacting: np.ndarray
    # Whether too few donors carry it: variants x contexts, and the same x null draws.
    lacking: np.ndarray | None = None
    lacking_in_draws: np.ndarray | None = None
    _part_of: tuple["Genotypes", slice] | None = None
    _made: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def permuted(self) -> bool:
        return self.interacting is not self.main

    @property
    def main_squared(self) -> np.ndarray:
        return self._shared("main squared", lambda own: np.square(own.main))

    @property
    def interacting_squared(self) -> np.ndarray:
        if not self.permuted:
            return self.main_squared
        return self._shared("interacting squared", lambda own: np.square(own.interacting))

    @property
    def product(self) -> np.ndarray:
        return self._shared("product", lambda own: own.main * own.interacting)

    @property
    def single(self) -> np.ndarray:
        """`main` in single precision, which is enough for random draws."""
        return self._shared("single", lambda own: own.main.astype(np.float32))

    @property
    def single_squared(self) -> np.ndarray:
        return self._shared("single squared", lambda own: np.square(own.single))

    def take(self, variants: Rows) -> Self:
        main = self.main[variants]
        return type(self)(
            main,
            self.interacting[variants] if self.permuted else main,
            None if self.lacking is None else self.lacking[variants],
            None if self.lacking_in_draws is None else self.lacking_in_draws[variants],
            (self, variants) if isinstance(variants, slice) else None,
        )

    def _shared(self, name: str, make: Callable[["Genotypes"], np.ndarray]) -> np.ndarray:
        if self._part_of:
            return self._part_of[0]._shared(name, make)[self._part_of[1]]
        if name not in self._made:
            self._made[name] = make(self)
        return self._made[name]


@dataclass(frozen=True)
class Window:
    """A run of a chromosome's variants, which may be too many to hold at once."""

    read: Callable[[Rows], Genotypes]  # by the chromosome's rows
    rows: range
    block: int  # the most variants to work on at a time

    @classmethod
    def of(cls, genotypes: Genotypes) -> Self:
        return cls(genotypes.take, range(len(genotypes.main)), len(genotypes.main))

    def held(self) -> Self:
        """With its variants read now, for itself and for any part of it."""
        first, whole = self.rows.start, self.read(slice(self.rows.start, self.rows.stop))

        def read(rows: Rows) -> Genotypes:
            if isinstance(rows, slice):
                return whole.take(slice(rows.start - first, rows.stop - first))
            return whole.take(rows - first)

        return replace(self, read=read)

    def at(self, places: np.ndarray) -> Genotypes:
        return self.read(self.rows.start + places)

    def blocks(self) -> Iterator[tuple[slice, Genotypes]]:
        """Each with its places in the window."""
        first = self.rows.start
        for start in self.rows[:: self.block]:
            stop = min(start + self.block, self.rows.stop)
            yield slice(start - first, stop - first), self.read(slice(start, stop))
