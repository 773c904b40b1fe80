from tests.calibration import real_counts


def test_smdt1_leads_and_moved_genes_are_null():
    first, *_ = rows = real_counts.run(quick=True)
    (null,) = (row for row in rows if row.measure.startswith("p < 0.0001"))
    assert first.met and null.met
