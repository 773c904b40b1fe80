"""Genotypes in PLINK 1 (.bed) and PLINK 2 (.pgen) format."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pgenlib
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import FilePath, InputError
from surgepic.genome.chromosomes import chromosome_name
from surgepic.io.genotypes.source import GENOTYPES_PER_BLOCK, VARIANTS, Block, people_ids
from surgepic.io.genotypes.vcf_fields import by_allele, contig_lengths, stated_r2
from surgepic.io.tables.layout import SPACES, Layout
from surgepic.io.tables.read import read_arrow, stream_arrow
from surgepic.io.tables.text import PEEK_BYTES, decode, read_blocks
from surgepic.values import passes_filter

BED_MAGIC = b"\x6c\x1b\x01"
FAM_FIELDS = ("FID", "IID")
BIM_FIELDS = ("CHROM", "ID", "CM", "POS", "ALT", "REF")  # PLINK 1 counts its fifth column, A1
SITE = ["CHROM", "ID", "POS", "ALT", "REF"]


class PlinkSource:
    """A `GenotypeSource` for a .bed or .pgen file and its two companions."""

    def __init__(self, path: FilePath, variant_file: FilePath, people_file: FilePath) -> None:
        self._path = Path(path)
        self._is_bed = self._path.suffix == ".bed"
        self._variant_file, self._people_file = Path(variant_file), Path(people_file)
        layout = _layout(self._people_file, FAM_FIELDS)
        columns = ["FID", "IID"] if "FID" in layout.fields else ["IID"]
        self.people = people_ids(read_arrow(people_file, columns=columns, layout=layout))
        self._layout = _layout(self._variant_file, BIM_FIELDS)
        self.contig_lengths = contig_lengths(self._layout.preamble)
        # What `--chr-set` with a negative number leaves in a .pvar. Each call is held twice.
        self._haploid = any(re.match("##chrSet=.*haploid", line) for line in self._layout.preamble)
        self._counts: Counter[str] | None = None
        self._allele_offsets: np.ndarray | None = None

    def chromosomes(self) -> list[str]:
        return list(self.record_counts())

    def first_variants(self, most: int) -> pa.Table:
        variants, _, _ = _split_alleles(self._records(None, most))
        with self._reader() as reader:  # the end of a truncated .pgen cannot be read
            reader.read(reader.get_variant_ct() - 1, np.empty(len(self.people), np.int8))
        return variants.slice(0, most)

    def blocks(self, chroms: Collection[str], people: np.ndarray, field: str) -> Iterator[Block]:
        records = self._records(chroms)
        subset = np.sort(people).astype(np.uint32)
        order = np.searchsorted(subset, people)
        size = max(GENOTYPES_PER_BLOCK // len(people), 1)
        with self._reader(subset) as reader:
            for start in range(0, len(records), size):
                part = records.slice(start, size)
                variants, parents, alleles = _split_alleles(part)
                rows = part["row"].to_numpy().astype(np.uint32)[parents]
                values = _read_values(reader, rows, alleles, len(people), field, self._is_bed)
                in_order = values if (subset == people).all() else values.take(order, axis=1)
                yield Block(
                    variants,
                    in_order / 2 if self._haploid else in_order,
                    np.full(len(variants), 1 if self._haploid else 2),
                    part["passed"].to_numpy()[parents],
                    by_allele(part["r2"].combine_chunks(), parents, alleles),
                )

    def record_counts(self) -> Counter[str]:
        if self._counts is None:
            self._records(None, most=0)
        return Counter(self._counts)

    def _records(self, chroms: Collection[str] | None, most: int | None = None) -> pa.Table:
        """Some chromosomes' records, or the first, with their `row`; counts all the rest."""
        kept: list[pa.Table] = []
        allele_counts = []
        counts: Counter[str] = Counter()
        for part in _stream_records(self._variant_file, self._layout):
            written = pc.value_counts(part["CHROM"]).to_pylist()
            for entry in written:
                counts[chromosome_name(entry["values"])] += entry["counts"]
            allele_counts.append(pc.count_substring(part["ALT"], ",").to_numpy() + 2)
            if chroms is not None:
                names = [e["values"] for e in written if chromosome_name(e["values"]) in chroms]
                part = part.filter(pc.is_in(part["CHROM"], pa.array(names, pa.string())))
            if most is not None:  # a slice would keep the whole part in memory
                part = part.take(np.arange(min(len(part), most - sum(map(len, kept)))))
            kept.append(_with_quality(part))
        self._counts = counts
        alleles = np.concatenate([[0], *allele_counts])
        self._allele_offsets = alleles.cumsum().astype(np.uintp) if alleles.max() > 2 else None
        return pa.concat_tables(kept).combine_chunks()

    @contextmanager
    def _reader(self, subset: np.ndarray | None = None) -> Iterator[pgenlib.PgenReader]:
        variants, people = self.record_counts().total(), len(self.people)
        if self._is_bed:
            _require_bed_size(self._path, variants, people)
        try:
            with pgenlib.PgenReader(
                bytes(self._path), people, variants, subset, self._allele_offsets
            ) as reader:
                yield reader
        except RuntimeError as error:
            raise InputError(
                f"{self._path} is truncated or does not go with the {variants} variants of "
                f"{self._variant_file} and the {people} people of {self._people_file} "
                f"({str(error).strip()}). Copy all three files again."
            ) from error


