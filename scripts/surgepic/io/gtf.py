"""Genes and their exons from a GTF or a GFF3, which differ only in their last column."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import FilePath
from surgepic.io.tables.layout import Layout
from surgepic.io.tables.read import stream_arrow
from surgepic.io.tables.text import read_lines

_FIELDS = ("chrom", "", "feature", "start", "end", "", "strand", "", "attributes")
_RECORD = r"([^\t]*\t){3}\d+\t\d+\t[^\t]*\t[-+.?]\t[.012]\t"
_GTF_ATTRIBUTES = {
    "gene_id": r'(?:^|[; ])gene_id[ =]"?(?P<value>[^";]*)',
    "symbol": r'(?:^|[; ])(?:gene_name|gene)[ =]"?(?P<value>[^";]*)',
    "entrez_id": r"GeneID:(?P<value>\d+)",
}
# The features that are no other's parent, and make up most of a file.
_LEAVES = ["exon", "CDS", "five_prime_UTR", "three_prime_UTR", "start_codon", "stop_codon"]
MOST_GENERATIONS = 4  # RefSeq's longest line is gene, primary transcript, miRNA, exon


def is_gtf(path: FilePath) -> bool:
    """Or a GFF3."""
    return bool(re.match(_RECORD, _first_record(path)))


def read_gtf_genes(path: FilePath) -> pd.DataFrame:
    """`gene_id chrom strand start end symbol entrez_id`, with a row for each gene."""
    if _is_gff3(path):
        features = _gff3_genes(_gff3_parents(path))
    else:
        features = pa.concat_tables(map(_gtf_features, _lines(path)))
    spans = {"start": "min", "end": "max", "symbol": "max", "entrez_id": "max"}
    genes = features.group_by(["gene_id", "chrom", "strand"]).aggregate(list(spans.items()))
    genes = genes.to_pandas().rename(columns={f"{name}_{how}": name for name, how in spans.items()})
    # Copies on Y and on alternative contigs share the ID of the gene on X or the main chromosome.
    genes["name_length"] = genes["chrom"].map(len)
    genes = genes.sort_values(["name_length", "chrom", "start", "strand"])
    return genes[genes["gene_id"] != ""].drop_duplicates("gene_id")


def read_exon_lengths(path: FilePath) -> pd.DataFrame:
    """`gene_id length`: the bases that are in any of a gene's exons."""
    gff3, parts = _is_gff3(path), []
    for lines in _lines(path):
        exons = lines.filter(pc.equal(lines["feature"], "exon"))
        part = exons.select(["chrom", "start", "end"])
        part = part.append_column("gene_id", _attribute(exons, _GTF_ATTRIBUTES["gene_id"]))
        parts.append(part.append_column("Parent", _tag(exons, "Parent")) if gff3 else part)
    exons = pa.concat_tables(parts).to_pandas()
    if gff3:
        exons = _with_genes(exons, _gff3_parents(path))
    exons = exons[exons["gene_id"] != ""].sort_values("start")
    genes = [exons["gene_id"], exons["chrom"]]
    covered = exons["end"].groupby(genes).cummax().groupby(genes).shift(fill_value=0)
    new_bases = (exons["end"] - np.maximum(exons["start"] - 1, covered)).clip(lower=0)
    return new_bases.groupby(genes).sum().groupby("gene_id").max().reset_index(name="length")


def _first_record(path: FilePath) -> str:
    return next((line for line in read_lines(path) if line.strip() and line[0] != "#"), "")


def _is_gff3(path: FilePath) -> bool:
    declared = re.match(r"##gff-version\s+3", next(read_lines(path)))
    attributes = re.sub(_RECORD, "", _first_record(path))
    return bool(re.match(r"\w+=", attributes) or (declared and 'gene_id "' not in attributes))


def _lines(path: FilePath) -> Iterator[pa.Table]:
    layout = Layout(_FIELDS, "\t", quoted=False, end=b"##FASTA" if _is_gff3(path) else b"")
    return stream_arrow(path, numeric=("start", "end"), layout=layout)


