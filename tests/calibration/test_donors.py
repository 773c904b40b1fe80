"""One seed of each fault, with and without its remedy."""

import pytest

from tests.calibration.donors import NULLS, label_study, null_study


@pytest.mark.parametrize("name", ["OneK1K cells", "Kang table, few eGenes"])
def test_wrong_labels_are_named_and_make_no_context(name):
    study = label_study(name, seed=1)
    assert study["egenes"] >= 150
    assert study["left out"] >= study["named"] >= 0.9 * study["wrong"] > 0
    assert study["lost"] <= 0.01 * study["right"]
    assert study["contexts"] == study["related"] == 0


def test_wrong_labels_that_are_kept_make_a_context():
    assert label_study("Kang table, many eGenes", seed=1, mismatches="keep")["contexts"]


@pytest.mark.parametrize(
    ("name", "actions"), list(zip(NULLS, [["dropped"] * 8, ["kept"] * 40, []], strict=True))
)
def test_null_rates_hold_only_with_the_checks(name, actions):
    (checked, relatives), (bare, _) = (null_study(name, 1, remedy=on) for on in (True, False))
    assert relatives["action"].tolist() == actions
    assert max(hits / trials for hits, trials in checked.values()) <= 0.06
    assert max(hits / trials for hits, trials in bare.values()) > 0.06
