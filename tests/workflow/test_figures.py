"""The target `figures` on the finished demo, with tiny simulations."""

import re
import shutil

import pytest
from PIL import Image

from surgepic.io.results import read_tsv
from tests.support.needs import ROOT
from tests.support.workflow import run_workflow

SIZES = {
    "surge_replicates": 1,
    "surge_tests": 100,
    "surge_samples": [50],
    "surge_effects": [0.75],
    "surge_contexts": [0, 2],
    "epic_genes": 3,
    "epic_null_replicates": 20,
    "epic_power_replicates": 2,
    "epic_permutations": 3,
}
NAMES = [
    *(f"surge_fig{panel}" for panel in ("1c", "1d", "2a", "2b", "2c", "2d")),
    *(f"{paper}_fig3{panel}" for paper in ("surge", "epic") for panel in "abcde"),
    *(f"epic_fig{panel}" for panel in ("2", "4a", "4b", "4c")),
    *("epic_type1_error", "epic_power", "epic_permuted_null"),
]


def documented_columns(name):
    sections = (ROOT / "docs" / "outputs" / "figures.md").read_text().split("\n## ")
    (section,) = (text for text in sections if f"`figures/{name}.tsv`" in text)
    return re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)[1:]


def test_every_figure_of_the_demo_is_drawn_from_documented_numbers(demo, tmp_path):
    shutil.copytree(demo / "results", tmp_path / "results")
    run_workflow(tmp_path, {"figures": SIZES}, "figures", "--rerun-triggers", "mtime", cores=1)
    folder = tmp_path / "results" / "figures"
    expected = {f"{name}.{kind}" for name in NAMES for kind in ("pdf", "png", "tsv")}
    assert {path.name for path in folder.iterdir()} == expected

    tables = {name: read_tsv(folder / f"{name}.tsv") for name in NAMES}
    for name, table in tables.items():
        assert len(table), name
        assert list(table) == documented_columns(name), name
        assert (ROOT / "resources" / "captions" / f"{name}.rst").is_file()
        with Image.open(folder / f"{name}.png") as image:
            assert image.convert("L").getextrema() == (0, 255), name

    enrichment = read_tsv(demo / "results/traits/demo_trait/enrichment/demo_atlas.tsv")
    assert tables["epic_fig2"]["log10_p"].tolist() == pytest.approx(enrichment["log10_p"].tolist())
    rolypoly = read_tsv(demo / "results/traits/demo_trait/rolypoly/demo_atlas.tsv")
    for name in ("epic_fig2", "epic_fig3a", "epic_fig3b", "epic_fig4a"):
        drawn = tables[name].set_index("cell_type")["p_rolypoly"][rolypoly["cell_type"]]
        assert drawn.tolist() == pytest.approx(rolypoly["p"].tolist())
    assert set(tables["epic_type1_error"]["ld"]) == {"demo_panel"}
    assert set(tables["surge_fig3a"]["annotation"]) == {"cell_type"}
