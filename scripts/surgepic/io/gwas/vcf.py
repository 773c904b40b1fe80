"""GWAS-VCF, as OpenGWAS serves it, unpacked into an ordinary table of text."""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import FilePath, InputError
from surgepic.io.tables.read import Layout, stream_arrow
from surgepic.parts import Parts, Shelf

SITE = ["CHROM", "POS", "ID", "REF", "ALT"]
# Each statistic's key, and its column. The format's later versions have NS for SS.
FIELDS = {key: key for key in ["ES", "SE", "EZ", "LP", "AF", "SS", "SI"]}
FIELDS |= {"NS": "SS", "NC": "NCASES"}
RSID = r"(?:^|;)RSID=(?P<id>[^;]+)"
FIXED_COLUMNS = 9


def is_vcf(layout: Layout) -> bool:
    return list(layout.columns[:8]) == [*SITE, "QUAL", "FILTER", "INFO"]


def read_gwas_vcf(
    path: str, layout: Layout, folder: FilePath | None, *, rows: int | None
) -> tuple[list[str], Parts[pa.Table]]:
    """The names and parts of a table: the sites, and each statistic that any record holds.

    Records come grouped by their FORMAT.
    """
    studies = list(layout.columns[FIXED_COLUMNS:])
    if len(studies) != 1:
        raise InputError(
            f"{path}: a GWAS-VCF must hold one study, but this file has {len(studies)} sample "
            "columns. Extract one with `bcftools view -s NAME`. Genotypes are not `sumstats`."
        )
    shelf: Shelf[pa.Table] = Shelf(folder)
    formats: dict[str, list[int]] = defaultdict(list)
    wanted = [*SITE, "FILTER", "INFO", "FORMAT", *studies]
    for records in stream_arrow(path, columns=wanted, rows=rows, layout=layout):
        records = records.set_column(SITE.index("ID"), "ID", _ids(records)).drop_columns("INFO")
        for keys in pc.unique(records["FORMAT"]).to_pylist():
            own = records.filter(pc.equal(records["FORMAT"], keys))
            formats[keys].append(shelf.add(_unpack(own, keys.split(":"), studies[0])))
    held = ":".join(formats or FIELDS).split(":")
    names = list(dict.fromkeys([*SITE, "FILTER", *(FIELDS[key] for key in held if key in FIELDS)]))

    def completed(table: pa.Table) -> pa.Table:
        blank = pa.nulls(len(table), pa.string())
        return pa.table(
            {name: table[name] if name in table.column_names else blank for name in names}
        )

    return names, shelf.parts(number for own in formats.values() for number in own).map(completed)


def _ids(records: pa.Table) -> pa.ChunkedArray:
    """The format's later versions leave ID empty, and have the rsID under INFO."""
    unnamed = pc.equal(records["ID"], ".")
    in_info = pc.extract_regex(pc.if_else(unnamed, records["INFO"], None), RSID)
    return pc.coalesce(pc.struct_field(in_info, "id"), records["ID"])


def _unpack(records: pa.Table, keys: list[str], study: str) -> pa.Table:
    # A record with several ALT alleles has lists for values; it ends as one without an effect.
    single = pc.if_else(pc.match_substring(records["ALT"], ","), ".", records[study])
    values = pc.split_pattern(single.combine_chunks(), ":")
    table = records.select([*SITE, "FILTER"])
    for place, key in enumerate(keys):
        if key in FIELDS and FIELDS[key] not in table.column_names:
            # A slice, since a record may leave out its last fields.
            field = pc.list_slice(values, place, place + 1, return_fixed_size_list=True)
            table = table.append_column(FIELDS[key], field.values)
    return table
