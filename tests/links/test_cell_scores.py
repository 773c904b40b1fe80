import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.spatial.distance import cdist

from surgepic.cells import nearest, stream
from surgepic.cells.axes import type_axes
from surgepic.cells.space import cell_space
from surgepic.cells.stream import CellStream
from surgepic.links import cell_summaries
from surgepic.links.cell_scores import SCORES, cell_table
from surgepic.links.cell_summaries import context_table, type_table
from tests.support.links_bridge import trait_genes
from tests.support.scored_cells import Cells, poisson_cells, raised, with_state

GENES = 900


@pytest.fixture(scope="module")
def study():
    """Three types that differ in a tenth of the genes each, and a trait that acts in none."""
    rng = np.random.default_rng(1)
    trait = trait_genes(rng.normal(size=GENES), rng)
    shares = rng.lognormal(size=GENES) * np.where(rng.random((3, GENES)) < 0.1, 5, 1)
    types = pd.Categorical.from_codes(rng.choice(3, 900, p=[0.6, 0.37, 0.03]), list("abc"))
    depths, ids = rng.lognormal(6.5, 0.4, 900), trait["gene_id"].to_numpy()
    cells = poisson_cells(shares / shares.sum(axis=1, keepdims=True), depths, types, ids, rng)
    return cells, trait, ids[shares[1] > shares[0]]


def test_scores_equal_a_dense_calculation(study):
    cells, trait, markers = study
    trait = raised(trait, markers)
    counts, model = cells.counts.toarray(), cells.scored(trait).model
    logged = np.log1p(counts / counts.sum(axis=1, keepdims=True) * np.median(counts.sum(axis=1)))
    assert (counts > 0).sum(axis=0).min() >= 10
    x = (logged - logged.mean(axis=0)) / np.sqrt(logged.var(axis=0) + 0.01)
    residuals = sm.OLS(model.outcome, model.nuisance_basis(logged.mean(axis=0))).fit().resid
    terms = pd.DataFrame(x * residuals * model.weights).T
    sums = terms.groupby(trait["start"] // 5_000_000).sum().T.to_numpy()
    ours = cells.scores(trait)
    for suffix, values in (("", sums), ("_neighbourhood", sums[cells.mapped[2]].sum(axis=1))):
        p = stats.ttest_1samp(values, 0, axis=1, alternative="greater").pvalue
        assert_allclose(ours["p" + suffix], p, rtol=2e-3)
        assert_allclose(ours["z" + suffix].clip(-6), stats.norm.isf(p).clip(-6), atol=1e-4)
        assert_allclose(ours["fdr" + suffix], stats.false_discovery_control(p), rtol=2e-3)


def test_a_planted_type_is_called_and_is_not_heterogeneous(study):
    cells, trait, markers = study
    assert cells.scores(trait)[["fdr", "fdr_neighbourhood"]].min().min() > 0.1
    trait = raised(trait, markers)
    table = type_table(cells.scores(trait), pd.Series(cells.types), cells.heterogeneity(trait))
    assert table["cell_type"].iloc[0] == "b"
    table = table.set_index("cell_type")
    assert (table["n_called_neighbourhood"] / table["n_cells"])[["a", "b"]].tolist() == [0, 1]
    assert table["p_heterogeneity"].min() > 0.01
    assert table["status"]["c"] == cell_summaries.TOO_FEW_CELLS


def test_a_planted_state_makes_its_type_alone_heterogeneous(study):
    cells, inside, programme = with_state(study[0], 6, np.random.default_rng(1))
    trait = raised(study[1], programme)
    p, called = cells.heterogeneity(trait), cells.scores(trait)["fdr_neighbourhood"] <= 0.1
    assert p["a"] < 1e-4 < 0.01 < p["b"]
    assert called[inside].mean() > 0.9 > 0.05 > called[~inside].mean()


def test_cells_in_any_order_and_in_parts_give_the_same(study, monkeypatch):
    cells, trait, _ = study
    whole, space, neighbourhoods, axes = cells.mapped
    monkeypatch.setattr(stream, "CELLS_AT_ONCE", 250)
    order = np.random.default_rng(1).permutation(len(whole))
    moved = sparse.vstack([cells.counts[:7], cells.counts[order]], format="csr")
    parts = [(moved * (np.arange(GENES) // 300 == third)).tocsr() for third in range(3)]
    for part in parts:
        part.eliminate_zeros()
    split = CellStream(
        lambda: [(0, part) for part in parts], GENES, 7 + np.argsort(order), whole.size_factors
    )
    again = cell_space(split, np.zeros(len(whole), int), np.random.default_rng(1))
    assert_allclose(again.halves, space.halves, atol=1e-4)
    assert_allclose(type_axes(split, space, cells.types.codes).slopes, axes.slopes, atol=1e-5)
    scores = cell_table(split, cells.scored(trait), neighbourhoods)
    pd.testing.assert_frame_equal(scores, cells.scores(trait), atol=1e-4)


@pytest.mark.parametrize("change", [lambda t: t[:30], lambda t: t.assign(start=1, end=9000)])
def test_few_genes_or_one_stretch_give_blanks_and_a_reason(study, change):
    cells, trait = study[0], change(study[1])
    scores = cells.scores(trait)
    assert scores.shape == (900, len(SCORES))
    assert scores.isna().all(axis=None)
    table = type_table(scores, pd.Series(cells.types), cells.heterogeneity(trait))
    assert set(table["status"]) == {cell_summaries.TOO_FEW_GENES}


def test_copies_of_one_cell_are_not_heterogeneous(study):
    cells, trait, markers = study
    rows = np.where(cells.types == "b", np.argmax(cells.types == "b"), np.arange(900))
    p = Cells(cells.counts[rows], cells.genes, cells.types).heterogeneity(raised(trait, markers))
    assert p.isna().to_dict() == {"a": False, "b": True}


def test_a_neighbourhood_of_all_the_cells_has_no_score(study):
    cells, trait, _ = study
    scores = Cells(cells.counts[:30], cells.genes, cells.types[:30]).scores(trait)
    assert scores.notna().sum().tolist() == [30] * 3 + [0] * 3


def test_scores_are_binned_along_each_context():
    values = np.random.default_rng(1).permutation(200) / 10
    scores = pd.DataFrame(dict.fromkeys(SCORES, values))
    table = context_table(scores, pd.DataFrame({"context_1": values, "context_2": -values}))
    assert set(table["n_cells"]) == {10}
    assert_allclose(table["mean_z"], table["position"].abs())
    assert table["n_called"].tolist() == [2, *[0] * 38, 2]
    assert context_table(scores, pd.DataFrame()).columns.tolist() == table.columns.tolist()


@pytest.mark.parametrize(("candidates", "least"), [(4000, 1), (1200, 0.9)])
def test_neighbourhoods_are_the_nearest_points(monkeypatch, candidates, least):
    monkeypatch.setattr(nearest, "CANDIDATES", candidates)
    monkeypatch.setattr(nearest, "PATCH_CELLS", candidates // 20)
    rng = np.random.default_rng(1)
    points = rng.normal(size=(4000, 4))
    found, true = nearest.neighbourhoods(points, rng), cdist(points, points).argsort()[:, :30]
    assert (found[:, 0] == np.arange(4000)).all()
    assert (found[:, :, None] == true[:, None]).any(axis=2).mean() >= least


def test_identical_points_are_in_their_own_neighbourhoods_once():
    found = nearest.neighbourhoods(np.zeros((100, 3)), np.random.default_rng(1))
    assert (found[:, 0] == np.arange(100)).all()
    assert {len(set(row)) for row in found} == {30}
