import numpy as np
import pytest

from tests.calibration import enrichment
from tests.calibration.enrichment import MOST_FAMILY_WISE, MOST_PER_TISSUE


@pytest.fixture(scope="module")
def rows():
    return enrichment.run(quick=True)


def test_the_family_wise_error_keeps_to_its_goal(rows):
    """A true 11% passes the first check less than once in 10^10, and the second once in nine."""
    rows = [row for row in rows if row.measure == "family-wise error"]
    scenarios_by_methods = np.reshape([row.calibrated.value for row in rows], (5, 3))
    assert scenarios_by_methods.mean(axis=0).max() <= MOST_FAMILY_WISE
    assert [row for row in rows if row.calibrated.low > MOST_FAMILY_WISE] == []


def test_no_tissue_is_clearly_over_its_goal(rows):
    """The worst of 45 tissues is partly chance, so it is judged by its interval."""
    rows = [row for row in rows if row.measure.startswith("worst tissue")]
    assert len(rows) == 15
    assert [row for row in rows if row.calibrated.low > MOST_PER_TISSUE] == []
