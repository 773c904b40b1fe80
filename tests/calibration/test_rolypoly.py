import pytest

from tests.calibration import rolypoly
from tests.calibration.enrichment import MOST_FAMILY_WISE


@pytest.fixture(scope="module")
def rows():
    return rolypoly.run(quick=True)


def test_a_null_gwas_is_not_clearly_over_its_goal(rows):
    """Of 100 runs, 13 false ones fail this: a true 25% passes once in 1,000."""
    errors = [row.calibrated.low for row in rows if row.measure == "family-wise error"]
    assert len(errors) == 2
    assert max(errors) <= MOST_FAMILY_WISE


def test_a_cell_type_planted_on_real_ld_mostly_comes_first(rows):
    """By chance it would do so once in 45 tissues, or in 15 cell types."""
    firsts = [row.calibrated.low for row in rows if row.measure == "ranked first"]
    assert len(firsts) == 2
    assert min(firsts) > 0.5
