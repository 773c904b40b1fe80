"""Annotations of cells, from an h5ad's obs or a table. Each is categorical text or numbers."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from surgepic.errors import InputError
from surgepic.io.samples import read_samples
from surgepic.io.values import examples, infer_types, is_missing
from surgepic.limits import LEAST_OVERLAP


def annotation_name(column: str) -> str:
    """The name that a user's column goes by, since `sample_id` is what pseudocells are known by."""
    return "sample_id_original" if column == "sample_id" else column


def typed_obs(obs: pd.DataFrame) -> pd.DataFrame:
    """Numbers as floats, and all else as labels."""
    numeric = obs.select_dtypes("number", exclude="timedelta").columns
    columns = {
        str(name): values.astype(float) if name in numeric else as_labels(values)
        for name, values in obs.items()
    }
    return pd.DataFrame(columns, index=obs.index)


def as_labels(values: pd.Series) -> pd.Series:
    """Categorical text in sorted order. 1015.0 becomes "1015", and blank or NA becomes missing."""
    codes, distinct = pd.factorize(values)
    text = pd.Series([_as_text(value) for value in distinct], dtype=object)
    labels = pd.Categorical(text.mask(is_missing(text)))
    return pd.Series(labels.take(codes, allow_fill=True), values.index, name=values.name)


def join_metadata(
    cells: pd.DataFrame,
    barcodes: pd.Index,
    long_ids: pd.Index,
    path: str,
    text: Collection[str],
) -> pd.DataFrame:
    """Add the table's columns, which replace any of the same name. Unlisted cells get blanks."""
    table = read_samples(path)
    listed = pd.Index(table.pop("sample_id"))
    rows = listed.get_indexer(long_ids)
    by_barcode = np.where(rows < 0, listed.get_indexer(barcodes), -1)
    unclear = (by_barcode >= 0) & barcodes.duplicated(keep=False)
    if unclear.any():
        raise InputError(
            f"{path}: the barcode {barcodes[unclear][0]} is in several count files. Put the "
            f"file's name before each barcode, as in {long_ids[unclear][0]}."
        )
    rows = np.maximum(rows, by_barcode)
    if (rows >= 0).sum() < max(1, LEAST_OVERLAP * min(len(listed), len(rows))):
        ids = barcodes if barcodes.is_unique else long_ids
        raise InputError(
            f"{path}: only {(rows >= 0).sum()} of its {len(listed)} IDs ({examples(listed)}) name "
            f"a cell ({examples(ids)}). Its first column must hold the cells' IDs."
        )
    table = typed_obs(infer_types(table, text=text))
    added = table.reset_index(drop=True).reindex(rows).reset_index(drop=True)
    return pd.concat([cells.drop(columns=added.columns, errors="ignore"), added], axis=1)


def _as_text(value: object) -> str:
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return f"{value:.0f}" if whole else str(value).strip()
