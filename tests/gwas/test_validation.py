import numpy as np
import pandas as pd
import pytest
from scipy import stats

from surgepic.errors import InputError
from tests.support.gwas import harmonised, simulate_gwas, swapped


@pytest.fixture
def gwas():
    return simulate_gwas()


@pytest.mark.parametrize(
    "kept", ["BETA SE", "BETA P", "OR SE", "OR P", "Z", "BETA Z", "BETA LOG10P"]
)
def test_each_way_to_report_an_effect_gives_the_same_z(tmp_path, gwas, kept):
    z = gwas.BETA / gwas.SE
    effects = gwas.assign(OR=np.exp(gwas.BETA), Z=z, LOG10P=-np.log10(gwas.P))[kept.split()]
    table, _, removed = harmonised(tmp_path, gwas.drop(columns=["BETA", "SE", "P"]).join(effects))
    assert not removed
    np.testing.assert_allclose(table["z"], z, rtol=1e-8)
    np.testing.assert_allclose(table["log10_p"], np.log10(gwas.P), rtol=1e-7)
    np.testing.assert_allclose(table["se"], np.nan if kept == "Z" else gwas.SE, rtol=1e-8)


def test_a_blank_beta_column_yields_to_the_odds_ratio(tmp_path, gwas):
    table, _, _ = harmonised(tmp_path, gwas.assign(OR=np.exp(gwas.BETA), BETA=np.nan))
    np.testing.assert_allclose(table["beta"], gwas.BETA)


@pytest.mark.parametrize("absent", [[], ["P"], ["SE"]])
def test_an_odds_ratio_labelled_beta(tmp_path, gwas, absent):
    mislabelled = gwas.assign(BETA=np.exp(gwas.BETA)).drop(columns=absent)
    with pytest.raises(InputError, match=r"looks like odds ratios.*odds_ratio: BETA"):
        harmonised(tmp_path, mislabelled)
    table, _, _ = harmonised(tmp_path, mislabelled, odds_ratio="BETA")
    np.testing.assert_allclose(table["z"], gwas.BETA / gwas.SE, rtol=1e-8)


def test_effects_near_one_that_are_all_positive_pass_if_p_agrees(tmp_path, gwas, caplog):
    gwas = swapped(gwas, gwas.BETA < 0)
    scale = 1 / gwas.BETA.median()
    table, _, _ = harmonised(tmp_path, gwas.assign(BETA=gwas.BETA * scale, SE=gwas.SE * scale))
    np.testing.assert_allclose(table["z"], gwas.BETA / gwas.SE)
    assert "trait-increasing allele" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda g: g.rename(columns={"BETA": "OR"}), "not an odds ratio.*beta: OR"),
        (lambda g: g.assign(SE=g.SE**2), "disagree with column P"),
        (lambda g: g.assign(SE=g.SE * 1.96), "disagree with column P"),
        (lambda g: g.assign(P=g.P.to_numpy()[::-1]), "disagree with column P"),
        (lambda g: g.assign(Z=-g.BETA / g.SE), "BETA and Z have opposite signs"),
        (lambda g: g.assign(Z=g.BETA.abs() / g.SE).drop(columns="BETA"), "Z is never negative"),
        (lambda g: g.assign(EAF=100 * g.EAF), "not a frequency"),
        (lambda g: g.assign(N=343.621), "may mark thousands"),
        (lambda g: g.assign(BETA=np.nan), "no variant is left"),
        (lambda g: pd.concat([g, g.assign(BETA=-g.BETA)]), "several traits"),
        (lambda g: g.assign(Z=g.BETA / g.SE).drop(columns=["BETA", "SE", "N"]), "n: 50000"),
    ],
)
def test_columns_that_contradict_each_other(tmp_path, gwas, change, message):
    with pytest.raises(InputError, match=message):
        harmonised(tmp_path, change(gwas))


def test_a_p_value_from_another_test_can_be_set_aside(tmp_path, gwas):
    table, _, _ = harmonised(tmp_path, gwas.assign(P=gwas.P.to_numpy()[::-1]), p="none")
    np.testing.assert_allclose(table["z"], gwas.BETA / gwas.SE)


def test_a_wald_statistic_yields_to_a_clearly_weaker_p_value(tmp_path, gwas):
    p = 2 * stats.t.sf(12, df=40)
    gwas.loc[0, ["BETA", "SE", "P"]] = -1.2, 0.1, p
    gwas.loc[1, ["BETA", "SE", "P"]] = 0.1, 0.1, 1e-9
    table, _, _ = harmonised(tmp_path, gwas)
    np.testing.assert_allclose(table["z"][:2], [stats.norm.ppf(p / 2), 1])
    np.testing.assert_allclose(table["beta"], gwas.BETA)
    np.testing.assert_allclose(table["beta"] / table["se"], table["z"])


@pytest.mark.parametrize("floor", [0, 5e-324, 1e-300, 1e-200, 2.2e-16])
def test_a_floor_on_p_does_not_weaken_the_top_hits(tmp_path, gwas, floor):
    gwas.loc[:1, ["BETA", "SE", "P"]] = [[6, 0.1, floor], [5, 0.1, floor]]
    table, _, _ = harmonised(tmp_path, gwas)
    np.testing.assert_allclose(table["z"][:2], [60, 50])
    assert table["log10_p"][0] == pytest.approx((stats.norm.logsf(60) + np.log(2)) / np.log(10))


def test_invalid_rows_are_counted_by_reason(tmp_path, gwas):
    gwas.loc[0, ["SNP", "BP"]] = ".", 0
    gwas.loc[1:4, "EA"] = [gwas.NEA[1], "0", np.nan, "A,C"]
    gwas.loc[5:7, "SE"] = [0, -1, np.inf]
    gwas.loc[8:9, "BETA"] = [np.nan, np.inf]
    table, _, removed = harmonised(tmp_path, gwas)
    assert removed == {"identity": 1, "alleles": 4, "effect": 5}
    assert list(table["variant_id"]) == list(gwas.SNP[10:])


@pytest.mark.parametrize("absent", [[], ["CHR", "BP"], ["SNP"]])
def test_repeats_stay_once_and_conflicts_go(tmp_path, absent):
    gwas = simulate_gwas(pairs=["A/G"])
    repeat, turned = gwas.loc[[0]], swapped(gwas).loc[[1]]
    conflict = gwas.loc[[2]].assign(BETA=-gwas.BETA[2])
    second_allele = gwas.loc[[3]].assign(EA="C")
    indels = gwas.loc[[4, 4]].assign(EA=["G", "GT"], NEA=["GT", "G"])
    rows = pd.concat([gwas, repeat, turned, conflict, second_allele, indels])
    table, _, removed = harmonised(tmp_path, rows.drop(columns=absent))
    assert removed == {"repeats": 2, "duplicates": 2}
    assert len(table) == len(gwas) - 1 + 3
