"""Matrices that are too large to hold, worked through a block of rows at a time."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike

from surgepic.errors import FilePath

# A block's values, and its fewest rows. Arithmetic on each value is quickest within the cache.
SMALL = 2**18, 8
# Products and transposing need many rows at once.
LARGE = 2**22, 64

# An array, a `Lazy`, or anything else with `shape` and `dtype` that gives an array for a slice.
Matrix = Any


class Lazy:
    """A matrix whose rows are read or computed when they are asked for.

    `read` takes row numbers, and returns an array that the caller may overwrite. What is `kept` of
    such a matrix goes to a file in its `folder`, if it has one and is more than a large block.
    """

    def __init__(
        self,
        read: Callable[[np.ndarray], np.ndarray],
        shape: tuple[int, int],
        dtype: DTypeLike,
        folder: FilePath | None,
    ) -> None:
        self._read, self.shape, self.dtype, self.folder = read, shape, np.dtype(dtype), folder

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        if isinstance(rows, slice):
            rows = np.arange(*rows.indices(len(self)))
        elif rows.dtype == bool:
            rows = np.arange(len(self))[rows]
        if not len(rows):
            return np.empty((0, self.shape[1]), self.dtype)
        return self._read(rows).astype(self.dtype, copy=False)

    def select(self, rows: np.ndarray | None = None, columns: np.ndarray | None = None) -> "Lazy":
        """These rows and columns, given as masks or in a new order."""
        own = np.arange(len(self))[slice(None) if rows is None else rows]
        every = np.arange(self.shape[1])
        wanted = every if columns is None else every[columns]
        whole = np.array_equal(wanted, every)

        def read(some: np.ndarray) -> np.ndarray:
            block = self[own[some]]
            return block if whole else block.take(wanted, axis=1)

        return Lazy(read, (len(own), len(wanted)), self.dtype, self.folder)

    def map(self, change: Callable[[np.ndarray], np.ndarray], dtype: type | None = None) -> "Lazy":
        """`change` takes a block, which it may overwrite, and treats each row on its own."""
        return Lazy(lambda rows: change(self[rows]), self.shape, dtype or self.dtype, self.folder)

    @property
    def _needs_file(self) -> bool:
        return self.folder is not None and self.shape[0] * self.shape[1] > LARGE[0]

    def kept(self) -> Matrix:
        """The values, computed once."""
        if self._needs_file:
            return store(blocks(self), self.folder)
        whole = np.empty(self.shape, self.dtype)
        for rows in spans(self):
            whole[rows] = self[rows]
        return whole

    @property
    def T(self) -> Matrix:
        """A transposed copy. It is kept in strips, so that every write and read is a long one."""
        if self.folder is None or not self._needs_file:
            return self.kept().T
        file = _Scratch(self.folder)
        strips = [(file.add(block.T), len(block)) for block in blocks(self, large=True)]

        def read(rows: np.ndarray) -> np.ndarray:
            runs = _runs(rows)
            return np.hstack([file.rows(start, runs, width, self.dtype) for start, width in strips])

        return Lazy(read, self.shape[::-1], self.dtype, self.folder)


def lazy(matrix: Matrix, folder: FilePath | None = None) -> Lazy:
    """Any matrix as a `Lazy`, which leaves it unchanged. `folder` replaces its own."""

    def read(rows: np.ndarray) -> np.ndarray:
        if isinstance(matrix, np.ndarray | Lazy):
            return np.ascontiguousarray(matrix[rows])
        return np.concatenate([matrix[start:stop] for start, stop in _runs(rows)])

    own = matrix.folder if isinstance(matrix, Lazy) else None
    return Lazy(read, matrix.shape, matrix.dtype, own if folder is None else folder)


def store(parts: Iterable[np.ndarray], folder: FilePath | None) -> Matrix:
    """One or more blocks of rows as a matrix, which lies where `Lazy.kept` would put it."""
    held, file, count = [], None, 0
    for part in parts:
        held.append(part)
        count, width, dtype = count + len(part), part.shape[1], part.dtype
        del part  # or it would stay while the next is made
        if folder is not None and count * width > LARGE[0]:
            file = file or _Scratch(folder)
            while held:
                file.add(held.pop(0))
    if file is None:
        return np.concatenate(held)
    return Lazy(lambda rows: file.rows(0, _runs(rows), width, dtype), (count, width), dtype, folder)


def spans(matrix: Matrix, *, large: bool = False) -> list[slice]:
    """The rows of each block. Even a matrix without rows has one."""
    values, fewest = LARGE if large else SMALL
    step = max(values // max(int(np.prod(matrix.shape[1:])), 1), fewest)
    return [slice(start, start + step) for start in range(0, max(matrix.shape[0], 1), step)]


def blocks(matrix: Matrix, *, large: bool = False) -> Iterator[np.ndarray]:
    return (matrix[rows] for rows in spans(matrix, large=large))


def by_row(measure: Callable[[np.ndarray], np.ndarray], matrix: Matrix) -> np.ndarray:
    """What `measure` gives for the rows of each block, joined."""
    return np.concatenate([measure(block) for block in blocks(matrix)])


def scratch_file(owner: object, folder: FilePath | None) -> IO[bytes]:
    """A file that lasts as long as its owner. It has no name, so not even a killed job leaves it.

    It is read and written plainly, as the touched pages of a mapped file count as memory in use.
    """
    file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
    weakref.finalize(owner, file.close)
    return file


class _Scratch:
    """Arrays, one after another in a file."""

    def __init__(self, folder: FilePath) -> None:
        self._file, self._end = scratch_file(self, folder), 0
        self._place = threading.Lock()  # readers share the file's position

    def add(self, block: np.ndarray) -> int:
        """Returns where the block starts."""
        start = self._file.seek(self._end)
        self._end += self._file.write(np.ascontiguousarray(block).data)
        return start

    def rows(
        self, start: int, runs: list[tuple[int, int]], width: int, dtype: np.dtype
    ) -> np.ndarray:
        block, done = np.empty((sum(stop - first for first, stop in runs), width), dtype), 0
        for first, stop in runs:
            part = block[done : done + stop - first]
            with self._place:
                self._file.seek(start + first * width * dtype.itemsize)
                read = self._file.readinto(part.data)  # type: ignore[attr-defined]
            if read != part.nbytes:
                raise OSError("A scratch file was cut short. Check the disk, and run again.")
            done += len(part)
        return block


def _runs(rows: np.ndarray) -> list[tuple[int, int]]:
    """The start and stop of each stretch of consecutive rows."""
    breaks = np.flatnonzero(np.diff(rows) != 1)
    starts, lasts = rows[np.append(0, breaks + 1)], rows[np.append(breaks, -1)]
    return list(zip(starts.tolist(), (lasts + 1).tolist(), strict=True))
