"""Yeast strains grown on two media, through the workflow by both methods.

Three of the 16 chromosomes keep it quick. SURGEPIC_WHOLE_YEAST=1 runs them all.
"""

import os

import numpy as np

from surgepic.genome.signatures import LEAST_SPREAD
from surgepic.io.results import read_tsv
from tests.support.needs import shared
from tests.support.workflow import run_workflow


def yeast_cohort(**settings):
    folder = shared("data/yeast")
    return {
        "expression": folder / "expression.tsv.gz",
        "genotypes": folder / "genotypes.vcf.gz",
        "genes": folder / "genes.tsv",
        "samples": folder / "samples.tsv",
        "donor": "strain",
        "normalise": False,
        "cis_window": 20000,
        "expression_pcs": 10,
        "genotype_pcs": 0,
        "seeds": 1,
        "chromosomes": list(range(1, 17))
        if os.environ.get("SURGEPIC_WHOLE_YEAST")
        else [4, 12, 15],
    } | settings


def test_context_1_is_the_medium_and_the_default_calls_more_with_a_uniform_null(tmp_path):
    cohorts = {
        "calibrated": yeast_cohort(known_contexts=["condition"], pc_baseline=True),
        "published": yeast_cohort(method="published"),
    }
    run_workflow(tmp_path, {"cohorts": cohorts}, "interactions", cores=1)
    called = {}
    for method in cohorts:
        results = tmp_path / "results/cohorts" / method
        samples = read_tsv(results / "samples.tsv").merge(read_tsv(results / "surge/contexts.tsv"))
        r = abs(np.corrcoef(samples["condition"] == "glucose", samples["context_1"])[0, 1])
        found = read_tsv(results / "interactions/genes.tsv").query("efdr <= 0.05")
        called[method] = found.groupby("context")["gene_id"].agg(set)
        print(f"{method}: r = {r:.3f}; genes called: {called[method].map(len).to_dict()}")
        assert r >= 0.9
        assert len(samples) >= 0.99 * 218

    learned, known = called["calibrated"][["context_1", "condition"]]
    assert len(learned) > len(called["published"].get("context_1", []))
    assert len(learned & known) > 0.6 * len(known) > 10

    table = read_tsv(tmp_path / "results/cohorts/calibrated/interactions/genes.tsv")
    contexts = table.groupby("kind")["context"].nunique()
    assert contexts["pc"] == contexts["surge"]

    quantiles = read_tsv(tmp_path / "results/cohorts/calibrated/interactions/quantiles.tsv")
    null = quantiles.query("context == 'context_1' and run == 'permuted' and expected < 1.5")
    assert np.abs(null["observed"] - null["expected"]).max() < 0.2


def test_the_medium_and_its_hits_carry_over_to_other_strains(tmp_path):
    strains = sorted(set(read_tsv(shared("data/yeast/samples.tsv"))["strain"]))
    cohorts = {
        "first": yeast_cohort(keep={"strain": strains[::2]}, replicate_in=["second", "glucose"]),
        "second": yeast_cohort(keep={"strain": strains[1::2]}),
        "glucose": yeast_cohort(keep={"strain": strains[1::2], "condition": ["glucose"]}),
    }
    results = "results/cohorts/first/replication/second"
    one_medium = "results/cohorts/first/replication/glucose.summary.tsv"
    run_workflow(tmp_path, {"cohorts": cohorts}, f"{results}.tsv", one_medium, cores=1)
    samples = read_tsv(tmp_path / f"{results}.contexts.tsv")
    r = abs(samples["context_1"].corr(samples["sample_id"].str.endswith("glucose")))
    summary = read_tsv(tmp_path / f"{results}.summary.tsv")
    print(f"r = {r:.3f}", summary.to_string(), sep="\n")
    assert r >= 0.9
    medium = summary.iloc[0]
    assert medium["n_tested"] > 20 and medium["shared_donors"] == 0
    assert medium["sign_agreement"] >= 0.9
    narrow = read_tsv(tmp_path / one_medium)["relative_spread"][0]
    print(f"Spread in glucose alone: {narrow:.2f}")
    assert narrow < LEAST_SPREAD < medium["relative_spread"]
