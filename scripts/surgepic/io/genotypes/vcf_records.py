"""Dosages from the text of VCF records, many at a time.

pysam decodes one genotype per Python call, which would take hours for a reference panel.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import InputError
from surgepic.io.genotypes.source import VARIANTS, Block, double_haploids
from surgepic.io.genotypes.vcf_fields import by_allele, stated_r2
from surgepic.values import parse_numbers, passes_filter

FIXED_FIELDS = 9
FILTER, INFO, FORMAT = 6, 7, 8
NO_CALL = -1
NO_SECOND_ALLELE = -2
DOSAGE_ROUNDING = 0.01
# The four bytes of a call such as "0|1<tab>" are read as one little-endian integer. The mask keeps
# the second and the fourth, which must then be "|" or "/", and a tab.
SEPARATOR_MASK, PHASED, UNPHASED = np.frombuffer(b"\0\xff\0\xff" + b"\0|\0\t" + b"\0/\0\t", "<u4")

Record = list[bytes]  # the fixed fields, then the text of all people
Calls = tuple[np.ndarray, np.ndarray]  # the first and second allele numbers, records x people


def parse_records(
    lines: list[bytes], file_people: int, people: np.ndarray, field: str, path: str
) -> Iterator[Block]:
    """A block for each FORMAT among the lines, with the columns `people`."""
    by_format = defaultdict(list)
    for line in lines:
        record = line.split(b"\t", FIXED_FIELDS)
        if len(record) <= FIXED_FIELDS:
            raise _wrong_length(record, path)
        by_format[record[FORMAT]].append(record)
    for records in by_format.values():
        yield _block(records, file_people, people, field, path)


def parse_variants(records: list[Record], path: str) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    """VARIANTS for each ALT allele, with the index of its record and its number from 1."""
    rows = []
    for at, record in enumerate(records):
        if len(record) < FIXED_FIELDS or not record[1].isdigit():
            raise _wrong_length(record, path)
        chrom, pos, name, other, alternatives = record[:5]
        for number, allele in enumerate(alternatives.split(b","), start=1):
            rows.append((name, chrom, int(pos), allele, other, at, number))
    *columns, parents, numbers = zip(*rows, strict=True) if rows else [()] * 7
    return pa.table(columns, schema=VARIANTS), np.array(parents, int), np.array(numbers, np.int16)


def _block(
    records: list[Record], file_people: int, people: np.ndarray, field: str, path: str
) -> Block:
    keys = records[0][FORMAT].decode(errors="replace").split(":")
    use_dosages = "DS" in keys and field != "GT"
    if not use_dosages and (field == "DS" or "GT" not in keys):
        fix = "Check `genotype_field`."
        if "GP" in keys and "DS" not in keys:
            fix = (
                "Genotype probabilities (GP) are not read from a VCF. Turn them into dosages "
                "with `plink2 --vcf FILE dosage=GP --make-pgen`."
            )
        raise InputError(
            f"{path}: the record at {_place(records[0])} has the fields {':'.join(keys)}, "
            f"but not {'GT or DS' if field == 'auto' else field}. {fix}"
        )
    variants, parents, numbers = parse_variants(records, path)
    calls = _plain_calls(records, file_people, people) if keys == ["GT"] else None
    if calls is None:
        cells = _cells(records, file_people, people, path)
        calls = _calls(_item(cells, keys.index("GT") if "GT" in keys else None), len(people), path)
    _require_listed_alleles(calls, np.bincount(parents), records, path)
    first, second = (alleles[parents] for alleles in calls)
    values = (first == numbers[:, None]).view(np.int8) + (second == numbers[:, None]).view(np.int8)
    called = (first != NO_CALL) & (second != NO_CALL)
    values[~called] = -1
    if use_dosages:
        dosages = _dosages(_item(cells, keys.index("DS")), parents, numbers, len(people), path)
        values = np.where(np.isnan(dosages), values, dosages)
        _require_possible(dosages, np.where(called & (second < 0), 1, 2), variants, path)
    ploidy = double_haploids(values, called & (second == NO_SECOND_ALLELE))
    filters, info = (pa.array([row[at] for row in records], pa.binary()) for at in (FILTER, INFO))
    r2 = by_allele(stated_r2(info), parents, numbers)
    return Block(variants, values, ploidy, passes_filter(filters)[parents], r2)


def _plain_calls(records: list[Record], file_people: int, people: np.ndarray) -> Calls | None:
    """The quick way, where every call is three characters, as in `0|1`."""
    if any(len(record[-1]) != 4 * file_people - 1 for record in records):
        return None
    text = b"\t".join([*(record[-1] for record in records), b""])
    words = np.frombuffer(text, "<u4").reshape(len(records), file_people).take(people, axis=1)
    separators = words & SEPARATOR_MASK
    if not ((separators == PHASED) | (separators == UNPHASED)).all():
        return None
    # The cast keeps the lowest byte: the call's first, and after the shift its third.
    first, second = (chars.astype(np.int8) - ord("0") for chars in (words, words >> 16))
    for alleles in (first, second):
        dots = alleles == ord(".") - ord("0")
        if not (dots | (alleles.view(np.uint8) < 10)).all():  # unsigned, so 0 to 9 only
            return None
        alleles[dots] = NO_CALL
    return first, second


def _cells(records: list[Record], file_people: int, people: np.ndarray, path: str) -> pa.ListArray:
    """The colon-separated items of each wanted person, record after record."""
    texts = pc.split_pattern(pa.array([record[-1] for record in records], pa.binary()), "\t")
    wrong = np.flatnonzero(pc.list_value_length(texts).to_numpy() != file_people)
    if len(wrong):
        raise _wrong_length(records[wrong[0]], path)
    wanted = np.arange(len(records))[:, None] * file_people + people
    return pc.split_pattern(texts.flatten().take(wanted.ravel()).view(pa.string()), ":")


def _item(lists: pa.ListArray, at: int | np.ndarray | None) -> pa.Array:
    """Item `at` of each list, or "." where there is none: VCF lets trailing items be left out."""
    if at is None:
        return pa.repeat(".", len(lists))
    offsets = lists.offsets.to_numpy()
    places = offsets[:-1] + at
    return lists.values.take(pa.array(places, mask=places >= offsets[1:])).fill_null(".")


def _calls(texts: pa.Array, people: int, path: str) -> Calls:
    encoded = texts.dictionary_encode()
    distinct = np.array([_alleles(text, path) for text in encoded.dictionary.to_pylist()], np.int16)
    codes = encoded.indices.to_numpy().reshape(-1, people)
    return distinct[:, 0][codes], distinct[:, 1][codes]


def _alleles(call: str, path: str) -> tuple[int, int]:
    match = re.fullmatch(r"[/|]?(\d{1,4}|\.)(?:[/|](\d{1,4}|\.))?", call)
    if not match:
        raise InputError(
            f"{path}: '{call[:40]}' is not a haploid or diploid genotype such as 1, 0/1 or ./.; "
            "correct it or set it to missing."
        )
    codes = {".": NO_CALL, None: NO_SECOND_ALLELE}
    first, second = (codes[text] if text in codes else int(text) for text in match.groups())
    return first, second


def _dosages(
    texts: pa.Array, parents: np.ndarray, numbers: np.ndarray, people: int, path: str
) -> np.ndarray:
    if numbers.max() > 1:
        cells = (parents[:, None] * people + np.arange(people)).ravel()
        texts = _item(pc.split_pattern(texts.take(cells), ","), np.repeat(numbers - 1, people))
    return parse_numbers(texts, f"{path}, field DS").reshape(-1, people)


def _require_listed_alleles(
    calls: Calls, alternatives: np.ndarray, records: list[Record], path: str
) -> None:
    highest = np.maximum(*calls).max(axis=1)
    for at in np.flatnonzero(highest > alternatives)[:1]:
        raise InputError(
            f"{path}: a genotype at {_place(records[at])} has allele {highest[at]}, but ALT lists "
            f"{alternatives[at]}. Correct or remove the record."
        )


def _require_possible(
    dosages: np.ndarray, copies: np.ndarray, variants: pa.Table, path: str
) -> None:
    for at, person in np.argwhere((dosages < 0) | (dosages > copies + DOSAGE_ROUNDING))[:1]:
        raise InputError(
            f"{path}: DS is {dosages[at, person]:g} at {variants['chrom'][at]}:"
            f"{variants['pos'][at]}, outside 0 to {copies[at, person]}. Correct it, or set "
            "`genotype_field: GT`."
        )


def _wrong_length(record: Record, path: str) -> InputError:
    return InputError(
        f"{path}: the record at {_place(record)} lacks a position, or one tab-separated genotype "
        "for each person in the header. The file may be truncated; copy it again."
    )


def _place(record: Record) -> str:
    return b":".join(record[:2])[:60].decode(errors="replace")
