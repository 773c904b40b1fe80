"""One study of each kind. The full suite has ten seeds, and the goals' own bounds."""

import pytest
from scipy.stats import binomtest

from tests.calibration.planted_counts import CONSTANT, constant_study, interacting_study, staged


def within(hits, trials, bound):
    return binomtest(int(hits), int(trials), bound, "greater").pvalue > 0.01


@pytest.mark.parametrize("name", CONSTANT)
def test_constant_fold_changes_make_no_context_and_no_interaction(name):
    study = constant_study("OneK1K", CONSTANT[name], seed=1)
    assert study["contexts"] == 0
    assert 0.9 <= study["slope"] <= 1.1
    assert study["ambient"] == pytest.approx(CONSTANT[name].ambient, abs=0.025)
    for p in (study["known"]["p"], study["known"].query("marker")["p"]):
        assert 0.02 < (p < 0.05).mean() <= 0.06
        assert within((p < 0.001).sum(), len(p), 0.002)


@pytest.mark.parametrize("seed", [2, 4])
def test_more_ambient_rna_in_small_cells_is_no_context(seed, tmp_path):
    """Both had a false one while only genes, and not samples, could err in their ambient share."""
    cohort, _ = staged(tmp_path, "Kang", CONSTANT["10% ambient, by droplet"], seed)
    assert cohort.learn().empty


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("cells", {"model": "gaussian"}),
        ("15% ambient", {"ambient": 0}),
    ],
)
def test_the_same_studies_show_each_fault_when_its_remedy_is_off(name, fault):
    study = constant_study("Kang", CONSTANT[name], seed=1, **fault)
    assert study["contexts"] or (study["known"].query("marker")["p"] < 0.001).mean() > 0.005


def test_planted_interactions_are_found_and_few_discoveries_are_false():
    study = interacting_study("Kang", seed=1)
    for true, false in (study["surge"], study["known"]):
        assert true > 100
        assert within(false, true + false, 0.05)
