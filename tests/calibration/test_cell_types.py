"""One seed. The full suite has five, and the goals' own bounds."""

import pytest

from tests.calibration.cell_types import GOALS, study
from tests.calibration.test_planted_counts import within


@pytest.mark.parametrize("name", ["OneK1K, as a table", "Kang, 200 donors, effects up to 1.5"])
def test_types_hold_their_fdr_and_get_their_own_effects(name):
    for measure, (hits, trials) in study(name, seed=1).items():
        low, high = GOALS.get(measure.partition(" in ")[0], (0.3, 1))
        assert trials > 15, measure
        assert within(hits, trials, high), measure
        assert hits >= low * trials, measure
