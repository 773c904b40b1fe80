"""The demo finds what was planted in it, and the workflow around it behaves."""

import shutil

import numpy as np
import pandas as pd
import pytest
from anndata import read_h5ad
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict

from surgepic.cells.api import project
from surgepic.io.results import read_tsv
from surgepic.simulate.study import AMBIENT, PLANTED_CELL_TYPE
from tests.support.plans import large_config
from tests.support.workflow import planned_jobs, run_workflow


def result(demo, path):
    return read_tsv(demo / "results" / path)


def planted_correlations(demo):
    """Learned contexts x (monocyte, activation)."""
    samples = result(demo, "cohorts/demo/samples.tsv")
    contexts = result(demo, "cohorts/demo/surge/contexts.tsv").filter(like="context_")
    truth = {
        "monocyte": samples["cell_type"] == PLANTED_CELL_TYPE,
        "activation": samples["activation"],
    }
    return pd.DataFrame({name: contexts.corrwith(values) for name, values in truth.items()})


def planted_genes(demo):
    planted = result(demo, "demo/planted.tsv").set_index("gene_id")
    return planted.assign(constant=planted.filter(like="eqtl_by_").eq(0).all(axis=1))


def test_the_contexts_are_the_two_planted_ones(demo):
    correlations = planted_correlations(demo).abs()
    assert len(correlations) == len(result(demo, "cohorts/demo/surge/variance.tsv")) == 2
    assert correlations.max().min() > 0.95
    assert correlations.idxmax().is_unique


@pytest.mark.parametrize("state", ["monocyte", "activation"])
def test_over_half_of_the_planted_interactions_are_found(demo, state):
    planted, context = planted_genes(demo), planted_correlations(demo).abs().idxmax()[state]
    found = result(demo, "cohorts/demo/interactions/genes.tsv").query("efdr <= 0.05")
    # Most genes have too few counts to show an interaction in 16,000 cells.
    cells = read_h5ad(demo / "results/demo/cells.h5ad")
    true = (planted[f"eqtl_by_{state}"] != 0) & (cells[:, planted.index].X.mean(axis=0).A1 >= 0.5)
    assert true[found.loc[found["context"] == context, "gene_id"]].sum() > 0.5 * true.sum()


def test_cells_follow_their_activation_nearly_as_well_as_a_regression_on_the_truth(demo):
    cells = read_h5ad(demo / "results/demo/cells.h5ad")
    placed = result(demo, "cohorts/demo/surge/cell_contexts.tsv.gz").set_index("cell_id")
    assert len(placed) > 0.99 * cells.n_obs
    context = planted_correlations(demo).abs().idxmax()["activation"]
    ours = abs(cells.obs.join(placed)[[context, "activation"]].corr().iloc[0, 1])

    counts, truth = cells.X.toarray(), cells.obs["activation"]
    logged = np.log1p(counts / counts.sum(axis=1, keepdims=True) * counts.sum(axis=1).mean())
    trained = np.corrcoef(cross_val_predict(Ridge(100), logged, truth, cv=5), truth)[0, 1]
    print(f"r = {ours:.3f}, against {trained:.3f}")
    assert ours >= 0.9 * trained

    signatures = result(demo, "cohorts/demo/surge/signatures.tsv")
    projected = project(signatures, cells, batch="pool").loc[placed.index]
    assert placed.corrwith(projected).min() > 0.999


def test_the_joint_test_finds_planted_genes_at_its_fdr(demo):
    found = result(demo, "cohorts/demo/interactions/any_context.tsv").query("fdr <= 0.05")
    false = planted_genes(demo)["constant"][found["gene_id"]]
    assert (~false).sum() > 150
    assert stats.binomtest(false.sum(), len(false), 0.05).proportion_ci().low <= 0.05


def test_interaction_eqtls_are_the_planted_ones(demo):
    planted = planted_genes(demo)
    found = result(demo, "cohorts/demo/interactions/genes.tsv").query("efdr <= 0.05")
    assert found["context"].nunique() == 2
    # A learned context is a mixture of the true ones, so only genes with neither are null.
    for calls in (found, *(calls for _, calls in found.groupby("context"))):
        false = planted["constant"][calls["gene_id"]]
        assert stats.binomtest(false.sum(), len(false), 0.05).proportion_ci().low <= 0.05


