"""Where each contig of a bgzipped VCF or BCF starts, from a .tbi or .csi that fits the file.

htslib trusts any index, and then skips or garbles records. Nor does it tell the offsets, so they
are taken from the index here and tried against the file.
"""

import gzip
import logging
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import pysam

from surgepic.io.tables.text import PEEK_BYTES

# Two files of a block or two can have the same offsets by chance. They are quick to read whole.
FEWEST_BYTES = 2**17
TABIX_DEPTH = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contig:
    name: str
    offset: int  # bgzip's virtual offset of its first record
    records: int  # 0 in the indexes of old versions of tabix


def indexed_contigs(path: str) -> list[Contig]:
    """In the file's order. Empty without an index of this very file."""
    indexes = [index for index in (Path(f"{path}.csi"), Path(f"{path}.tbi")) if index.is_file()]
    if not indexes or Path(path).stat().st_size < FEWEST_BYTES:
        return []
    for index in indexes:
        with suppress(OSError, ValueError, EOFError, struct.error, zlib.error):
            if contigs := _fitting(path, sorted(_spans(index))):
                return contigs
    log.warning(
        "%s is unreadable or belongs to another file, so all of %s is read for each chromosome. "
        "Index it again to save time.",
        *(indexes[0], path),
    )
    return []


def lines_from(path: str, offset: int) -> Iterator[bytes]:
    """The records from a virtual offset on, as text. Offset 0 gives them all."""
    if path.lower().endswith(".bcf"):
        with pysam.VariantFile(path) as bcf:
            if offset:
                bcf.seek(offset)
            yield from (str(record).encode().rstrip() for record in bcf)
        return
    with pysam.BGZFile(path, "rb", None) as vcf:
        vcf.seek(offset)
        rest = b""
        while chunk := vcf.read(max(PEEK_BYTES, len(rest))) or (rest and b"\n"):
            *lines, rest = (rest + chunk).split(b"\n")
            yield from (line for line in map(bytes.rstrip, lines) if line[:1] not in b"#")


def _fitting(path: str, spans: list[tuple[int, int, int]]) -> list[Contig]:
    """The contigs, if the spans run from the file's first record to its end, one for each."""
    if not spans or spans[-1][1] >> 16 > Path(path).stat().st_size:
        return []
    if next(lines_from(path, spans[-1][1]), None):
        return []
    first = next(lines_from(path, 0), b"")
    lines = [next(lines_from(path, start), b"") for start, _, _ in spans]
    names = [line.partition(b"\t")[0].decode() for line in lines]
    whole = lines[0] == first and all(line.count(b"\t") == first.count(b"\t") for line in lines)
    if not whole or len(set(names)) < len(names):
        return []
    return [Contig(name, start, n) for name, (start, _, n) in zip(names, spans, strict=True)]


def _spans(index: Path) -> Iterator[tuple[int, int, int]]:
    """Each contig's first and last offset and its count, by the layouts in hts-specs."""
    data = BytesIO(gzip.decompress(index.read_bytes()))

    def take(layout: str) -> tuple[int, ...]:
        return struct.unpack(f"<{layout}", data.read(struct.calcsize(f"<{layout}")))

    is_csi = data.read(4) == b"CSI\x01"
    if is_csi:
        depth, skipped = take("4xii")
        (contigs,) = take(f"{skipped}xi")
    else:
        depth, (contigs, skipped) = TABIX_DEPTH, take("i24xi")
        data.read(skipped)
    for _ in range(contigs):
        offsets, records = list[int](), 0
        for _ in range(*take("i")):
            number, chunks = take("I8xi" if is_csi else "Ii")
            values = take(f"{2 * chunks}Q")
            if number > 8 ** (depth + 1) // 7:  # the bin that holds the counts
                records = values[2]
            else:
                offsets += values
        if not is_csi:
            data.read(8 * take("i")[0])
        if offsets:
            yield min(offsets), max(offsets), records
