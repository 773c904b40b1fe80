"""Genotypes in BGEN format. A .bgi index is not used, as it could be another file's."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import combinations_with_replacement, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from bgen import BgenReader
from bgen.reader import BgenVar

from surgepic.errors import FilePath, InputError
from surgepic.genome.chromosomes import chromosome_name
from surgepic.io.genotypes.source import (
    GENOTYPES_PER_BLOCK,
    VARIANTS,
    Block,
    double_haploids,
    people_ids,
)
from surgepic.io.tables.text import read_lines

# As in PLINK 2, a dosage further than this from a whole number is no call.
CALL_DISTANCE = 0.1

Site = tuple[str, str, int, str, str]  # a row of VARIANTS


class BgenSource:
    """A `GenotypeSource` for a .bgen file. Each allele after the first is an effect allele."""

    def __init__(self, path: FilePath, sample_file: FilePath | None = None) -> None:
        self._path = str(path)
        self._counts: Counter[str] | None = None
        self.contig_lengths: dict[str, int] = {}
        with self._reader() as bgen:
            count = bgen.header.nsamples
            own = bgen.samples if bgen.header.has_sample_ids else []
        if not sample_file and not own:
            raise InputError(
                f"{path} does not name its people. Put its .sample file beside it, as "
                f"{self._path.removesuffix('.bgen')}.sample."
            )
        self.people = _read_sample_file(sample_file, self._path, count, own) if sample_file else own

    def chromosomes(self) -> list[str] | None:
        return None if self._counts is None else list(self._counts)

    def first_variants(self, most: int) -> pa.Table:
        with self._reader() as bgen:
            records = islice(self._scan(bgen, None), most)
            return _table([site for record in records for site in _sites(record)][:most])

    def blocks(self, chroms: Collection[str], people: np.ndarray, field: str) -> Iterator[Block]:
        rows: list[tuple[Site, np.ndarray, np.ndarray, float]] = []
        with self._reader() as bgen:
            for record in self._scan(bgen, chroms):
                ploidy = record.ploidy
                if ploidy.max() > 2:
                    raise InputError(
                        f"{self._path}: a genotype at {record.chrom}:{record.pos} is neither "
                        "haploid nor diploid. Remove the variant."
                    )
                haploid = ploidy[people] == 1
                means, variances = _moments(record, ploidy)
                for site, mean, variance in zip(_sites(record), means, variances, strict=True):
                    rows.append((site, mean[people], haploid, _info(mean, variance, ploidy)))
                if len(rows) * len(people) >= GENOTYPES_PER_BLOCK:
                    yield _block(rows, field)
                    rows = []
        if rows:
            yield _block(rows, field)

    def record_counts(self) -> Counter[str]:
        if self._counts is None:
            with self._reader() as bgen:
                next(self._scan(bgen, ()), None)
        return Counter(self._counts)

    def _scan(self, bgen: BgenReader, chroms: Collection[str] | None) -> Iterator[BgenVar]:
        """Some chromosomes' records, or all. Those passed over are counted but not unpacked."""
        counts: Counter[str] = Counter()
        name_of, end = cache(chromosome_name), 0
        for record in bgen:
            counts[name := name_of(record.chrom)] += 1
            end = record.next_variant_offset
            if chroms is None or name in chroms:
                yield record
        if end > Path(self._path).stat().st_size:
            raise ValueError("its last variant is cut short")
        self._counts = counts

    @contextmanager
    def _reader(self) -> Iterator[BgenReader]:
        try:
            with BgenReader(self._path, delay_parsing=True) as bgen:
                yield bgen
        except InputError:
            raise
        except sqlite3.Error as error:
            raise InputError(f"{self._path}.bgi cannot be opened ({error}). Remove it.") from error
        except (ValueError, IndexError, RuntimeError) as error:
            raise InputError(
                f"{self._path} is truncated, damaged or not a BGEN file ({error}). Copy it again."
            ) from error


