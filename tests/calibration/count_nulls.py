"""The scenarios of `interaction_nulls`, as counts under the count model."""

from tests.calibration import interaction_nulls


def run(quick=False):
    return interaction_nulls.run(quick, counts=True)