def test_effects_are_the_planted_log_fold_changes(demo):
    pairs = pd.read_parquet(demo / "results/cohorts/demo/eqtl/pairs")
    causal = pairs.merge(planted_genes(demo).query("constant"), on=["gene_id", "variant_id"])
    assert len(causal) > 500
    for genes in (causal, causal.dropna(subset="marker_of")):
        assert np.polyfit(genes["eqtl"], genes["beta"], 1)[0] == pytest.approx(1, abs=0.1)


def test_ambient_rna_is_found(demo):
    model = result(demo, "cohorts/demo/model.tsv").iloc[0]
    assert model["model"] == "counts"
    # The planted eQTLs of monocyte genes fade in other cells too, which raises the estimate.
    assert 0.8 < model["ambient"] / np.mean(list(AMBIENT.values())) < 2


def test_the_planted_cell_type_alone_is_enriched(demo):
    enrichment = result(demo, "traits/demo_trait/enrichment/demo_atlas.tsv")
    assert enrichment.query("p_bonferroni < 0.05")["cell_type"].tolist() == [PLANTED_CELL_TYPE]


def test_rolypoly_ranks_the_planted_cell_type_first(demo):
    best = result(demo, "traits/demo_trait/rolypoly/demo_atlas.tsv").iloc[0]
    assert best["cell_type"] == PLANTED_CELL_TYPE
    assert best["p_bonferroni"] < 0.05


@pytest.mark.parametrize(
    "stem", ["traits/demo_trait/cells/demo_atlas", "links/demo/demo_trait/cells"]
)
def test_the_planted_cell_types_cells_are_called_and_no_others(demo, stem):
    cells = result(demo, f"{stem}.tsv.gz")
    called = (cells["fdr_neighbourhood"] <= 0.1).groupby(cells["cell_type"]).mean()
    assert called.pop(PLANTED_CELL_TYPE) > 0.95
    assert called.max() < 0.01


def test_cells_scores_rise_towards_the_monocyte_end_of_a_context(demo):
    with_monocytes = planted_correlations(demo)["monocyte"]
    context = with_monocytes.abs().idxmax()
    bins = result(demo, "links/demo/demo_trait/cells.contexts.tsv").query("context == @context")
    assert np.sign(with_monocytes[context]) * bins["position"].corr(bins["mean_z"]) > 0.9


def test_the_trait_is_found_at_the_monocyte_end_of_its_context(demo):
    with_monocytes = planted_correlations(demo)["monocyte"]
    context = with_monocytes.abs().idxmax()
    bridge = result(demo, "links/demo/demo_trait/bridge.tsv").query("context == @context")
    significant = bridge[bridge["significant"].eq(True)]
    assert len(significant) > 0
    assert (np.sign(significant["position"]) == np.sign(with_monocytes[context])).all()

    causal = result(demo, "demo/planted.tsv").query("trait_z != 0")["gene_id"]
    assert result(demo, "links/demo/demo_trait/genes.tsv")["gene_id"].head(20).isin(causal).all()


def test_the_run_ends_with_its_findings_and_where_they_are(demo):
    ending = (demo / "console.txt").read_text().rpartition("Finished jobid")[2]
    for words in (
        "simulated",
        "context_1 follows",
        PLANTED_CELL_TYPE,
        str(demo / "results/report.html"),
    ):
        assert words in ending


def test_a_second_run_does_nothing_and_a_changed_setting_reruns_only_its_jobs(demo, tmp_path):
    folder = shutil.copytree(demo, tmp_path / "copy")
    assert "Nothing to be done" in run_workflow(folder, None)
    plan = run_workflow(folder, None, "-n", "--config", "figures={surge_replicates: 2}")
    assert not {"surge_fit", "harmonise", "write_report"} & planned_jobs(plan).keys()


def test_a_dry_run_lists_every_job_and_writes_no_result(demo, tmp_path):
    planned = planned_jobs(run_workflow(tmp_path, None, "-n"))
    assert sum(planned.values()) == (demo / "console.txt").read_text().count("Finished jobid")
    assert not (tmp_path / "results").exists()


def test_planning_a_large_study_reads_no_data_and_leaves_the_demo_out(tmp_path):
    planned = planned_jobs(run_workflow(tmp_path, large_config(tmp_path), "-n"))
    assert planned["run_gene_tests"] == 20 * 22
    assert planned["enrich_cell_types"] == 20 * 5
    assert planned["colocalise"] == 3 * 20
    assert "simulate_demo" not in planned
