"""Gene results from MAGMA (`.genes.out`), which stand in for EPIC's own gene tests."""

import numpy as np
import pandas as pd
from scipy import special

from surgepic.errors import FilePath, InputError, require_columns, require_unique
from surgepic.genome.chromosomes import chromosome_names
from surgepic.genome.genes import match_genes, require_shared_genes
from surgepic.io.tables.read import read_layout, read_table
from surgepic.pvalues import LN_10

SIZES = ["START", "STOP", "NSNPS", "NPARAM"]
# MAGMA's multi-model analyses write their combined p-value under the later names.
P_COLUMNS = ["P", "P_MULTI", "P_JOINT"]


def read_gene_scores(path: FilePath) -> pd.DataFrame:
    """`gene_id chrom start end n_snps df log10_p ld_score`, with IDs as in the file.

    `df` is MAGMA's NPARAM. SNPs per parameter stand in for the LD score.
    """
    columns = read_layout(path).columns
    p_column = next((name for name in P_COLUMNS if name in columns), "P")
    require_columns(columns, ["GENE", "CHR", *SIZES, p_column], path)
    numeric = [*SIZES, p_column, *({"ZSTAT"} & set(columns))]
    table = read_table(path, columns=["GENE", "CHR", *numeric], numeric=numeric)
    if table.empty:
        raise InputError(f"{path} has no genes. Give MAGMA's whole `.genes.out` file.")
    require_unique(table["GENE"], "gene IDs", path)
    p = table[p_column]
    _require(p.between(0, 1) | p.isna(), table, p_column, "between 0 and 1", path)
    _require(table["STOP"] >= table["START"], table, "STOP", "at least START", path)
    for name in ("NSNPS", "NPARAM"):
        _require(table[name] > 0, table, name, "positive", path)
    return pd.DataFrame(
        {
            "gene_id": table["GENE"],
            "chrom": chromosome_names(table["CHR"]),
            "start": table["START"].astype(int),
            "end": table["STOP"].astype(int),
            "n_snps": table["NSNPS"],
            "df": table["NPARAM"].round(),
            "log10_p": _log10_p(p.to_numpy(), table.get("ZSTAT", np.nan)),
            "ld_score": table["NSNPS"] / table["NPARAM"],
        }
    )


def translate_ids(
    scores: pd.DataFrame, annotation: pd.DataFrame, *, names: tuple[FilePath, FilePath]
) -> pd.DataFrame:
    """The scores under the annotation's IDs and symbols, then the annotated genes with no score.

    An ID that fits no gene or several, or a gene that another ID fits too, stays as it was.
    `names` are the two files, for the message if they have too little in common.
    """
    rows = match_genes(scores["gene_id"], annotation)
    require_shared_genes(rows, scores["gene_id"], annotation, names)
    unique = (rows >= 0) & ~pd.Series(rows).duplicated(keep=False).to_numpy()
    translated = scores.assign(symbol="", entrez_id="")
    for name in ("gene_id", "symbol", "entrez_id"):
        translated.loc[unique, name] = annotation[name].to_numpy()[rows[unique]]
    unscored = annotation[~annotation["gene_id"].isin(translated["gene_id"])]
    return pd.concat([translated, unscored.drop(columns=["strand", "tss"])], ignore_index=True)


def _log10_p(p: np.ndarray, z: pd.Series | float) -> np.ndarray:
    """Where p has underflowed to 0, ZSTAT tells how far."""
    floor = np.fmin(special.log_ndtr(-np.asarray(z)) / LN_10, np.log10(np.finfo(float).tiny))
    return np.where(p == 0, floor, np.log10(np.where(p == 0, 1, p)))


def _require(valid: pd.Series, table: pd.DataFrame, column: str, what: str, path: FilePath) -> None:
    if not valid.all():
        first = table[~valid].iloc[0]
        raise InputError(
            f"{path}: gene {first['GENE']} has {column} = {first[column]:g}, which must be {what}. "
            "Give the file as MAGMA wrote it."
        )
