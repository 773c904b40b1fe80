"""The demo's report in a real browser: its genes, tables, charts and print."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from surgepic.io.results import read_tsv
from surgepic.positions import NEAR
from tests.support.browser import (
    downloaded,
    find_gene,
    opened,
    shown_rows,
    traces,
    visit,
)
from tests.support.printing import assert_prints_whole
from tests.support.shown import assert_gene_view_is_the_tables, assert_shows

COHORT = "cohorts/demo"


@pytest.fixture(scope="module")
def page(demo):
    with opened(demo, width=800) as page:
        yield page


@pytest.fixture
def result(demo):
    return lambda path: read_tsv(demo / "results" / path)


def test_genes_far_down_the_ranking_show_their_rows_of_every_table(demo, page, result):
    genes = result(f"{COHORT}/eqtl/genes.tsv").sort_values("p_gene")
    coloc = result("links/demo/demo_trait/coloc.tsv").query("status == 'tested'")
    last_egene = genes[(genes["n_signals"] > 0) & genes["gene_id"].isin(coloc["gene_id"])].iloc[-1]
    assert (genes["p_gene"] < last_egene["p_gene"]).sum() > 500
    view = find_gene(page, last_egene["symbol"].lower())
    assert assert_gene_view_is_the_tables(view, demo, last_egene["gene_id"]) >= 6

    last = genes.query("status == 'tested'").iloc[-1]
    view = find_gene(page, last["gene_id"])
    assert_gene_view_is_the_tables(view, demo, last["gene_id"])
    assert "Only genes with a standard eQTL are fine-mapped" in view.inner_text()

    for gene in genes.query("status != 'tested'").itertuples():
        assert f"It was not tested: {gene.status}." in find_gene(page, gene.gene_id).inner_text()


def test_the_search_puts_an_exact_name_first(page):
    page.locator("#search").fill("gene10")
    names = page.locator("#matches strong").all_inner_texts()
    assert names[0] == "GENE10" and len(names) == 12
    page.locator("#search").fill("no such gene")
    assert "None of the 1,001 genes" in page.locator("#matches").inner_text()
    page.locator("#search").fill("")


def test_a_genes_intervals_are_the_tables_and_skip_the_gap_between_cell_types(page, result):
    tests = result(f"{COHORT}/interactions/genes.tsv").query("context == 'context_1'")
    row = tests.loc[tests["r_main"].abs().idxmax()]
    view = find_gene(page, row["gene_id"])
    drawn = traces(view.locator("[data-topic=contexts]"))[0]
    bands = [trace for trace in drawn if trace["name"] == "interval"]
    samples = result(f"{COHORT}/surge/contexts.tsv")["context_1"].to_numpy()
    assert len(bands) > 1 and sum(drawn[-1]["y"]) == len(samples)
    covariance = np.outer(*[row[["se_main", "se"]].to_numpy(float)] * 2)
    covariance *= [[1, row["r_main"]], [row["r_main"], 1]]
    for band in bands:
        terms = np.c_[np.ones(len(band["x"])), band["x"]]
        margins = stats.t.ppf(0.975, row["df"]) * np.sqrt(np.vecdot(terms @ covariance, terms))
        sides = np.repeat([-1, 1], len(terms) // 2)
        expected = terms @ row[["beta_main", "beta"]].to_numpy(float) + sides * margins
        np.testing.assert_allclose(band["y"], expected, atol=0.01 * np.abs(expected).max())
        assert np.abs(terms[:, [1]] - samples).min(axis=1).max() <= NEAR + 1e-3

    view = find_gene(page, tests.loc[tests["efdr"].idxmin(), "gene_id"])
    assert "context_1: It is well supported" in view.inner_text()

    effects = result(f"{COHORT}/cell_types/effects.tsv").query("status == 'tested'")
    effects = effects[effects["gene_id"] == effects["gene_id"].iloc[0]]
    ((forest,),) = traces(find_gene(page, effects["gene_id"].iloc[0]).locator("[data-topic=types]"))
    np.testing.assert_allclose(forest["x"], effects["beta"], rtol=0.005)
    margins = stats.t.ppf(0.975, effects["df"]) * effects["se"]
    np.testing.assert_allclose(forest["error_x"]["array"], margins, rtol=0.01)


@pytest.mark.parametrize(("view", "number"), [("Interaction eQTLs", 0), ("demo_trait", 1)])
def test_no_chart_along_a_context_has_a_point_where_no_sample_lies(page, result, view, number):
    visit(page, view, number)
    charts = page.locator("section:visible .chart", has_text="context_1 (SDs)")
    charts = traces(charts)
    values = np.sort(result(f"{COHORT}/surge/contexts.tsv")["context_1"])
    widest = np.diff(values).argmax()
    low, high = values[widest] + 2 * NEAR, values[widest + 1] - 2 * NEAR
    assert high - low > 0.5 and len(charts) >= 3
    for *marks, histogram in charts:
        x = [
            x for mark in marks for x, y in zip(mark["x"], mark["y"], strict=True) if y is not None
        ]
        assert x and not [value for value in x if low < value < high]
        assert histogram["name"] == "samples"


def test_a_whole_table_filters_sorts_and_downloads(page, result):
    visit(page, "Interaction eQTLs")
    table = page.locator(f"[data-source='{COHORT}/interactions/genes.tsv']")
    rows, keys = result(f"{COHORT}/interactions/genes.tsv"), ["gene_id", "context"]
    assert table.locator(".dt-info").inner_text() == f"Rows 1 to 15 of {len(rows):,}"
    whole = pd.read_csv(downloaded(page, table), sep="\t", dtype=str, keep_default_na=False)
    assert_shows(whole.sort_values(keys), rows.sort_values(keys))

    table.get_by_label("Filter efdr").fill("<=0.05")
    table.get_by_label("Filter context").fill("_2")
    table.get_by_label("Filter beta", exact=True).fill("-0.12..0.1")
    wanted = rows.query("efdr <= 0.05 and context == 'context_2' and -0.12 <= beta <= 0.1")
    assert 15 < len(wanted) < 200
    assert f"of {len(wanted)} that match, among {len(rows):,}" in table.inner_text()
    for ascending in (True, False):
        table.locator(".screen th").get_by_text("beta", exact=True).click()
        # The sort comes after the click has returned.
        table.locator(f"th[aria-sort={'ascending' if ascending else 'descending'}]").get_by_text(
            "beta", exact=True
        ).first.wait_for()
        expected = wanted["beta"].sort_values(ascending=ascending)
        assert_shows(shown_rows(table)[["beta"]], expected.head(15).to_frame())
    saved = read_tsv(downloaded(page, table))
    assert set(saved["gene_id"]) == set(wanted["gene_id"]) and saved["beta"].is_monotonic_decreasing

    table.get_by_label("Filter efdr").fill("0,05")
    assert "For efdr, type a filter such as" in table.inner_text()
    assert "Rows 0 of 0" in table.inner_text()
    for box in table.locator("thead input").all():
        box.fill("")


def test_cells_are_coloured_by_context_label_and_trait_score(page, result):
    visit(page, "Contexts")
    embedding = page.locator("section:visible .embedding").first
    cells = result(f"{COHORT}/embedding.tsv.gz")
    for choice, path, column in [
        ("context_2", f"{COHORT}/surge/cell_contexts.tsv.gz", "context_2"),
        ("score of demo_trait", "links/demo/demo_trait/cells.tsv.gz", "z_neighbourhood"),
    ]:
        embedding.locator("select").select_option(choice)
        ((points,),) = traces(embedding)
        np.testing.assert_allclose(points["x"], cells["x"], rtol=0.005)
        expected = result(path).set_index("cell_id")[column][cells["cell_id"]]
        np.testing.assert_allclose(points["marker"]["color"], expected, rtol=0.005)
    embedding.locator("select").select_option("cell_type")
    (groups,) = traces(embedding)
    assert {g["name"]: len(g["x"]) for g in groups} == cells["cell_type"].value_counts().to_dict()
    # The types lie apart, so the picture is of the cells and not of noise.
    within = cells.groupby("cell_type")[["x", "y"]].var().sum(axis=1).max()
    assert within < 0.25 * cells[["x", "y"]].var().sum()


def test_contexts_have_a_verdict_and_a_direction_and_the_ledger_tells_fates_apart(page, result):
    visit(page, "Contexts")
    verdict = page.locator(".verdict[data-context=context_2]").inner_text()
    r = result(f"{COHORT}/surge/annotations.tsv").set_index(["context", "annotation"])["r"]
    r = r["context_2", "activation"]
    assert f"high where activation is {'high' if r > 0 else 'low'} (r = {r:+.2f})" in verdict
    assert "well supported" in verdict

    visit(page, "What the filters left out")
    ledger = shown_rows(page.locator(f"[data-source='{COHORT}/ledger.tsv']"))
    fates = ledger.drop_duplicates("step").set_index("step")["fate"]
    assert fates[["training pairs", "frequency"]].tolist() == ["left out of training", "removed"]


def test_everything_is_explained_fits_800_pixels_and_prints_whole(page):
    visit(page, "All on one page, to print")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    unexplained = page.locator(".table .screen th:not(:has([data-meaning]))").all_inner_texts()
    assert page.locator(".table .screen th").count() > 200 and unexplained == []
    page.locator("#findings [data-meaning]", has_text=re.compile("^eFDR$")).first.hover()
    assert "empirical false discovery rate" in page.locator("#explanation").inner_text()
    assert "10.1186/s13059-023-03152-z" in page.locator("#methods").inner_text()
    assert_prints_whole(page, "A4", least=1000)

    find_gene(page, "GENE382")
    assert_prints_whole(page, "Letter", least=50)
