import numpy as np

from tests.calibration import cell_scores
from tests.support.real_traits import trait_names
from tests.support.scored_cells import real_cells


def test_rotated_traits_call_no_real_cells():
    rows = cell_scores.null_rows(
        "", real_cells("OneK1K"), trait_names(), 4, np.random.default_rng(1)
    )
    assert [row.met for row in rows] == [True] * 3


def test_a_type_without_states_is_not_heterogeneous():
    rng = np.random.default_rng(1)
    row = cell_scores.uniform_type_row("", real_cells("OneK1K"), trait_names(), 8, rng)
    assert row.calibrated.low <= 0.05