def _read_values(
    reader: pgenlib.PgenReader,
    rows: np.ndarray,
    alleles: np.ndarray,
    people: int,
    field: str,
    is_bed: bool,
) -> np.ndarray:
    hard = is_bed or field == "GT"
    values = np.empty((len(rows), people), np.int8 if hard else np.float32)
    (reader.read_list if hard else reader.read_dosages_list)(rows, values)
    pairs = np.empty(2 * people, np.int32)
    for at in np.flatnonzero(np.isin(rows, rows[alleles > 1])):
        reader.read_alleles(rows[at], pairs)
        copies = (pairs == alleles[at]).reshape(people, 2).sum(axis=1)
        values[at] = np.where(pairs[::2] < 0, -1, copies)
    return values


def _split_alleles(records: pa.Table) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    """VARIANTS for each alternative allele, with the index of its record and its number from 1."""
    alternatives = pc.split_pattern(records["ALT"].combine_chunks(), ",")
    parents = pc.list_parent_indices(alternatives).to_numpy()
    split = records.take(parents)
    columns = [split["ID"], split["CHROM"], split["POS"], alternatives.flatten(), split["REF"]]
    numbers = np.arange(len(parents)) - alternatives.offsets.to_numpy()[parents] + 1
    return pa.table(columns, schema=VARIANTS), parents, numbers


def _stream_records(path: Path, layout: Layout) -> Iterator[pa.Table]:
    columns = SITE + [name for name in ("FILTER", "INFO") if name in layout.fields]
    seen = 0
    for part in stream_arrow(path, columns=columns, numeric=["POS"], layout=layout):
        positions = np.nan_to_num(part["POS"].to_numpy()).astype(np.int64)
        part = part.set_column(columns.index("POS"), "POS", pa.array(positions))
        yield part.append_column("row", pa.array(np.arange(seen, seen + len(part))))
        seen += len(part)


def _with_quality(records: pa.Table) -> pa.Table:
    """`passed` and `r2` in place of FILTER and INFO, which can be long, or absent."""
    names, count = records.column_names, len(records)
    passed = passes_filter(records["FILTER"]) if "FILTER" in names else np.ones(count, bool)
    r2 = stated_r2(records["INFO"]) if "INFO" in names else pa.nulls(count, pa.string())
    sites = records.select([*SITE, "row"])
    return sites.append_column("passed", pa.array(passed)).append_column("r2", r2)


def _layout(path: Path, plink1_fields: tuple[str, ...]) -> Layout:
    """PLINK 2's companions name their columns on a line that starts with #; PLINK 1's do not."""
    offset, notes = 0, list[str]()
    for block in read_blocks(path, size=PEEK_BYTES):
        for raw in block.splitlines(keepends=True):
            line = decode(raw, path)
            delimiter = "\t" if line.rstrip("\r\n").split("\t") == line.split() else SPACES
            if line.startswith(("#CHROM", "#FID", "#IID")):
                fields = tuple(line[1:].split())
                return Layout(fields, delimiter, offset + len(raw), tuple(notes), quoted=False)
            if line.strip() and not line.startswith("#"):
                fields = _unnamed_fields(line, plink1_fields, path)
                return Layout(fields, delimiter, offset, quoted=False)
            offset += len(raw)
            notes.append(line)
    raise InputError(f"{path} has no rows. Copy it again.")


def _unnamed_fields(line: str, usual: tuple[str, ...], path: Path) -> tuple[str, ...]:
    """A .bim may lack its centimorgans, and either file may have more columns at the end."""
    count = len(line.split())
    fields = usual if count >= len(usual) else tuple(name for name in usual if name != "CM")
    if count < len(fields):
        raise InputError(
            f"{path}: the line '{line.strip()[:80]}' lacks some of the columns {' '.join(usual)}. "
            "Separate them by tabs or spaces, or copy the file again if it is truncated."
        )
    return fields + ("",) * (count - len(fields))


def _require_bed_size(path: Path, variants: int, people: int) -> None:
    with path.open("rb") as bed:
        if bed.read(len(BED_MAGIC)) != BED_MAGIC:
            raise InputError(f"{path} is not a PLINK .bed file. Write it with plink --make-bed.")
    size, expected = path.stat().st_size, len(BED_MAGIC) + variants * -(-people // 4)
    if size != expected:
        raise InputError(
            f"{path} has {size:,} bytes, but the {variants:,} variants of its .bim and the "
            f"{people:,} people of its .fam need {expected:,}. One of the three is truncated "
            "or from another data set. Copy them again."
        )
