"""A part of each study. The full suite has the goals' own bounds."""

import numpy as np
import pytest

from surgepic.links.trait_signals import FINE_MAPPED
from tests.calibration.signals import TRAITS, colocalised, gaussian_sets
from tests.calibration.test_planted_counts import within


@pytest.mark.parametrize("samples", [1, 3])
def test_credible_sets_hold_a_causal_variant(samples):
    held = gaussian_sets(samples, 200)
    assert len(held) > 250
    assert within(len(held) - np.sum(held), len(held), 0.07)


@pytest.mark.parametrize("name", TRAITS)
def test_a_shared_weaker_signal_is_found_and_distinct_variants_are_not(name):
    table, (shared, own, _) = colocalised(name, 60), TRAITS[name]
    found = (table[["by_signal", "single"]] > 0.95).mean()
    assert found["by_signal"] >= 0.8 if shared else found["by_signal"] < 0.05
    assert found["single"] < 0.1
    several = (table["model"] == FINE_MAPPED).mean()
    assert several > 0.85 if bool(shared) + len(own) > 1 else several < 0.1
