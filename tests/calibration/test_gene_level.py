from tests.calibration import gene_level


def test_gene_p_values_match_permutations_and_find_more_than_bonferroni():
    agreement, egenes = gene_level.run(quick=True)
    assert agreement.calibrated.high >= 0.95 and agreement.calibrated.value >= 0.9
    assert egenes.met
