"""The table that describes samples or cells."""

from collections.abc import Collection

import pandas as pd

from surgepic.errors import InputError
from surgepic.io.headers import refuse_second_header
from surgepic.io.results import FilePath
from surgepic.io.tables import read_table
from surgepic.io.values import require_unique

RENAMED = "renamed"


def read_samples(path: FilePath, ids: Collection[str] = ()) -> pd.DataFrame:
    """Every column as text, the first one renamed `sample_id`.

    Another column named `sample_id`, as tables of cells often have, becomes `sample_id_original`.
    `attrs[RENAMED]` maps the file's names to the new ones. No header starts with one of `ids`.
    """
    table = without_row_of_types(read_table(path))
    if table.empty:
        raise InputError(f"{path} has a header but no rows. Copy it again.")
    key = table.columns[0]
    if key in ids:
        raise InputError(
            f"{path} has no header: it starts with the sample {key}. Add a line that names the "
            "columns."
        )
    refuse_second_header(table[:1].set_index(key, drop=False), path)
    require_unique(table[key], f"IDs in the first column ({key})", path)
    renamed = {"sample_id": "sample_id_original"} if "sample_id" in table else {}
    renamed[key] = "sample_id"
    table = table.rename(columns=renamed)
    table.attrs[RENAMED] = renamed
    return table


def without_row_of_types(table: pd.DataFrame) -> pd.DataFrame:
    """The Single Cell Portal's second header row would turn every column of numbers into text."""
    if len(table) and set(table.iloc[0].str.lower()) <= {"type", "group", "numeric"}:
        return table.iloc[1:].reset_index(drop=True)
    return table
