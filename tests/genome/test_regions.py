from surgepic.genome.regions import analysable, gene_windows, in_mhc


def test_only_autosomes_outside_the_mhc_are_analysable():
    chrom = ["6", "6", "6", "6", "5", "X", "23", "MT"]
    pos = [24_999_999, 25_000_000, 34_000_000, 34_000_001, 30_000_000, 1, 1, 1]
    assert analysable(chrom, pos).tolist() == [True, False, False, True, True, False, False, False]
    assert analysable("6", [1, 30_000_000]).tolist() == [True, False]


def test_a_gene_that_reaches_into_the_mhc_touches_it():
    assert in_mhc("6", [24_000_000, 24_000_000], [24_500_000, 25_000_001]).tolist() == [False, True]


def test_upstream_follows_the_strand():
    low, high = gene_windows([500, 500], [600, 600], ["+", "-"], upstream=100, downstream=10)
    assert (low.tolist(), high.tolist()) == ([400, 490], [610, 700])
