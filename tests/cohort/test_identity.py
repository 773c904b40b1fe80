"""Verdicts from known eQTLs. tests/calibration/test_donors.py has whole studies."""

import numpy as np

from surgepic.cohort.identity import Predictors, evenly_weighted, match
from surgepic.matrices import centred

DONORS, GENES = 300, 150


def verdicts(sources, effect):
    """Sample n is labelled donor n, and comes from person `sources[n]`, who may be no donor."""
    rng = np.random.default_rng(1)
    dosages = centred(rng.binomial(2, 0.4, (GENES, DONORS + 10)))
    values = effect * dosages[:, sources] + rng.normal(size=(GENES, DONORS))
    folds = [
        Predictors(np.arange(DONORS) % 5 == fold, np.arange(GENES), dosages[:, :DONORS])
        for fold in range(5)
    ]
    return match(lambda rows: evenly_weighted(values[rows]), np.arange(DONORS), folds)


def test_without_eqtls_nothing_is_decided_and_z_is_standard():
    found = verdicts(np.arange(DONORS), 0)
    assert set(found["status"]) == {"undecided"}
    assert abs(found["z"].mean()) < 0.3
    assert 0.85 < found["z"].std() < 1.15


def test_a_stranger_is_a_mismatch_without_a_likely_donor():
    found = verdicts(np.r_[DONORS : DONORS + 5, 5:DONORS], 1.5)
    assert (found["status"][:5] == "mismatch").sum() >= 4
    assert (found["best"][:5] == -1).all()
    assert (found["best"][5:] == found.index[5:]).all()


def test_a_weak_swap_is_named_on_both_sides():
    sources = np.r_[np.arange(40)[::-1], 40:DONORS]
    best = verdicts(sources, 0.5)["best"].to_numpy()
    named = best[:40] == sources[:40]
    assert named.mean() > 0.6
    assert (named == named[::-1]).mean() >= 0.95
    assert ((best >= 0) & (best != sources)).sum() <= 3
