"""Comparing the result tables of two runs."""

import pandas as pd

from surgepic.io.results import read_tsv

SECTIONS = ("cohorts", "panels", "traits", "atlases", "links")


def result_tables(folder):
    """The paths of a run's tables, relative to results/."""
    results = folder / "results"
    paths = (path for section in SECTIONS for path in (results / section).rglob("[!.]*"))
    tables = (path for path in paths if path.name.endswith((".tsv", ".tsv.gz", ".parquet")))
    return sorted(path.relative_to(results) for path in tables)


def read_table(path):
    return pd.read_parquet(path) if path.suffix == ".parquet" else read_tsv(path)


def assert_same_tables(one, other):
    """Both runs have the same tables, equal up to rounding."""
    names = result_tables(one)
    assert names
    assert names == result_tables(other)
    for name in names:
        tables = [read_table(folder / "results" / name) for folder in (one, other)]
        pd.testing.assert_frame_equal(*tables, rtol=1e-4, atol=1e-7, obj=str(name))
