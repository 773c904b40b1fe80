"""A table of orthologues: the atlas's gene, then the trait's."""

from dataclasses import replace

import pandas as pd

from surgepic.errors import FilePath, InputError, examples
from surgepic.io.tables.read import read_arrow, read_layout
from surgepic.values import MISSING, refuse_dates


def read_orthologues(path: FilePath) -> pd.DataFrame:
    """Distinct pairs as `own` and `other`. A header counts as a pair, which no gene then fits."""
    layout = read_layout(path)
    if len(layout.columns) != 2:
        raise InputError(
            f"{path} has {len(layout.columns)} columns ({examples(layout.columns)}). Give two: the "
            "atlas's gene, then the trait's."
        )
    sides = iter(["own", "other"])
    named = replace(layout, fields=tuple(field and next(sides) for field in layout.fields))
    pairs = read_arrow(path, layout=named).to_pandas()
    pairs.loc[len(pairs)] = layout.columns
    refuse_dates(pairs.to_numpy().ravel(), path)
    return pairs[~pairs.isin(["", *MISSING]).any(axis=1)].drop_duplicates()
