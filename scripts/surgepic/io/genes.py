"""Gene annotation, from a GTF, a GFF3 or a table."""

import re

import numpy as np
import pandas as pd

from surgepic.errors import FilePath, InputError, examples, require_unique
from surgepic.genome.chromosomes import chromosome_names
from surgepic.io.gtf import is_gtf, read_exon_lengths, read_gtf_genes
from surgepic.io.tables.layout import read_layout
from surgepic.io.tables.read import read_table
from surgepic.limits import GENES, refuse_beyond
from surgepic.values import is_missing, refuse_dates

COLUMNS = ["gene_id", "symbol", "entrez_id", "chrom", "start", "end", "strand", "tss"]
REQUIRED = ("gene_id", "chrom", "start", "end", "strand")
# In lower case, letters only; earlier names win. The long ones are BioMart's.
ALIASES = {
    "gene_id": ("geneid", "ensemblgeneid", "genestableid", "gene", "id", "rowname"),
    "chrom": ("chrom", "chr", "chromosome", "seqnames", "chromosomename", "chromosomescaffoldname"),
    "start": ("start", "startposition", "genestart", "genestartbp"),
    "end": ("end", "stop", "endposition", "geneend", "geneendbp"),
    "strand": ("strand",),
    "length": ("length",),
    "symbol": ("symbol", "genesymbol", "genename", "hgncsymbol", "externalgenename"),
    "entrez_id": ("entrezid", "entrez", "entrezgeneid", "ncbigeneformerlyentrezgeneid"),
}
STRANDS = {"+": "+", "1": "+", "+1": "+", ".": "+", "-": "-", "-1": "-"}


def read_genes(path: FilePath) -> pd.DataFrame:
    """A row per gene, sorted by `gene_id`, with COLUMNS. Positions count from 1."""
    genes = read_gtf_genes(path) if is_gtf(path) else _read_gene_table(path)
    if genes.empty:
        raise InputError(
            f"{path} lists no genes. A GTF needs the attribute gene_id, and a GFF3 gene lines."
        )
    refuse_beyond(GENES, len(genes), str(path))
    return complete_genes(genes, path).sort_values("gene_id", ignore_index=True)


def read_gene_lengths(path: FilePath) -> pd.DataFrame:
    """`gene_id length`: the bases in a GTF's exons, or a table's `length` column.

    Genes of unknown length have no row.
    """
    if is_gtf(path):
        return read_exon_lengths(path)
    found = {column: name for name, column in _recognised_columns(path).items()}
    if "length" not in found:
        return pd.DataFrame({"gene_id": [], "length": []}).astype({"gene_id": object})
    table = read_table(path, columns=[found["gene_id"], found["length"]], numeric=[found["length"]])
    table = table.set_axis(["gene_id", "length"], axis=1)
    return table[table["length"] > 0].groupby("gene_id", as_index=False).max()


def complete_genes(genes: pd.DataFrame, path: FilePath) -> pd.DataFrame:
    """Check a table with the REQUIRED columns, and give it COLUMNS."""
    refuse_dates(genes["gene_id"], path)
    require_unique(genes["gene_id"], "gene IDs", path)
    start, end = genes["start"], genes["end"]
    placed = (start >= 0) & (start <= end) & (start % 1 == 0) & (end % 1 == 0)
    if not placed.all():
        first = genes[~placed].iloc[0]
        raise InputError(
            f"{path}: gene {first['gene_id']} runs from {first['start']:.12g} to "
            f"{first['end']:.12g}. Give whole positions with start <= end, on either strand."
        )
    strand = genes["strand"].map(STRANDS)
    if strand.isna().any():
        wrong = genes["strand"][strand.isna()].unique()
        raise InputError(f"{path}: {examples(map(repr, wrong))} is not a strand. Write + or -.")
    complete = genes.assign(
        chrom=chromosome_names(genes["chrom"]),
        strand=strand,
        tss=np.where(strand == "-", end, start),
    ).reindex(columns=COLUMNS, fill_value="")
    for name in ("symbol", "entrez_id"):
        complete[name] = complete[name].astype(object).mask(is_missing(complete[name]), "")
    # pandas writes whole numbers so when some are missing.
    complete["entrez_id"] = complete["entrez_id"].str.removesuffix(".0")
    return complete.astype({"start": np.int64, "end": np.int64, "tss": np.int64})


def _recognised_columns(path: FilePath) -> dict[str, str]:
    """For each useful name in a table's header, what the column holds."""
    header = read_layout(path).columns
    written = {re.sub("[^a-z]", "", name.lower()): name for name in reversed(header)}
    found = {
        written[alias]: column
        for column, aliases in ALIASES.items()
        for alias in [alias for alias in aliases if alias in written][:1]
    }
    if absent := [column for column in REQUIRED if column not in found.values()]:
        raise InputError(
            f"{path} has no column {', '.join(absent)}; its columns are {examples(header, 20)}. "
            f"Give a GTF, a GFF3, or a table with the header: {' '.join(REQUIRED)}."
        )
    return found


def _read_gene_table(path: FilePath) -> pd.DataFrame:
    found = _recognised_columns(path)
    positions = [name for name, column in found.items() if column in ("start", "end")]
    genes = read_table(path, columns=list(found), numeric=positions).rename(columns=found)
    refuse_dates(genes.get("symbol", []), path)
    # BioMart repeats a gene for each of its symbols and Entrez IDs.
    names = [column for column in ("symbol", "entrez_id") if column in genes]
    return genes.sort_values(names, ascending=False).drop_duplicates(list(REQUIRED))
