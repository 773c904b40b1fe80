"""A table gives the same cohort, ledger and messages in tiny blocks on disk as in one in memory."""

import numpy as np
import pandas as pd
import pytest

from surgepic.blocks import lazy
from surgepic.cohort.depth import depths, is_linear
from surgepic.count_model import exposure
from surgepic.errors import InputError
from surgepic.io.expression import read_expression
from surgepic.io.tables import wide
from tests.benchmarks.streaming import PREPARED, prepare_as_the_job_does, write_table
from tests.support.blocks import in_any_blocks, tiny_blocks


def with_gaps(counts):
    gaps = counts.astype(float).mask(np.random.default_rng(1).random(counts.shape) < 0.03)
    gaps.iloc[7], gaps.iloc[50, :40], gaps.iloc[90, 3:] = 5, np.nan, 0
    return gaps.assign(s3=np.nan, s8=0)


def as_tpm(counts):
    return (counts / counts.sum() * 1e5).round(2)


def with_last(table, value):
    changed = table.astype(object)
    changed.iloc[-1, 5] = value
    return changed


SCALES = {
    "counts": lambda counts: counts,
    "shallow": lambda counts: counts // 20,
    "gaps": with_gaps,
    "tpm": as_tpm,
    "tpm with gaps": lambda counts: with_gaps(as_tpm(counts)),
    "scaled up": lambda counts: counts * 1000,
    "logarithms": lambda counts: np.log2(1 + with_gaps(counts)).round(3),
    "few genes": lambda counts: counts[:12],
    "a fraction at the end": lambda counts: with_last(counts, 0.5),
    "a negative at the end": lambda counts: with_last(counts, -1),
}


@pytest.fixture
def counts(tmp_path):
    write_table(tmp_path, 130, 60, counts=True)
    return pd.read_csv(tmp_path / "expression.tsv", sep="\t", index_col=0)


def prepared(folder, table, **settings):
    table.to_csv(folder / "expression.tsv", sep="\t", na_rep="NA")

    def work():
        prepare_as_the_job_does(folder, **settings)
        arrays, tables = PREPARED.split()[:2], PREPARED.split()[3:]
        return *(np.load(folder / n) for n in arrays), *(
            pd.read_parquet(folder / n) for n in tables
        )

    return in_any_blocks(work, text=2000, tolerance=1e-5)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("settings", [{}, {"model": "gaussian"}, {"normalise": False}], ids=str)
def test_blocks_change_nothing(tmp_path, counts, scale, settings):
    assert prepared(tmp_path, SCALES[scale](counts), **settings)[0].size


def test_logarithms_come_back_as_counts(tmp_path, counts):
    found = prepared(tmp_path, np.log2(1 + counts).round(4), scale="log2p1")
    np.testing.assert_array_equal(found[1], prepared(tmp_path, counts)[1])


@pytest.mark.parametrize(
    ("value", "settings", "message"),
    [
        (-np.inf, {}, "is -inf in sample s5"),
        ("high", {}, "column 's5': 'high' is not a number"),
        (-1, {"scale": "linear"}, "values from -1 to"),
        (-1, {"model": "counts"}, "`model: counts` needs"),
    ],
)
def test_a_fault_in_the_last_block(tmp_path, counts, value, settings, message):
    with pytest.raises(InputError, match=message):
        prepared(tmp_path, with_last(counts, value), **settings)


@pytest.mark.parametrize("scale", list(SCALES)[:-1])
@pytest.mark.parametrize("unit_genes", [2000, 30])
def test_depths_from_blocks_are_those_of_the_whole(monkeypatch, counts, scale, unit_genes):
    monkeypatch.setattr(exposure, "UNIT_GENES", unit_genes)
    values = SCALES[scale](counts).drop(columns=["s3", "s8"]).to_numpy(float)
    with tiny_blocks():
        assert is_linear(lazy(values)) == exposure.is_linear(values)
        found = depths(lazy(values))
    whole = exposure.size_factors, exposure.library_sizes, exposure.rough_unit
    for ours, function in zip(found, whole, strict=True):
        np.testing.assert_allclose(ours, function(values), rtol=1e-10)


@pytest.mark.parametrize("delimiter", ["\t", ",", "  "])
@pytest.mark.parametrize(
    "line",
    [
        *["x|X|1|NA|3", "x|X||2|", '"x"|"X"|1|2|3', 'x|"X|Y"|1|2|3', 'x|"X|Y"|2|3', 'x|X|"1"|2|3'],
        *[
            "x|X|1|2",
            "x|X|1|2|3|4",
            "x|X|1|2\ny|Y|1|2|3|4",
            "x|X|1|two|3",
            "x|X| 1|2 |3",
            "|X|1|2|3",
        ],
        *["||||", "", "# a comment", "gene|symbol|7|8|9", "x|X|1|2|3\r", '"x|X|1|2|3', "é|X|1|2|3"],
    ],
)
def test_numbers_as_one_column_are_those_of_the_general_reader(
    tmp_path, monkeypatch, delimiter, line
):
    rows = [f"g{n}|G{n}|{n}.5|1e-3|-2" for n in range(120)]
    text = "\n".join(["gene|symbol|7|8|9", *rows, line, "last|L|1|2|3\n"]).replace("|", delimiter)
    (tmp_path / "x.txt").write_text(text, encoding="utf-8")

    def read():
        try:
            return read_expression(tmp_path / "x.txt").values.to_csv()
        except InputError as error:
            return str(error)

    found = read()
    monkeypatch.setattr(wide._Plain, "parse", lambda self, block: [])
    assert found == read()


def test_plain_lines_do_not_need_the_general_reader(tmp_path, monkeypatch, counts):
    monkeypatch.delattr(wide, "_in_two")
    with_gaps(counts).to_csv(tmp_path / "x.csv")
    np.testing.assert_array_equal(read_expression(tmp_path / "x.csv").values, with_gaps(counts))
