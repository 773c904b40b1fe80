"""The files that EPIC's chromosome jobs read and pass on."""

from dataclasses import fields

import numpy as np
import pandas as pd

from surgepic.epic.assignment import GeneVariants
from surgepic.errors import FilePath
from surgepic.genome.ld import ReadRows
from surgepic.io.results import read_parquet, write_parquet
from surgepic.work.dosages import open_dosages

ROLES = [field.name for field in fields(GeneVariants)]


def read_chromosome(path: FilePath, chrom: str, columns: list[str] | None = None) -> pd.DataFrame:
    """One chromosome's rows of a table of aligned variants or of genes."""
    return read_parquet(path, columns=columns, filters=[("chrom", "==", chrom)])


def panel_genotypes(path: FilePath, variants: pd.DataFrame, dtype: type = np.float64) -> ReadRows:
    """The panel's dosages, by row number in `variants`."""
    dosages, panel_rows = open_dosages(path), variants["panel_row"].to_numpy()
    return lambda numbers: dosages.rows(panel_rows[numbers], dtype)


def write_assignment(genes: pd.DataFrame, assigned: list[GeneVariants], path: FilePath) -> None:
    """The genes, with a column of variant numbers for each field of `GeneVariants`."""
    lists = {
        role: pd.Series([getattr(gene, role) for gene in assigned], genes.index, dtype=object)
        for role in ROLES
    }
    write_parquet(genes.assign(**lists), path)


def read_assignment(path: FilePath) -> tuple[pd.DataFrame, list[GeneVariants]]:
    table = read_parquet(path)
    assigned = [
        GeneVariants(*(np.asarray(numbers, dtype=int) for numbers in row))
        for row in table[ROLES].itertuples(index=False)
    ]
    return table.drop(columns=ROLES), assigned
