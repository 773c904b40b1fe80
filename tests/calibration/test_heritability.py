import numpy as np

from tests.calibration.heritability import LEAST_COVERAGE, heritability_rates


def test_heritability_intervals_cover_the_truth():
    rates = list(heritability_rates(["21", "22"], 30, np.random.default_rng(1)))
    assert len(rates) >= 4
    assert LEAST_COVERAGE <= np.mean([rate.calibrated.value for rate in rates]) < 1
