import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surgepic.cohort.covariates import build_design, encode_covariates, leading_pcs
from surgepic.cohort.finish import numbered
from surgepic.errors import InputError
from surgepic.ledger import Ledger

SAMPLES = 30
DONORS = pd.Series(np.arange(SAMPLES) // 2)
PCS = numbered(np.random.default_rng(0).normal(size=(SAMPLES, 2)), "pc")


def design(columns, ledger=None, **options):
    ledger = ledger or Ledger()
    return build_design(
        encode_covariates(pd.DataFrame(columns), ledger, **options), PCS, DONORS, ledger
    )


def projection(columns):
    with_intercept = np.column_stack([np.ones(SAMPLES), columns])
    return with_intercept @ np.linalg.pinv(with_intercept)


@given(st.integers(0, 10**6), st.floats(1e-6, 1e6), st.floats(-100, 100))
def test_equivalent_codings_span_the_same_space(seed, scale, shift):
    rng = np.random.default_rng(seed)
    age, site = rng.normal(size=SAMPLES), rng.permutation(SAMPLES) % 3
    expected = projection(np.column_stack([age, site == 1, site == 2, PCS]))
    recoded = [str((value + shift) * scale) for value in age]
    for coded in (
        design({"age": age, "site": np.array(["b", "c", "a"])[site]}),
        design({"site": np.array(["01", "02", "03"])[site], "age": recoded}),
        design({"age": age, "site": site}, labels=["site"]),
        design({"age": age, "one": 1, **{f"is_{k}": (site == k) * 1 for k in range(3)}}),
    ):
        assert coded.shape == (SAMPLES, 5)
        np.testing.assert_allclose(projection(coded), expected, atol=1e-9)


def test_collinear_columns_are_dropped_by_name():
    ledger, age = Ledger(), np.arange(SAMPLES)
    kept = design({"age": age, "months": 12 * age + 3, "study": "x", "pc_1": PCS["pc_1"]}, ledger)
    assert list(kept.columns) == ["age", "given_pc_1", "pc_2"]
    assert ledger.table()["examples"].iloc[-1] == "months, pc_1"


def test_missing_numbers_become_the_mean_and_missing_labels_a_label():
    table = pd.DataFrame({"age": ["1", "NA", "2,5", ""], "sex": ["f", "m", None, "f"]})
    encoded = encode_covariates(table, Ledger())
    assert encoded.to_dict("list") == {
        "age": [1, 1.75, 2.5, 1.75],
        "sex=f": [1, 0, 0, 1],
        "sex=m": [0, 1, 0, 0],
    }


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            np.random.default_rng(1).normal(size=(SAMPLES, 40)),
            "42 covariate columns for 30 samples",
        ),
        ({"age": [*map(str, DONORS[1:]), ">89"]}, "'age' mixes numbers with '>89'"),
        ({"name": [f"s{i}" for i in range(SAMPLES)]}, "differs for every sample"),
        ({"donor": "d" + DONORS.astype(str)}, "explain every genotype"),
        ({"dose": [*range(SAMPLES - 1), np.inf]}, "infinite"),
    ],
)
def test_covariates_that_cannot_be_used(columns, message):
    with pytest.raises(InputError, match=message):
        design(pd.DataFrame(columns).rename(columns=str))


def test_pcs_are_capped_and_the_ledger_says_so():
    ledger, pcs = Ledger(), numbered(np.zeros((40, 30)), "pc")
    assert leading_pcs(pcs, 30, (5000, 40), "expression", ledger).shape[1] == 10
    assert leading_pcs(pcs, 3, (5000, 40), "expression", ledger).shape[1] == 3
    assert list(ledger.table()["removed"]) == [20, 0]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["30", "unknown", "50", "40", "30"], "mixes numbers with 'unknown'"),
        (["41", "-9", "70", "18"], "holds -9, .* from 18 to 70"),
        (["0.01", "-0.04", "-9.0", "0.02"], "holds -9"),
        ([1.5, -999, -2.0, 0.3], "holds -999"),
        ([61, -8.999999999999998, 20, 35], "holds -9"),
        ([61, 9999, 20, 35], "holds 9999"),
        ([*range(18, 70, 4), -9, -8], "holds -9, .* from 18 to 66"),
        ([41, -9, 70, -1, 18], "holds -9"),
        ([*range(18), -9, -1], "holds -9"),
        ([*range(18, 70), *range(-9, 0)], "holds -9"),
        ([1, 2, -9, -8], "holds -9"),
        ([61, 999, 998, 20, 35], "holds 999"),
        ([61, 999, 888, 777, 20, 35], "holds 999"),
        ([0.3, -99, -98, -1.2], "holds -99"),
        ([1950, 999, 1990], "holds 999"),
    ],
)
def test_words_and_codes_among_numbers_stop(values, message):
    with pytest.raises(InputError, match=message):
        encode_covariates(pd.DataFrame({"age": values}), Ledger())


@pytest.mark.parametrize(
    "values",
    [
        [-9, 4, -7, 12],
        [999, 400, 850, 20],
        [-12, -9, 0, 3],
        [1515, 999, 2399],
        [*range(-9, 20)],
        [*range(980, 1000)],
    ],
)
def test_the_same_numbers_among_their_like_are_values(values):
    assert encode_covariates(pd.DataFrame({"day": values}), Ledger())["day"].tolist() == values


@pytest.mark.parametrize("kind", [int, float, str])
def test_the_missing_integer_of_r_is_missing(kind):
    table = pd.DataFrame({"age": [kind(age) for age in (30, -(2**31), 50)]})
    assert encode_covariates(table, Ledger())["age"].tolist() == [30, 40, 50]
