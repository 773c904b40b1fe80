"""The `obs` and `var` of an AnnData file or store, whichever version of anndata or R wrote them.

anndata decodes each column. Its readers of whole files load every layer, miss the levels of
SeuratDisk's factors, and stop at R's NA among a factor's codes.
"""

import warnings
from typing import Any

import h5py
import numpy as np
import pandas as pd

LOGICAL = {"FALSE": False, "TRUE": True, "NA": None}


def read_annotations(root: Any, place: str) -> pd.DataFrame:
    """The table at `place` of an open HDF5 file or zarr group."""
    table = root[place]
    if hasattr(table, "dtype"):
        # Before anndata 0.7, one array of records whose first field is the index.
        records = _read(table)
        index, *names = records.dtype.names
        columns = {name: records[name] for name in [index, *names]}
        levels = "uns/{}_categories"
    else:
        index, *_ = text_attribute(table, "_index") or ["_index"]
        listed = text_attribute(table, "column-order") if "column-order" in table.attrs else table
        names = [name for name in listed if name not in (index, "__categories")]
        columns = {name: _column(table[name]) for name in [index, *names]}
        levels = f"{place}/__categories/{{}}"
    for name, values in columns.items():
        if levels.format(name) in root and values.dtype.kind in "iuf":
            columns[name] = _factor(values, root[levels.format(name)], name)
    ids = pd.Series(columns.pop(index), dtype=object).fillna("").astype(str)
    return pd.DataFrame(columns, index=ids.index).set_axis(ids.to_numpy(object))


def text_attribute(element: Any, name: str) -> list[str]:
    """Writers store one text as a scalar or as an array, in bytes or not."""
    values = np.ravel(element.attrs.get(name, []))
    return [value.decode() if isinstance(value, bytes) else str(value) for value in values]


def _column(element: Any) -> Any:
    if text_attribute(element, "encoding-type") == ["categorical"]:
        return _factor(_read(element["codes"]), element["categories"], element.name)
    values = _read(element)
    if isinstance(values, dict):
        raise ValueError(f"{element.name} is a group of {', '.join(values)}, not a column")
    # hdf5r writes logicals as an enumeration, and rhdf5 as marked integers.
    if isinstance(element, h5py.Dataset) and (names := h5py.check_enum_dtype(element.dtype)):
        return pd.Series(values).map({code: LOGICAL.get(k, k) for k, code in names.items()}).array
    if text_attribute(element, "storage.mode") == ["logical"]:
        return pd.Series(values).map({0: False, 1: True}).array
    return values


def _factor(codes: np.ndarray, levels: Any, name: str) -> pd.Categorical:
    labels = pd.Categorical(np.atleast_1d(np.asarray(_read(levels), dtype=object)))
    codes = np.where(codes >= 0, codes, -1).astype(int)
    if codes.max(initial=-1) >= len(labels):
        raise ValueError(f"'{name}' has the code {codes.max()}, but levels 0 to {len(labels) - 1}")
    return labels.take(codes, allow_fill=True)


def _read(element: Any) -> Any:
    from anndata import OldFormatWarning
    from anndata.io import read_elem

    with warnings.catch_warnings(action="ignore", category=OldFormatWarning):
        return read_elem(element)
