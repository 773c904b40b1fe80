import pandas as pd
import pytest

from surgepic.figures.simulated_sheets import recovery_sheets
from surgepic.simulate.context_grid import recover, recovery_grid
from tests.support.layout import layout_faults


@pytest.mark.calibration
def test_recovery_rises_with_samples_and_effect_and_finds_the_number_of_contexts():
    grid = recovery_grid(samples=[100, 250], effects=[0.1, 0.25], contexts=[0, 4], replicates=1)
    sheets = recovery_sheets(recover(grid, seed=1, tests=1000))
    r_squared = sheets["surge_fig1c"].numbers().set_index(["samples", "effect_sd"])["r_squared"]
    assert r_squared[250, 0.25] >= 0.9
    assert r_squared[100, 0.1] < r_squared[250, 0.1] < r_squared[250, 0.25]
    assert r_squared[100, 0.1] < r_squared[100, 0.25]
    counts = sheets["surge_fig1d"].numbers()
    assert (counts["found_contexts"] - counts["true_contexts"]).abs().max() <= 1
    assert [layout_faults(sheet.figure()) for sheet in sheets.values()] == [[], []]


def test_a_fit_does_not_depend_on_the_others_in_its_job():
    grid = recovery_grid(samples=[40], effects=[0.75], contexts=[0], replicates=2).head(2)
    together, alone = (recover(rows, seed=1, tests=100) for rows in (grid, grid.tail(1)))
    pd.testing.assert_frame_equal(together.tail(1), alone)
    assert together["r_squared"].nunique() == 2
