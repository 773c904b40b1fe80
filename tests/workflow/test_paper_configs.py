"""The configs of the papers' studies plan a whole run once their files are in place."""

import pytest
import yaml

from surgepic.plan.downloads import FOLDER as DOWNLOADS
from surgepic.plan.files import input_files
from surgepic.plan.settings import resolve
from tests.support.needs import ROOT
from tests.support.workflow import run_workflow

PAPERS = ROOT / "config" / "papers"
RULES = {
    "gtex_one_tissue": ["draw_surge_figures"],
    "gtex_ten_tissues": ["draw_surge_figures"],
    "pbmc": ["draw_surge_figures", "colocalise", "heritability_curves"],
    "lipids": ["draw_epic_figures", "download", "rolypoly"],
    "type2_diabetes": ["draw_epic_figures", "atlas_from_counts", "rolypoly"],
    "neuropsychiatric": ["draw_epic_figures", "atlas_from_counts", "rolypoly"],
    "simulations": ["simulate_gene_tests", "simulate_context_recovery"],
}


@pytest.mark.parametrize("path", sorted(PAPERS.iterdir()), ids=lambda path: path.stem)
def test_a_paper_config_is_valid_and_dry_runs(path, tmp_path):
    config = yaml.safe_load(path.read_text())
    settings = resolve(config)
    assert settings["method"] == "published"
    for name in input_files(settings):
        if not name.startswith(DOWNLOADS):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
    printed = run_workflow(tmp_path, config, "all", "figures", "--dry-run")
    assert [rule for rule in RULES[path.stem] if f"rule {rule}:" not in printed] == []
    assert "simulate_demo" not in printed
    assert path.name in (ROOT / "docs" / "papers.md").read_text()
