"""Signs that the first line of a table of genes, samples or donors is not its header."""

import re
from collections.abc import Sequence

import pandas as pd

from surgepic.errors import FilePath, InputError, examples
from surgepic.values import counts_up, is_missing, is_number

# What people and programs call a column of IDs. No gene's symbol or ID fits.
ID_NAME = re.compile(
    r"(?i)\D*(gene|name|symbol|feature|ensembl|entrez|probe|transcript|cluster|cell|sample|donor"
    r"|individual|subject|patient|participant|person|marker|index|[\W_]id)\D*"
    r"|[fip]?id|ensg|x|v1|unnamed: 0|\.\.\.1"
)
NEVER_AN_ID = re.compile(r"(?i)[fi]?id|name|symbol|(gene|sample|donor)([ _.]?(id|name|symbol))?")


def refuse_values_as_names(key: str, names: Sequence[str], path: FilePath) -> None:
    """Stop if the first line is a row. Samples and clusters may be numbers, under a named `key`."""
    header = pd.Series(names, dtype=object)
    numbers = (is_number(header) | is_missing(header)).sum() > len(names) / 2
    numbered = len(names) > 2 and counts_up(names) and not re.search(r"\d", key)
    if numbers and not numbered and not ID_NAME.fullmatch(key):
        raise InputError(
            f"{path} seems to have no header: it starts with {examples([key, *names])}. Add a "
            "line that names the columns. If that is the header, call its first column `id`."
        )


def refuse_second_header(table: pd.DataFrame, path: FilePath) -> None:
    """Stop if the first ID, in the index, names its column: the line above may be a title."""
    if len(table) and NEVER_AN_ID.fullmatch(table.index[0]):
        raise InputError(
            f"{path}: either the line with {examples(table.columns)} or the next, which starts "
            f"with '{table.index[0]}', could be the header. Remove one, or start it with ##."
        )
