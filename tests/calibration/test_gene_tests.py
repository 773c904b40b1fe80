from tests.calibration import gene_power, gene_tests


def test_gene_p_values_hold_where_the_chi_square_tail_does_not():
    rows = gene_tests.run(quick=True)
    for row in rows:
        if "large" in row.scenario and "other people" in row.scenario:
            # Genes differ widely here, and a small run has only eight large ones.
            factor, level = float(row.goal.split()[-1][:-1]), float(row.measure.split()[-1])
            assert row.calibrated.low <= factor * level, row
        else:
            assert row.met, row
    far = [row for row in rows if row.published and row.measure == "p < 1e-05"]
    assert far
    assert all(row.published.value > 2 * row.calibrated.value for row in far)


def test_the_default_test_finds_what_the_snp_wise_mean_finds():
    rows = gene_power.run(quick=True)
    assert max(row.calibrated.value for row in rows) > 0.9
    assert [row for row in rows if row.calibrated.high < float(row.goal.split()[-1])] == []
