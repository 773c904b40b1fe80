import numpy as np

from tests.calibration.links import MOST_FAMILY_WISE, bridge_rates


def test_the_bridge_finds_no_link_where_there_is_none():
    rates = [
        rate
        for rate in bridge_rates(["21"], 40, 8, np.random.default_rng(1))
        if "error" in rate.measure
    ]
    assert len(rates) == 6
    assert np.mean([rate.calibrated.value for rate in rates]) <= MOST_FAMILY_WISE
