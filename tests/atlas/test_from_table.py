import numpy as np
import pandas as pd
import pytest
from scipy.stats import iqr

from surgepic.atlas.profiles import atlas_from_table
from surgepic.errors import InputError
from surgepic.io.atlases import read_atlas_table
from surgepic.ledger import Ledger
from tests.support.needs import shared


@pytest.fixture
def tpm():
    values = np.random.default_rng(0).lognormal(2, 1, (50, 6))
    types = sorted(["T/NK", "t/nk", "célula B", "a b", "007", "x"])
    return pd.DataFrame(values, [f"G{number:02d}" for number in range(50)], types)


@pytest.fixture
def atlas_of(tmp_path):
    def atlas_of(table, scale, min_specificity=None):
        table.to_csv(tmp_path / "atlas.csv")
        values = read_atlas_table(tmp_path / "atlas.csv", scale=scale)
        settings = {"scale": scale, "pseudocount": 1, "min_specificity": min_specificity}
        return atlas_from_table(values, **settings, ledger=Ledger(), where="atlas.csv")

    return atlas_of


def test_both_scales_give_one_atlas_without_the_average(tpm, atlas_of):
    logged = np.log2(tpm + 1)
    for table, scale in ((tpm, "linear"), (logged, "log")):
        atlas = atlas_of(table.iloc[::-1, ::-1].assign(Average=table.mean(axis=1)), scale)
        pd.testing.assert_frame_equal(atlas.profiles, logged, check_names=False)
        np.testing.assert_allclose(atlas.specificity, tpm.div(tpm.sum(axis=1), axis=0))


def test_specific_genes_are_kept(tpm, atlas_of):
    tpm.iloc[0], tpm.iloc[1], tpm.iloc[2] = 0, [0, 0, 0, 0, 0, 9], [1, 2, 3, 4, 5, np.nan]
    rest = tpm.iloc[3:]
    scores = (rest.max(axis=1) - rest.median(axis=1)) / iqr(rest, axis=1)
    kept = atlas_of(tpm, "linear", min_specificity=3).profiles.index
    assert kept.tolist() == ["G01", *rest.index[scores > 3]]
    assert 1 < len(kept) < 40


@pytest.mark.parametrize(
    ("change", "scale", "message"),
    [
        (lambda tpm: tpm, "log", "too large for a logarithm.*scale: linear"),
        (lambda tpm: np.log(tpm) - 2, "linear", "scale: log"),
        (lambda tpm: tpm[["x"]], "linear", "at least two cell types"),
        (lambda tpm: tpm.assign(x=np.nan), "linear", "missing for 'x'"),
        (lambda tpm: tpm.rename({"G01": "G00"}), "linear", "duplicate gene IDs: G00"),
        (lambda tpm: tpm.T.add_prefix("ENS"), "linear", "Transpose"),
    ],
)
def test_wrong_tables_are_explained(tpm, atlas_of, change, scale, message):
    with pytest.raises(InputError, match=message):
        atlas_of(change(tpm), scale)


def test_logarithms_declared_linear_draw_a_warning(tpm, atlas_of, caplog):
    atlas_of(np.log2(tpm + 1), "linear")
    assert "set `scale: log`" in caplog.text


def test_gtex_has_45_tissues():
    assert read_atlas_table(shared("data/atlases/gtex_v8.tsv.gz"), scale="log").shape == (8708, 45)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (lambda tpm: np.arange(len(tpm)) * 37 + 1000, "only whole numbers"),
        (lambda tpm: tpm.mean(axis=1).round(2), "the mean of the other"),
        (lambda tpm: tpm.sum(axis=1).round(2), "the sum of the other"),
    ],
)
def test_annotations_under_unknown_names_are_no_cell_types(tpm, atlas_of, column, message):
    with pytest.raises(InputError, match=f"'extra' .*{message}"):
        atlas_of(tpm.assign(extra=column(tpm)), "linear")


@pytest.mark.parametrize("name", ["AVE", "Sum", "Total"])
def test_a_cell_type_may_be_named_like_a_summary(tpm, atlas_of, name):
    table = tpm.rename(columns={"x": name})
    for given in (table, table.assign(Mean=table.mean(axis=1))):
        assert set(atlas_of(given, "linear").profiles) == set(table)


@pytest.mark.parametrize("how", ["mean", "median", "sum"])
def test_a_true_summary_is_left_out(tpm, atlas_of, how):
    table = tpm.assign(AVE=tpm.agg(how, axis=1).round(2))
    assert set(atlas_of(table, "linear").profiles) == set(tpm)


@pytest.mark.parametrize("total", [21, 1])
def test_a_weighted_summary_stops_unless_it_is_named_average(tpm, atlas_of, total):
    weighted = tpm @ np.arange(1, 7) / total
    with pytest.raises(InputError, match="'avg' may be a cell type"):
        atlas_of(tpm.assign(avg=weighted), "linear")
    assert set(atlas_of(tpm.assign(Average=weighted), "linear").profiles) == set(tpm)
