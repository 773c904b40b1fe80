"""The tables that describe samples: their annotations, and their covariates."""

from collections.abc import Collection

import pandas as pd

from surgepic.errors import FilePath, InputError, examples, require_unique
from surgepic.io.tables.headers import refuse_second_header, refuse_values_as_names
from surgepic.io.tables.read import read_table
from surgepic.values import counts_up

RENAMED = "renamed"
KEYS = ("sample_id", "donor_id")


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


def read_covariates(path: FilePath, samples: pd.DataFrame) -> pd.DataFrame:
    """The covariates as text, a row for each row of `samples` and with its index.

    `samples` has `sample_id` and `donor_id`. One that the file lacks is NaN in every column.
    """
    table = read_table(path)
    known = {*samples["sample_id"], *samples["donor_id"]}
    _require_header(table, known, path)
    if [name.upper() for name in table.columns[:2]] == ["FID", "IID"]:
        table = table.iloc[:, 1:]
    corner = table.columns[0]
    table = table.set_index(corner)
    if not table.index.isin(known).any() and not table.columns.isin(known).any():
        raise InputError(
            f"{path} shares no sample or donor with the cohort. Its rows are "
            f"{examples(table.index)}, its columns are {examples(table.columns)}, and the "
            f"cohort's donors are {examples(samples['donor_id'].unique())}. Put the same IDs "
            "in the first column or in the header."
        )
    if table.columns.isin(known).sum() > table.index.isin(known).sum():
        table = table.T
    else:
        # Were 0, 1, ... a row, it would be of someone outside the cohort, and so no loss.
        if not counts_up(list(table.columns)):
            refuse_values_as_names(corner, list(table.columns), path)
        refuse_second_header(table, path)
    require_unique(table.index, "sample or donor IDs", path)
    require_unique(table.columns, "covariate names", path)
    if table.columns.empty:
        raise InputError(f"{path} has IDs but no covariates. Add some, or remove `covariates`.")
    key = corner if corner in KEYS and table.index.isin(samples[corner]).any() else None
    rows = table.reindex(samples[key or _key(table.index, samples, path)].to_numpy())
    return rows.set_axis(samples.index).rename_axis(columns=None)


def _require_header(table: pd.DataFrame, known: set[str], path: FilePath) -> None:
    """Refuse a column of IDs whose name is one too. PLINK's IDs are in the second column."""
    in_header = table.columns.isin(known).sum()
    for name in table.columns[:2]:
        if name in known and len(known.intersection(table[name])) >= in_header:
            raise InputError(
                f"{path} has no header: it starts with {examples(table.columns)}, and {name} is in "
                "the cohort. Add a line that names the columns, such as `FID IID age` for PLINK's."
            )


def _key(ids: pd.Index, samples: pd.DataFrame, path: FilePath) -> str:
    """Whether the file's IDs name samples or donors."""
    listed = samples[samples["sample_id"].isin(ids)]
    clashes = listed["sample_id"].isin(samples["donor_id"]) & (
        listed["sample_id"].to_numpy() != listed["donor_id"].to_numpy()
    )
    if clashes.any():
        raise InputError(
            f"{path}: IDs such as {examples(listed['sample_id'][clashes])} name both a sample and "
            "another sample's donor. Name the file's first column sample_id or donor_id."
        )
    only_samples = ~listed["sample_id"].isin(samples["donor_id"])
    return "sample_id" if only_samples.any() else "donor_id"