def _sites(record: BgenVar) -> list[Site]:
    other, *effects = record.alleles
    name = record.rsid if record.rsid not in ("", ".") else record.varid or "."
    return [(name, record.chrom, record.pos, effect, other) for effect in effects]


def _table(sites: list[Site]) -> pa.Table:
    return pa.table(list(zip(*sites, strict=True)) or [()] * len(VARIANTS), schema=VARIANTS)


def _moments(record: BgenVar, ploidy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of the copies of each effect allele, alleles x people, or NaN."""
    chances, alleles = record.probabilities.astype(float), len(record.alleles)
    mean, variance = np.full((2, alleles - 1, len(ploidy)), np.nan)
    for copies in range(max(int(ploidy.min()), 1), int(ploidy.max()) + 1):
        who = slice(None) if ploidy.min() == ploidy.max() else ploidy == copies
        counted = _copies(alleles, copies, phased=record.is_phased)
        own = chances[who, : counted.shape[1]].T
        mean[:, who] = expected = counted @ own
        spread = counted @ own**2 if record.is_phased else expected**2
        variance[:, who] = counted**2 @ own - spread
    return mean, variance


@cache
def _copies(alleles: int, ploidy: int, *, phased: bool) -> np.ndarray:
    """Effect alleles x probabilities: the copies in each haplotype's allele, or each genotype."""
    if phased:
        return np.tile(np.eye(alleles), ploidy)[1:]
    genotypes = sorted(combinations_with_replacement(range(alleles), ploidy), key=lambda g: g[::-1])
    return np.array([np.bincount(one, minlength=alleles) for one in genotypes], float).T[1:]


def _info(mean: np.ndarray, variance: np.ndarray, ploidy: np.ndarray) -> float:
    """IMPUTE's info score, over all the file's people: the share of variance that is known."""
    called = ~np.isnan(mean)
    copies, total = ploidy[called].sum(), mean[called].sum()
    unknown = total * (copies - total) / copies if copies else 0
    return 1 - variance[called].sum() / unknown if unknown > 1e-3 else np.nan


def _block(rows: list[tuple[Site, np.ndarray, np.ndarray, float]], field: str) -> Block:
    sites, means, haploid, info = zip(*rows, strict=True)
    values = np.array(means).clip(min=0)  # rounding can leave a probability just under 0
    if field == "GT":
        calls = np.rint(values)
        values = np.where(np.abs(values - calls) <= CALL_DISTANCE, calls, np.nan)
    values[np.isnan(values)] = -1
    ploidy = double_haploids(values, np.array(haploid))
    return Block(_table(list(sites)), values, ploidy, np.ones(len(rows), bool), np.array(info))


def _read_sample_file(path: FilePath, bgen: str, count: int, own: list[str]) -> list[str]:
    """Its people, under a line of names and a line of types. `own` are the .bgen's IDs, if any."""
    header, *lines = [line.split() for line in read_lines(path) if line.strip()] or [[]]
    rows = lines[1:]
    if len(rows) != count or lines[0][0] != "0" or any(len(row) != len(header) for row in rows):
        raise InputError(
            f"{path} must have a line of column names, a line of types that starts with 0, and "
            f"a full line for each of the {count:,} people of {bgen}. It has {len(lines) + 1:,} "
            "lines. If it is truncated or from another data set, copy it again."
        )
    first = [row[0] for row in rows]
    two_ids = len(header) > 1 and header[1].upper() in ("ID_2", "ID2", "IID")
    second = [row[1] for row in rows] if two_ids else first
    second = first if set(second) <= {"0", "NA"} else second
    joined = [f"{family}_{one}" for family, one in zip(first, second, strict=True)]
    for ids in (first, second, joined):
        places = {name: at for at, name in enumerate(ids)}
        moved = [name for at, name in enumerate(own) if places.get(name, at) != at]
        if moved and len(places) == count and own not in (first, second, joined):
            raise InputError(
                f"{path} and {bgen} list their people in different orders, starting with "
                f"{moved[0]}. Correct the .sample file, or remove it to use the .bgen's own IDs."
            )
    return people_ids(pa.table({"FID": first, "IID": second}))
