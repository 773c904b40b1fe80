from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from surgepic.errors import InputError
from surgepic.ldsc import scores
from surgepic.ldsc.baseline import maf_annotations, panel_baseline
from surgepic.ldsc.regression import add_each, jackknife_error, project, regression_weights
from surgepic.ldsc.seg import near_genes, seg_table, specific_genes
from surgepic.ldsc.trait import trait_variants
from tests.support import links_ld as ld
from tests.support.links_coloc import variant_table


def test_ld_scores_equal_the_whole_matrix_across_tiles_and_gaps(monkeypatch):
    monkeypatch.setattr(scores, "TARGETS_AT_ONCE", 7)
    monkeypatch.setattr(scores, "NEIGHBOURS_AT_ONCE", 11)
    rng = np.random.default_rng(1)
    dosages = rng.binomial(2, 0.4, (200, 30)).astype(float)
    positions = np.cumsum(rng.choice([0, 10, 20, 900], 200, p=[0.1, 0.5, 0.38, 0.02]))
    annotations = rng.normal(size=(200, 3)) * (rng.random((200, 1)) < 0.6)
    annotations[60:130] = 0
    targets = np.flatnonzero(rng.random(200) < 0.7)
    r2 = np.corrcoef(dosages) ** 2
    near = np.abs(np.subtract.outer(positions, positions)) <= 200
    expected = ((r2 - (1 - r2) / 28) * near) @ annotations
    found = scores.ld_scores(dosages.__getitem__, positions, annotations, targets, window=200)
    assert found == pytest.approx(expected[targets], abs=1e-5)


def test_each_fit_equals_weighted_least_squares_without_its_block():
    rng = np.random.default_rng(1)
    baseline, further = rng.gamma(2, size=(600, 3)), rng.gamma(2, size=(600, 2))
    n, weights, chi_square = rng.uniform(5e4, 1e5, 600), rng.random(600), rng.chisquare(1, 600)
    projection = project(chi_square, n, weights, baseline, further, blocks=12)
    fit = add_each(projection, np.array([[1.0], [-0.4]]))
    design = sm.add_constant(n[:, None] * np.column_stack([baseline, further @ [1, -0.4]]))
    expected = []
    for start, stop in [(0, 0), *pairwise(range(0, 601, 50))]:
        kept = np.delete(np.arange(600), np.s_[start:stop])
        expected.append(sm.WLS(chi_square[kept], design[kept], weights[kept]).fit().params[1:])
    np.testing.assert_allclose(np.column_stack([fit.baseline[..., 0], fit.added]), expected, 1e-6)


def test_weights_undo_the_variance_of_chi_square_and_the_counting_of_neighbours():
    rng = np.random.default_rng(1)
    (total, counted), n = rng.uniform(1, 200, (2, 50)), rng.uniform(5e4, 1e5, 50)
    chi_square = stats.chi2(1, scale=1 + n * 3e-7 * total)
    weights = regression_weights(chi_square.mean(), n, total, counted)
    np.testing.assert_allclose(weights, 2 / (chi_square.var() * counted))


def test_collinear_columns_are_harmless_in_the_baseline_and_untested_beyond_it():
    rng = np.random.default_rng(1)
    baseline, further = rng.gamma(2, size=(2, 300, 2))
    further[:, 1] = baseline @ [2, 1]
    trait = rng.chisquare(1, 300), np.full(300, 1e5), np.ones(300)
    padded = np.column_stack([baseline, baseline.sum(axis=1), np.zeros(300)])
    plain, other = (
        add_each(project(*trait, columns, further, blocks=10), np.eye(2)).added
        for columns in (baseline, padded)
    )
    np.testing.assert_allclose(plain, other)
    assert np.isnan(plain[0]).tolist() == [False, True]


def test_the_jackknife_error_of_a_mean_is_its_standard_error():
    values = np.random.default_rng(1).normal(size=20)
    fits = np.append(values.mean(), (values.sum() - values) / 19)
    assert jackknife_error(fits) == pytest.approx(stats.sem(values))


