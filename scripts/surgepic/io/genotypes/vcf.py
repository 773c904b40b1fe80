"""Finding the records of a VCF or BCF file. No index is ever written."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pysam

from surgepic.errors import FilePath, InputError
from surgepic.genome.chromosomes import chromosome_name
from surgepic.io.genotypes.source import GENOTYPES_PER_BLOCK, Block
from surgepic.io.genotypes.vcf_fields import contig_lengths
from surgepic.io.genotypes.vcf_index import Contig, indexed_contigs, lines_from
from surgepic.io.genotypes.vcf_records import FIXED_FIELDS, parse_records, parse_variants
from surgepic.io.tables.text import PEEK_BYTES, read_blocks, read_lines

BGZF_START = b"\x1f\x8b\x08\x04"
BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
MOST_BLOCK_BYTES = 2**24


class VcfSource:
    """A `GenotypeSource` for VCF and BCF. Records come as lines of text, for `vcf_records`."""

    def __init__(self, path: FilePath) -> None:
        _require_bgzf_end(Path(path))
        pysam.set_verbosity(0)
        self._path = str(path)
        self._is_bcf = self._path.lower().endswith(".bcf")
        self._counts: Counter[str] | None = None
        *notes, columns = self._header()
        self.contig_lengths = contig_lengths(notes)
        self.people = columns.rstrip().split("\t")[FIXED_FIELDS:]
        if not self.people:
            raise InputError(f"{path} lists sites but no people. Give a file with genotypes.")

    def chromosomes(self) -> list[str] | None:
        if self._index:
            return list(dict.fromkeys(chromosome_name(contig.name) for contig in self._index))
        return None if self._counts is None else list(self._counts)

    def first_variants(self, most: int) -> pa.Table:
        lines = islice(self._scan(None), most)
        sites = [line.split(b"\t", FIXED_FIELDS)[:FIXED_FIELDS] for line in lines]
        return parse_variants(sites, self._path)[0].slice(0, most)

    def blocks(self, chroms: Collection[str], people: np.ndarray, field: str) -> Iterator[Block]:
        lines = self._fetch(chroms) if self._index else self._scan(chroms)
        most = GENOTYPES_PER_BLOCK // len(self.people) + 1
        for batch in _batches(lines, most):
            yield from parse_records(batch, len(self.people), people, field, self._path)

    def record_counts(self) -> Counter[str]:
        if self._index and all(contig.records for contig in self._index):
            self._counts = Counter()
            for contig in self._index:
                self._counts[chromosome_name(contig.name)] += contig.records
        if self._counts is None:
            for _ in self._scan(()):
                pass
        return Counter(self._counts)

    @cached_property
    def _index(self) -> list[Contig]:
        return indexed_contigs(self._path)

    def _header(self) -> list[str]:
        if self._is_bcf:
            with self._library_errors(), pysam.VariantFile(self._path) as bcf:
                return str(bcf.header).rstrip("\n").split("\n")
        lines = []
        for line in read_lines(self._path):
            lines.append(line)
            if line.startswith("#CHROM\t"):
                return lines
            if line[:2] not in ("##", ""):
                break
        raise InputError(
            f"{self._path} is truncated or is not a VCF: it has no tab-separated #CHROM line. "
            "Give a VCF, or a file whose name ends in .bcf, .bed, .pgen or .bgen."
        )

    def _fetch(self, chroms: Collection[str]) -> Iterator[bytes]:
        """Some chromosomes' lines, from where the index says that they start."""
        for contig in self._index:
            if chromosome_name(contig.name) not in chroms:
                continue
            start, count = f"{contig.name}\t".encode(), 0
            with self._library_errors():
                for line in lines_from(self._path, contig.offset):
                    if not line.startswith(start):
                        break
                    count += 1
                    yield line
            if contig.records not in (0, count):
                raise InputError(
                    f"{self._path} has {count:,} records on {contig.name} where its index has "
                    f"{contig.records:,}, so the index is another file's. Index it again."
                )

    def _scan(self, chroms: Collection[str] | None) -> Iterator[bytes]:
        """Some chromosomes' lines, or all of them, counting every record on the way."""
        written: Counter[str] = Counter()
        names: dict[str, str] = {}
        for contig, record in self._bcf_records() if self._is_bcf else self._text_records():
            written[contig] += 1
            if contig not in names:
                names[contig] = chromosome_name(contig)
            if chroms is None or names[contig] in chroms:
                yield (record if isinstance(record, bytes) else str(record).encode()).rstrip()
        self._counts = Counter()
        for contig, count in written.items():
            self._counts[names[contig]] += count

    def _bcf_records(self) -> Iterator[tuple[str, object]]:
        with self._library_errors(), pysam.VariantFile(self._path) as bcf:
            yield from ((record.chrom, record) for record in bcf)

    def _text_records(self) -> Iterator[tuple[str, object]]:
        last = b""
        for block in read_blocks(self._path, size=PEEK_BYTES):
            for line in block.removeprefix(b"\xef\xbb\xbf").splitlines():
                if line.strip() and not line.startswith(b"#"):
                    last = line
                    yield line[: line.find(b"\t")].decode(errors="replace"), line
        if last and last.rstrip().count(b"\t") < FIXED_FIELDS + len(self.people) - 1:
            raise InputError(f"{self._path} is truncated: its last line is short. Copy it again.")

    @contextmanager
    def _library_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, NotImplementedError) as error:
            raise InputError(
                f"{self._path} is truncated or damaged ({error}). Copy it again."
            ) from error


def _require_bgzf_end(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(14)
        if start.startswith(BGZF_START) and start.endswith(b"BC"):
            file.seek(max(file.seek(0, os.SEEK_END) - len(BGZF_END), 0))
            if file.read() != BGZF_END:
                raise InputError(f"{path} is truncated: it lacks bgzip's end mark. Copy it again.")


def _batches(lines: Iterator[bytes], most: int) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for line in lines:
        batch.append(line)
        size += len(line)
        if len(batch) == most or size > MOST_BLOCK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
