import numpy as np
import pytest

from surgepic.errors import InputError
from tests.support.gwas import harmonised, simulate_gwas


@pytest.fixture
def gwas():
    gwas = simulate_gwas()
    return gwas.assign(N=[np.nan, 1000, 4000, *[3000] * (len(gwas) - 3)])


def sizes(folder, gwas, **options):
    return list(harmonised(folder, gwas, **options)[0]["n"][:4])


def test_gaps_get_the_configs_size_or_the_median(tmp_path, gwas, caplog):
    assert sizes(tmp_path, gwas) == [3000, 1000, 4000, 3000]
    assert sizes(tmp_path, gwas, n=4100) == [4100, 1000, 4000, 3000]
    assert "`n: 4100`: the file's is used" in caplog.text


@pytest.mark.parametrize(
    ("n", "expected"), [(8000, [8000, 2000, 8000, 6000]), (1500, [1500, 500, 2000, 1500])]
)
@pytest.mark.parametrize("counts", [False, True])
def test_the_config_wins_a_conflict(tmp_path, gwas, caplog, n, expected, counts):
    if counts:
        gwas = gwas.assign(NCAS=gwas.N / 4, NCON=gwas.N * 3 / 4).drop(columns="N")
    assert sizes(tmp_path, gwas, n=n) == expected
    assert "scaled to the config's `n`" in caplog.text


@pytest.mark.parametrize(
    ("column", "meaning"),
    [
        (lambda gwas: {"N": 2 + gwas.index % 40}, "studies"),
        (lambda gwas: {"N": 90 + gwas.index % 41}, "studies"),
        (lambda gwas: {"N": 120, "SE": gwas.SE / 2, "BETA": gwas.BETA / 2}, "studies"),
        (lambda gwas: {"Weight": (gwas.SE**-2).round(1)}, "inverse variances"),
    ],
)
def test_a_column_that_does_not_count_people(tmp_path, gwas, caplog, column, meaning):
    gwas = gwas.drop(columns="N").assign(**column(gwas))
    with pytest.raises(InputError, match=f"looks like {meaning}.*`n: 50000`"):
        harmonised(tmp_path, gwas)
    assert set(harmonised(tmp_path, gwas, n=290_000)[0]["n"]) == {290_000}
    assert f"looks like {meaning}" in caplog.text


def test_a_small_study_can_be_confirmed(tmp_path, gwas):
    assert sizes(tmp_path, gwas.assign(N=58 + gwas.index % 3), n=60) == [58, 59, 60, 58]


@pytest.mark.parametrize("spread", [3, 41])
def test_standard_errors_vouch_for_a_small_study(tmp_path, gwas, spread):
    wider = np.sqrt(20_000 / 110)
    gwas = gwas.assign(N=105 + gwas.index % spread, SE=gwas.SE * wider, BETA=gwas.BETA * wider)
    assert sizes(tmp_path, gwas) == list(gwas.N[:4])