def _gtf_features(lines: pa.Table) -> pa.Table:
    """The lines that span genes: whole genes and transcripts, or else their exons."""
    whole = lines.filter(pc.is_in(lines["feature"], pa.array(["gene", "transcript"])))
    features = whole if len(whole) else lines
    for name, pattern in _GTF_ATTRIBUTES.items():
        features = features.append_column(name, _attribute(features, pattern))
    return features.drop_columns(["feature", "attributes"])


def _gff3_parents(path: FilePath) -> pd.DataFrame:
    """Regions, genes and transcripts. Only the lines that span a gene have a `gene_id`."""
    parts = []
    for lines in _lines(path):
        lines = lines.filter(pc.invert(pc.is_in(lines["feature"], pa.array(_LEAVES))))
        lines = lines.append_column("entrez_id", _attribute(lines, _GTF_ATTRIBUTES["entrez_id"]))
        lines = lines.append_column("symbol", _tag(lines, "(?:gene_name|gene)"))
        for name in ("gene_id", "ID", "Parent", "Name", "genome"):
            lines = lines.append_column(name, _tag(lines, name))
        parts.append(lines.drop_columns("attributes"))
    table = pa.concat_tables(parts).to_pandas()
    top, stated = table["Parent"] == "", table["gene_id"] != ""
    unstated = top & ~stated & table["feature"].str.endswith("gene")
    # Ensembl writes ID=gene:ENSG..., and RefSeq ID=gene-TP53, then ID=gene-TP53-2 for a copy.
    ids = table["ID"][unstated].str.replace("^gene[:-]", "", regex=True).sort_values()
    entrez = table["entrez_id"][ids.index]
    table.loc[unstated, "gene_id"] = ids.mask(entrez != "", ids.groupby(entrez).transform("first"))
    table.loc[~top & (table["feature"] != "transcript"), "gene_id"] = ""
    table["symbol"] = table["symbol"].mask(top & (table["symbol"] == ""), table["Name"])
    return table.assign(**{name: table[name].map(unquote) for name in ("gene_id", "symbol")})


def _gff3_genes(parents: pd.DataFrame) -> pa.Table:
    # RefSeq calls chromosome 1 NC_000001.11, and gives its usual name on a line of its own.
    regions = parents[parents["genome"].isin(["chromosome", "mitochondrion"])]
    names = {chrom: name for chrom, name in regions[["chrom", "Name"]].to_numpy() if name}
    genes = parents[parents["gene_id"] != ""]
    genes = genes.assign(
        chrom=genes["chrom"].replace(names), strand=genes["strand"].replace("?", ".")
    )
    text = dict.fromkeys(["gene_id", "chrom", "strand", "symbol", "entrez_id"], pa.string())
    return pa.Table.from_pandas(genes, pa.schema(text | {"start": "double", "end": "double"}))


def _with_genes(exons: pd.DataFrame, parents: pd.DataFrame) -> pd.DataFrame:
    """Give each exon the `gene_id` of its nearest ancestor that has one."""
    known = parents[parents["ID"] != ""].drop_duplicates("ID").set_index("ID")
    found = []
    for _ in range(MOST_GENERATIONS):
        lacking = exons["gene_id"] == ""
        found.append(exons[~lacking])
        exons = exons[lacking]
        if exons["Parent"].str.contains(",").any():
            exons = exons.assign(Parent=exons["Parent"].str.split(",")).explode("Parent")
        above = known[["gene_id", "Parent"]].reindex(exons["Parent"]).fillna("")
        exons = exons.assign(**{name: above[name].to_numpy() for name in above})
    return pd.concat([*found, exons], ignore_index=True)


def _tag(lines: pa.Table, name: str) -> pa.ChunkedArray:
    return _attribute(lines, f"(?:^|; ?){name}=(?P<value>[^;]*)")


def _attribute(lines: pa.Table, pattern: str) -> pa.ChunkedArray:
    return pc.struct_field(pc.extract_regex(lines["attributes"], pattern), "value").fill_null("")