def test_the_baseline_leaves_out_the_mhc_and_rare_variants_for_either_allele():
    frequency = np.array([0.005, 0.03, 0.1, 0.45, 0.45])
    variants = variant_table(5, frequency).assign(chrom="6", pos=[1, 2, 3, 4, 30_000_000])
    annotations = maf_annotations(variants)
    assert annotations[:, 0].tolist() == [0, 1, 1, 1, 0]
    assert annotations[:, 1:].sum(axis=1).tolist() == [0, 1, 1, 0, 0]
    swapped = variants.assign(effect_allele_frequency=1 - frequency)
    assert (maf_annotations(swapped) == annotations).all()


def test_an_empty_chromosome_and_a_huge_statistic_are_left_out():
    dosages = np.random.default_rng(1).binomial(2, 0.3, (4, 50))
    empty, baseline = (
        panel_baseline(variant_table(count), dosages.__getitem__, window=1000) for count in (0, 4)
    )
    aligned = pd.DataFrame({"chrom": "1", "panel_row": [3, 1, 0], "z": [1, 12, 2], "n": 1e5})
    assert trait_variants(empty, aligned).obstacle
    trait = trait_variants(baseline, aligned)
    assert (trait.rows.tolist(), trait.chi_square.tolist(), trait.outliers) == ([0, 3], [4, 1], 1)


def test_windows_reach_100_kb_either_side():
    variants = variant_table(5).assign(pos=[99_999, 100_000, 250_000, 400_000, 400_001])
    genes = pd.DataFrame({"chrom": ["1", "2"], "start": [200_000, 1], "end": [300_000, 10**6]})
    near = near_genes(variants, genes, np.array([[True, False], [False, True]]))
    assert near.T.tolist() == [[0, 1, 1, 1, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 0]]


def test_the_top_tenth_is_taken_among_the_placed_genes():
    placed = pd.DataFrame(
        {"gene_id": [f"g{i}" for i in range(20)], "symbol": [f"S{i}" for i in range(20)]}
    )
    atlas = pd.DataFrame({"gene_id": [*placed["symbol"], "unknown"], "symbol": None})
    specificity = pd.DataFrame({"up": np.arange(21.0), "flat": 1.0}, atlas["gene_id"])
    genes, chosen = specific_genes(specificity, atlas, placed[::-1], names=("a", "p"))
    assert set(genes["gene_id"][chosen["up"]]) == {"g18", "g19"}
    assert not chosen["flat"].any()
    with pytest.raises(InputError, match="same kind of ID"):
        specific_genes(specificity, atlas, placed[["gene_id"]], names=("a", "p"))


def test_seg_finds_the_planted_cell_type_and_holds_its_level_for_the_rest():
    rng = np.random.default_rng(1)
    chromosome = ld.real_chromosome("20", rng)
    baseline = ld.make_baseline([chromosome])
    starts = np.sort(rng.integers(0, 62_000_000, 300))
    genes = pd.DataFrame({"chrom": "20", "start": starts, "end": starts + 20_000})
    chosen = rng.random((300, 21)) < 0.1
    near = near_genes(chromosome.variants, genes, chosen)
    positions = chromosome.variants["pos"].to_numpy()
    scored = scores.ld_scores(
        chromosome.read_rows, positions, near, baseline.panel_row, window=ld.WINDOW
    )

    def p_values(variance):
        z = ld.simulate_traits([chromosome], [variance], 10, rng, causal=1)
        tables = (
            seg_table(baseline, trait, scored, np.arange(21), chosen.sum(axis=0))
            for trait in ld.as_traits([chromosome], baseline, z)
        )
        return np.array([table.sort_values("cell_type")["p"] for table in tables])

    assert 0.005 < (p_values(0.02 + 0.03 * near[:, 0]) < 0.05).mean() < 0.1
    assert (p_values(0.02 + 0.3 * near[:, 1]).argmin(axis=1) == 0).mean() >= 0.9
