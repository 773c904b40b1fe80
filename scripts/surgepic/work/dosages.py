"""The workflow's compact store of one chromosome's genotypes.

It is an npy file with a record per variant: the mean dosage, and each person's code. Hard calls
take two bits. If any dosage is fractional, all take 16 bits, in steps of 1/10,000. That is finer
than imputation programs write and coarser than PLINK 2 rounds, so both give the same codes.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from surgepic.errors import FilePath
from surgepic.io.results import atomic

STEPS = 10_000
MISSING_CALL = 3
MISSING_DOSAGE = 2**16 - 1

# The four calls in each possible byte, as one word, so that unpacking is a single look-up.
_CALLS_OF_BYTE = (
    ((np.arange(256)[:, None] >> np.arange(0, 8, 2)) & 3).astype(np.uint8).view(np.uint32).ravel()
)
_DOSAGE_OF_CALL = np.array([0, STEPS, 2 * STEPS, MISSING_DOSAGE], np.uint16)


class Dosages:
    """Copies of the effect allele, variants x people, memory-mapped."""

    def __init__(self, records: np.ndarray) -> None:
        self._records = records
        self.shape = (len(records), _people(records))

    def rows(self, which: slice | np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
        """Some variants x all people. A missing call has the variant's mean."""
        return self._filled(which, dtype, None)

    def called(self, which: slice | np.ndarray) -> np.ndarray:
        """As `rows`, with -1 for a missing call."""
        return self._filled(which, np.float64, -1)

    def ploidy(self, which: slice | np.ndarray, frequencies: np.ndarray) -> np.ndarray:
        """Of the variants that have these effect allele frequencies."""
        return np.rint(self._records["mean"][which] / frequencies)

    def _filled(self, which: slice | np.ndarray, dtype: DTypeLike, gap: int | None) -> np.ndarray:
        records = self._records[which if isinstance(which, slice) or len(which) else slice(0)]
        codes = _codes(records)
        values = codes.astype(dtype)
        if codes.dtype == np.uint8:
            missing = codes == MISSING_CALL
        else:
            missing = codes == MISSING_DOSAGE
            values /= STEPS
        if missing.any():
            np.copyto(values, gap or records["mean"][:, None], where=missing)
        return values


class DosageSpool:
    """Collects blocks of variants on disk, to write them out in any order."""

    def __init__(self, scratch: IO[bytes], people: int) -> None:
        self._scratch, self._people = scratch, people
        self._blocks: list[tuple[np.dtype, int]] = []

    def add(self, values: np.ndarray, means: np.ndarray) -> None:
        """Append variants x people, negative where missing, and each variant's mean."""
        records = _encode(values, means)
        self._scratch.write(records.tobytes())
        self._blocks.append((records.dtype, len(records)))

    def write(self, order: np.ndarray, path: FilePath) -> None:
        """Write a store whose row i is the `order[i]`-th variant that was added."""
        calls = _record_type(self._people, hard=True)
        dtype = _record_type(self._people, hard=all(kind == calls for kind, _ in self._blocks))
        places = np.full(sum(count for _, count in self._blocks), -1)
        places[order] = np.arange(len(order))
        header = {"descr": dtype.descr, "fortran_order": False, "shape": (len(order),)}
        self._scratch.seek(0)
        with atomic(path) as partial, partial.open("wb") as store:
            np.lib.format.write_array_header_1_0(store, header)
            origin = store.tell()
            for kind, count in self._blocks:
                records = np.frombuffer(self._scratch.read(count * kind.itemsize), kind)
                records = records if kind == dtype else _widen(records)
                _scatter(records, places[:count], store, origin)
                places = places[count:]


def open_dosages(path: FilePath) -> Dosages:
    return Dosages(np.asarray(np.load(path, mmap_mode="r")))


@contextmanager
def spool_dosages(people: int, beside: FilePath) -> Iterator[DosageSpool]:
    """A spool whose scratch file has no name, so that even a killed job leaves nothing."""
    folder = Path(beside).parent
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as scratch:
        yield DosageSpool(scratch, people)


def _record_type(people: int, *, hard: bool) -> np.dtype:
    # Packed calls are padded, so the field's name carries the number of people.
    codes = ("u1", (-(-people // 4),)) if hard else ("<u2", (people,))
    return np.dtype([("mean", "<f8"), (f"people_{people}", *codes)])


def _code_field(records: np.ndarray) -> str:
    return str(records.dtype.descr[1][0])


def _people(records: np.ndarray) -> int:
    return int(_code_field(records).removeprefix("people_"))


def _encode(values: np.ndarray, means: np.ndarray) -> np.ndarray:
    count, people = values.shape
    hard = values.dtype.kind != "f" or bool((values == np.rint(values)).all())
    records = np.empty(count, _record_type(people, hard=hard))
    records["mean"] = means
    if hard:
        calls = np.zeros((count, 4 * -(-people // 4)), np.uint8)
        # As unsigned bytes, negative values are the largest.
        calls[:, :people] = values.astype(np.int8, copy=False).view(np.uint8)
        words = np.minimum(calls, MISSING_CALL, out=calls).view("<u4")
        words |= words >> 6
        records[_code_field(records)] = (words | (words >> 12)).astype(np.uint8)
    else:
        records[_code_field(records)] = np.where(
            values < 0, MISSING_DOSAGE, np.rint(values * STEPS)
        )
    return records


def _codes(records: np.ndarray) -> np.ndarray:
    stored = records[_code_field(records)]
    if stored.dtype != np.uint8:
        return stored
    return _CALLS_OF_BYTE.take(stored).view(np.uint8)[:, : _people(records)]


def _widen(records: np.ndarray) -> np.ndarray:
    """Hard calls as 16-bit dosages."""
    wide = np.empty(len(records), _record_type(_people(records), hard=False))
    wide["mean"] = records["mean"]
    wide[_code_field(wide)] = _DOSAGE_OF_CALL[_codes(records)]
    return wide


def _scatter(records: np.ndarray, places: np.ndarray, store: IO[bytes], origin: int) -> None:
    """Write each record at its place, a run of neighbours at a time; -1 is no place."""
    records, places = records[places >= 0], places[places >= 0]
    starts = np.flatnonzero(np.diff(places, prepend=-2) != 1)
    for start, stop in zip(starts, [*starts[1:], len(places)], strict=False):
        store.seek(origin + int(places[start]) * records.dtype.itemsize)
        store.write(records[start:stop].tobytes())
