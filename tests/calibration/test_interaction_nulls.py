from tests.calibration.interaction_nulls import null_pairs, rate
from tests.support.interaction_studies import Scenario


def test_donor_slopes_inflate_the_published_test_but_not_the_default():
    scenario = Scenario("slopes", per_donor=10, slope_sd=0.3)
    studies = [null_pairs(scenario, number, genes=100) for number in range(2)]
    calibrated, published = ([one[m] for one in studies] for m in ("calibrated", "published"))
    assert 0.04 <= rate(calibrated, 0.05).value <= 0.06
    assert rate(calibrated, 0.001).value <= 0.002
    assert rate(published, 0.05).low > 0.06


def test_the_default_holds_for_counts():
    scenario = Scenario("slopes", unbalanced=True, slope_sd=0.3)
    studies = [null_pairs(scenario, n, genes=100, counts=True)["calibrated"] for n in range(2)]
    assert 0.04 <= rate(studies, 0.05).value <= 0.06
    assert rate(studies, 0.001).value <= 0.002
