"""z comes from whichever of a file's numbers lost least in rounding."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from surgepic.errors import InputError
from tests.support.gwas import harmonised, simulate_gwas


@pytest.fixture
def gwas():
    """Standard errors from 0.002 to 0.01, and a few strong signals."""
    gwas = simulate_gwas(rows=1000)
    gwas["SE"] /= 10
    gwas["Z"] = gwas.BETA / gwas.SE / 10 * np.where(gwas.index % 20, 1, 5)
    p = 2 * stats.norm.sf(gwas.Z.abs())
    beta = gwas.Z * gwas.SE
    return gwas.assign(BETA=beta, OR=np.exp(beta), P=p, LOG10P=-np.log10(p))


def written(gwas, **formats):
    effects = {name: gwas[name].map(f"{{:{form}}}".format) for name, form in formats.items()}
    return gwas[["SNP", "CHR", "BP", "EA", "NEA", "N"]].assign(**effects)


def signed_z(gwas, rows):
    """The true z, or 0 where rounding has left no sign."""
    return gwas.Z.mask((rows.filter(["BETA", "Z"]).astype(float) == 0).all(axis=1), 0)


@pytest.mark.parametrize(
    "formats",
    [
        {"BETA": ".3f", "SE": ".3f", "P": ".6g"},
        {"BETA": ".2g", "SE": ".2g", "LOG10P": ".6g"},
        {"BETA": ".3f", "SE": ".3f", "Z": ".4f", "P": ".1e"},
        {"OR": ".3f", "SE": ".3f", "Z": ".4f"},
        {"BETA": ".3f", "P": ".6g"},
        {"Z": ".1f", "P": ".6g"},
        {"BETA": ".6g", "SE": ".6g", "P": ".1e"},
        {"BETA": ".6f", "SE": ".6f", "Z": ".1f", "LOG10P": ".1f"},
    ],
    ids=str,
)
def test_the_most_precise_number_gives_z(tmp_path, gwas, formats):
    rows = written(gwas, **formats)
    table, _, removed = harmonised(tmp_path, rows)
    assert not removed
    np.testing.assert_allclose(table["z"], signed_z(gwas, rows), atol=0.003)
    if "SE" in formats:
        np.testing.assert_allclose(table["beta"] / table["se"], table["z"])
        np.testing.assert_allclose(table["se"], gwas.SE, rtol=0.35)
    shuffled = harmonised(tmp_path, rows.sample(frac=1, random_state=1))[0]
    pd.testing.assert_frame_equal(shuffled, table, check_exact=True)


def test_a_z_computed_from_rounded_numbers_is_no_better(tmp_path, gwas):
    rows = written(gwas, BETA=".3f", SE=".3f", P=".5g")
    rows["Z"] = rows.BETA.astype(float) / rows.SE.astype(float)
    np.testing.assert_allclose(harmonised(tmp_path, rows)[0]["z"], signed_z(gwas, rows), atol=0.003)


@pytest.mark.parametrize("se", [{"SE": ".3f"}, {}], ids=str)
def test_zeros_without_a_sign_stay_as_no_effect(tmp_path, gwas, se):
    rows = written(gwas, BETA=".3f", P=".6g", **se).replace("-0.000", "0.000")
    zero = rows.BETA == "0.000"
    table, _, removed = harmonised(tmp_path, rows)
    assert zero.any() and not removed
    np.testing.assert_allclose(table["z"], gwas.Z.mask(zero, 0), atol=0.003)


def test_a_standard_error_that_rounds_to_zero(tmp_path, gwas):
    rows = written(gwas.assign(SE=gwas.SE / 6, BETA=gwas.BETA / 6), BETA=".6g", SE=".3f", P=".6g")
    assert (rows.SE == "0.000").any()
    np.testing.assert_allclose(harmonised(tmp_path, rows)[0]["z"], gwas.Z, atol=0.003)


@pytest.mark.parametrize("se", [{"SE": ".6f"}, {}], ids=str)
@pytest.mark.parametrize("minus_kept", [0, 50, 1000])
def test_a_zero_that_hides_an_effect_is_dropped_whatever_its_sign(tmp_path, gwas, se, minus_kept):
    rows = written(gwas, BETA=".2f", P=".6g", **se)
    rows[minus_kept:] = rows[minus_kept:].replace("-0.00", "0.00")
    lost = (rows.BETA.astype(float) == 0) & (gwas.Z.abs() >= 0.5)
    table, _, removed = harmonised(tmp_path, rows)
    assert removed == {"effect": lost.sum()}
    np.testing.assert_allclose(table["z"], signed_z(gwas, rows)[~lost], atol=0.003)


def test_coarse_effects_with_nothing_better_stop(tmp_path, gwas):
    with pytest.raises(InputError, match=r"BETA is rounded to no effect.*`columns: {p: NAME}`"):
        harmonised(tmp_path, written(gwas, BETA=".2f", SE=".6f"))
    assert not harmonised(tmp_path, written(gwas, BETA=".3f", SE=".6f"))[2]
