"""Annotations of cells, from an h5ad's obs or a table. Each is categorical text or numbers."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from surgepic.errors import InputError, examples, require_unique
from surgepic.io.samples import without_row_of_types
from surgepic.io.tables.headers import refuse_second_header
from surgepic.io.tables.read import read_table
from surgepic.limits import overlaps
from surgepic.values import infer_types, is_missing, is_number

# R's NA among integers and logicals, and among bit64's integers, as files and exports keep it.
R_MISSING = [-(2**31), -(2**63)]


def annotation_name(column: str) -> str:
    """The name that a user's column goes by, since `sample_id` is what pseudocells are known by."""
    return "sample_id_original" if column == "sample_id" else column


def typed_obs(obs: pd.DataFrame, text: Collection[str] = ()) -> pd.DataFrame:
    """Numbers as floats, and all else, with the `text` columns, as labels."""
    numeric = obs.select_dtypes("number", exclude="timedelta").columns.difference(list(text))
    columns = {
        str(name): _as_numbers(values) if name in numeric else as_labels(values)
        for name, values in obs.items()
    }
    return pd.DataFrame(columns, index=obs.index)


def as_labels(values: pd.Series) -> pd.Series:
    """Categorical text in sorted order. 1015.0 becomes "1015", and blank or NA becomes missing."""
    codes, distinct = pd.factorize(values)
    text = pd.Series([_as_text(value) for value in distinct], dtype=object)
    labels = pd.Categorical(text.mask(is_missing(text) | text.isin(map(str, R_MISSING))))
    return pd.Series(labels.take(codes, allow_fill=True), values.index, name=values.name)


def join_metadata(
    cells: pd.DataFrame,
    barcodes: pd.Index,
    long_ids: pd.Index,
    path: str,
    text: Collection[str],
) -> pd.DataFrame:
    """Add the table's columns, which replace any of the same name. Unlisted cells get blanks."""
    table = without_row_of_types(read_table(path))
    if table.empty:
        raise InputError(f"{path} has a header but no rows. Copy it again.")
    key = _id_column(table, barcodes, long_ids, path)
    refuse_second_header(table[:1].set_index(key, drop=False), path)
    require_unique(table[key], f"IDs in the column '{key}'", path)
    listed = pd.Index(table.pop(key))
    rows = listed.get_indexer(long_ids)
    by_barcode = np.where(rows < 0, listed.get_indexer(barcodes), -1)
    unclear = (by_barcode >= 0) & barcodes.duplicated(keep=False)
    if unclear.any():
        raise InputError(
            f"{path}: the barcode {barcodes[unclear][0]} is in several count files. Put the "
            f"file's name before each barcode, as in {long_ids[unclear][0]}."
        )
    rows = np.maximum(rows, by_barcode)
    table = typed_obs(infer_types(table.rename(columns=annotation_name), text=text), text)
    added = table.reset_index(drop=True).reindex(rows).reset_index(drop=True)
    return pd.concat([cells.drop(columns=added.columns, errors="ignore"), added], axis=1)


def _id_column(table: pd.DataFrame, barcodes: pd.Index, long_ids: pd.Index, path: str) -> str:
    """The first column if it names enough cells, or else the one other column that does."""
    known = barcodes.append(long_ids).unique()
    first, *others = table.columns
    if overlaps(found := table[first].isin(known).sum(), len(table), len(barcodes)):
        return first
    # Numbers would match cells that are numbered, by chance.
    fitting = [
        name
        for name in others
        if overlaps(table[name].isin(known).sum(), len(table), len(barcodes))
        and not is_number(table[name]).all()
    ]
    if not fitting:
        ids = barcodes if barcodes.is_unique else long_ids
        raise InputError(
            f"{path}: only {found} of its {len(table)} IDs ({examples(table[first])}) name a cell "
            f"({examples(ids)}), and no other column does better. Put the cells' IDs first."
        )
    if not all(table[name].equals(table[fitting[0]]) for name in fitting):
        raise InputError(
            f"{path}: the columns {examples(fitting)} all name cells, and differ. Put the one "
            "that holds each row's own cell first."
        )
    return fitting[0]


def _as_numbers(values: pd.Series) -> pd.Series:
    numbers = values.astype(float)
    return numbers.mask(numbers.isin(R_MISSING))


def _as_text(value: object) -> str:
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return f"{value:.0f}" if whole else str(value).strip()
