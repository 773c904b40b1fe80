import numpy as np
import pytest

from surgepic.simulate.contexts import fig1_replicate
from tests.support.contexts import rng


def test_fig1c_recovers_the_contexts_at_the_papers_realistic_setting():
    recovery = fig1_replicate(rng(), samples=250, effect_sd=0.25)
    assert recovery.contexts == 5
    assert recovery.r_squared >= 0.9
    assert fig1_replicate(rng(), samples=100, effect_sd=0.1).r_squared < 0.5


@pytest.mark.calibration
def test_fig1d_counts_the_contexts():
    none, ten = (
        fig1_replicate(rng(), samples=250, effect_sd=0.25, contexts=count, max_contexts=30)
        for count in (0, 10)
    )
    assert none.contexts <= 1 and np.isnan(none.r_squared)
    assert abs(ten.contexts - 10) <= 1
