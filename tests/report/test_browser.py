"""The report in a real browser."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from scipy.stats import norm

from surgepic.io.results import write_tsv
from tests.support.needs import program
from tests.support.study import table_cohort, write_small_study
from tests.support.workflow import run_workflow

HOSTILE = "<b>T/NK</b>"


@contextmanager
def opened(folder):
    """A run's report, which must load without an error or a request for anything else."""
    address, complaints = (folder / "results/report.html").as_uri(), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda request: complaints.append(request.url))
        page.goto(address)
        yield page
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert [seen for seen in complaints if not str(seen).startswith("data:")] == [address]


def test_the_demo_report_is_whole_and_its_tables_sort_and_filter(demo):
    with opened(demo) as page:
        assert page.locator("h1").inner_text() == "Findings"
        assert "10.1186/s13059-023-03152-z" in page.locator("#methods").inner_text()
        assert page.locator("img").count() >= 15

        table = page.locator(".table", has_text="cohorts/demo/eqtl/genes.tsv")
        column = table.locator("th").all_inner_texts().index("beta") + 1
        effects = table.locator(f"tbody tr:visible td:nth-child({column})")
        before = [float(text) for text in effects.all_inner_texts()]
        assert before != sorted(before)
        for descending in (False, True):
            table.get_by_role("button", name="beta").click()
            assert list(map(float, effects.all_inner_texts())) == sorted(before, reverse=descending)

        table.locator("input").fill(table.locator("td").first.inner_text().lower())
        assert effects.count() == 1


@pytest.mark.workflow
def test_a_run_with_only_a_trait_reads_well_and_keeps_labels_as_text(tmp_path):
    rng = np.random.default_rng(0)
    genes = [f"gene{number}" for number in range(1500)]
    atlas = pd.DataFrame(rng.uniform(0, 5, (1500, 3)), columns=[HOSTILE, "a$b$", "=1+1"])
    start, z = 1 + 10**5 * np.arange(1500), rng.normal(size=1500) + 0.2 * atlas[HOSTILE] - 0.5
    scores = {"GENE": genes, "CHR": 1, "START": start, "STOP": start + rng.integers(1, 9999, 1500)}
    sizes = {"NSNPS": rng.integers(10, 99, 1500), "NPARAM": rng.integers(1, 9, 1500), "N": 9000}
    write_tsv(pd.DataFrame(scores | sizes | {"ZSTAT": z, "P": norm.sf(z)}), tmp_path / "t.tsv")
    atlas.set_axis(genes).to_csv(tmp_path / "atlas.tsv", sep="\t", index_label="gene_id")
    (tmp_path / "housekeeping.txt").write_text("\n".join(genes[:50]))
    config = {
        "traits": {"t": {"gene_scores": "t.tsv"}},
        "atlases": {"a": {"expression": "atlas.tsv"}},
        "housekeeping_genes": "housekeeping.txt",
    }
    run_workflow(tmp_path, config)

    with opened(tmp_path) as page:
        findings = page.locator("#findings").inner_text()
        assert f"enriched in 1 of 3 cell types: {HOSTILE}" in findings
        assert "simulated" not in findings
        assert "Cohort" not in page.locator("main").inner_text()
        assert page.locator("b").count() == 0
        assert page.get_by_role("cell", name="=1+1", exact=True).count() == 1


@pytest.mark.workflow
def test_a_run_with_only_a_cohort_and_no_discovery_says_so(tmp_path):
    write_small_study(tmp_path)
    expression = pd.read_csv(tmp_path / "expression.tsv", sep="\t", index_col=0)
    expression[:] = np.random.default_rng(0).normal(size=expression.shape)
    expression.to_csv(tmp_path / "expression.tsv", sep="\t")
    printed = run_workflow(tmp_path, {"cohorts": {"c": table_cohort(tmp_path, chromosomes=[22])}})
    assert "too few to train SURGE" in printed

    with opened(tmp_path) as page:
        assert "too few to train SURGE" in page.locator("#findings").inner_text()
        assert "Trait" not in page.locator("main").inner_text()
