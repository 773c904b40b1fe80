"""The demo's links, and the demo extended by every other kind of trait and LD reference."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

from surgepic.io.results import read_tsv
from surgepic.links.trait_signals import FINE_MAPPED, NO_PANEL
from surgepic.work.ldsc import read_baseline
from tests.support.links_files import write_ldsc_files
from tests.support.needs import ROOT
from tests.support.workflow import run_workflow

LINK = "results/links/demo/demo_trait"


@pytest.fixture(scope="module")
def extended(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("links") / "run"
    shutil.copytree(demo, folder)
    config = yaml.safe_load((ROOT / "config/config.yaml").read_text())

    panel = folder / "results/work/panels/demo_panel"
    baseline = read_baseline(panel / "ldsc/baseline.npz")
    for path in panel.glob("genotypes/*.parquet"):
        files = write_ldsc_files(folder, pd.read_parquet(path), baseline)
    config["panels"]["demo_panel"] |= files

    genes = read_tsv(folder / "results/traits/demo_trait/genes.tsv").query("status == 'tested'")
    magma = {"gene_id": "GENE", "chrom": "CHR", "start": "START", "end": "STOP"}
    magma |= {"n_snps": "NSNPS", "df": "NPARAM", "p": "P"}
    genes[list(magma)].rename(columns=magma).to_csv(
        folder / "magma.genes.out", sep=" ", index=False
    )
    config["traits"]["scored"] = {
        "gene_scores": "magma.genes.out",
        "genes": "results/demo/genes.tsv",
    }
    config["traits"]["plain"] = {"sumstats": config["traits"]["demo_trait"]["sumstats"]}
    config["cohorts"]["demo"]["traits"] += ["scored", "plain"]
    config["atlases"]["demo_atlas"]["ldsc_seg"] = True
    run_workflow(folder, config, "links", "enrichment")
    return folder


def test_each_kind_of_trait_gets_its_own_tables(extended):
    def tables(trait):
        return {path.stem for path in (extended / "results/links/demo" / trait).glob("*.tsv")}

    assert tables("plain") == {"coloc", "coloc_signals", "locus", "genes"}
    assert tables("scored") == {"bridge", "drivers", "genes", "cells.cell_types", "cells.contexts"}
    assert tables("demo_trait") == tables("plain") | tables("scored") | {"heritability"}


def test_colocalisation_needs_no_panel(extended):
    with_panel = read_tsv(extended / LINK / "coloc.tsv")
    plain = read_tsv(extended / "results/links/demo/plain/coloc.tsv")
    assert set(plain["trait_model"].dropna()) == {NO_PANEL}
    # The panel matters only where it shows several signals.
    several = with_panel["gene_id"][with_panel["trait_model"] == FINE_MAPPED]
    assert 0 < several.nunique() < with_panel["gene_id"].nunique() / 10
    pd.testing.assert_frame_equal(
        *(
            table[~table["gene_id"].isin(several)]
            .drop(columns="trait_model")
            .reset_index(drop=True)
            for table in (plain, with_panel)
        )
    )
    counts = read_tsv(extended / "results/links/demo/coloc_counts.tsv").set_index(["trait", "kind"])
    found = plain.query("colocalised and kind == 'surge'")["gene_id"].nunique()
    assert counts.loc[("plain", "surge"), "n_colocalised"] == found > 0


def test_gene_scores_find_the_same_end_of_the_same_context(extended):
    ends = []
    for trait in ("demo_trait", "scored"):
        bridge = read_tsv(extended / "results/links/demo" / trait / "bridge.tsv")
        best = bridge.loc[bridge["z"].idxmax()]
        assert best["significant"]
        ends.append((best["context"], np.sign(best["position"])))
    assert ends[0] == ends[1]


def test_the_top_ranked_genes_are_planted(demo):
    planted = read_tsv(demo / "results/demo/planted.tsv").query("trait_z != 0")
    best = read_tsv(demo / LINK / "genes.tsv").head(10)
    assert best["gene_id"].isin(planted["gene_id"]).all()
    assert (best["evidence"] == 4).all()
    locus = read_tsv(demo / LINK / "locus.tsv")
    assert locus.loc[locus["pp_variant"].idxmax(), "variant_id"] in set(planted["variant_id"])


def test_the_same_baseline_in_files_gives_the_same_curve_under_another_label(demo, extended):
    own, supplied = (read_tsv(run / LINK / "heritability.tsv") for run in (demo, extended))
    assert own["baseline"].str.contains("MAF bins").all()
    assert supplied["baseline"].str.contains("baselineLD").all()
    assert (own["status"] == "tested").any()
    pd.testing.assert_frame_equal(
        *(t.drop(columns="baseline") for t in (own, supplied)), rtol=1e-3, atol=1e-5
    )


def test_ldsc_seg_agrees_on_the_planted_cell_type(extended):
    best = read_tsv(extended / "results/traits/demo_trait/ldsc_seg/demo_atlas.tsv").iloc[0]
    assert best["cell_type"] == "Monocyte"
    assert best["p_bonferroni"] < 0.05
