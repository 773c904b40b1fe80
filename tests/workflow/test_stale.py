"""No result outlives the inputs and settings that it was made from, looking current."""

import os
import shutil

import pytest
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, DAGSettings, OutputSettings, ResourceSettings

from surgepic.io.results import read_tsv
from surgepic.plan.files import input_files
from surgepic.plan.settings import resolve
from tests.support.needs import ROOT
from tests.support.study import table_cohort, write_small_study
from tests.support.workflow import planned_jobs, run_workflow

PROFILES = "results/atlases/a/profiles.tsv.gz"


def write_atlas(path, liver):
    path.write_text(f"gene_id\tliver\tbrain\nA\t{liver}\t2\nB\t3\t0\nC\t2\t2\n")


def test_a_replaced_input_and_a_file_target(tmp_path):
    def liver():
        return read_tsv(tmp_path / PROFILES)["liver"][0]

    write_atlas(tmp_path / "older.tsv", liver=5)
    os.utime(tmp_path / "older.tsv", (1e9, 1e9))
    write_atlas(tmp_path / "atlas.tsv", liver=1)
    atlases = {"a": {"expression": "atlas.tsv"}}
    run_workflow(tmp_path, {"atlases": atlases})
    assert liver() == 1

    # The same size, and older than every result. The check runs although the target is a file.
    (tmp_path / "older.tsv").replace(tmp_path / "atlas.tsv")
    (tmp_path / "other.tsv").write_text("gene_id\tliver\nA\t1\n")
    both = {"atlases": atlases | {"b": {"expression": "other.tsv"}}}
    assert "1 cell type columns" in run_workflow(tmp_path, both, PROFILES, fails=True)
    assert not (tmp_path / "results/check.txt").exists()
    assert liver() == 1
    run_workflow(tmp_path, {"atlases": atlases}, PROFILES)
    assert "passed" in (tmp_path / "results/check.txt").read_text()
    assert liver() == 5
    assert not (tmp_path / "results/report.html").exists()

    # The check also runs for a file that is up to date.
    assert "1 cell type columns" in run_workflow(tmp_path, both, PROFILES, fails=True)
    assert not (tmp_path / "results/check.txt").exists()


def test_lost_records_leave_no_result_looking_current(tmp_path):
    def liver(name):
        return read_tsv(tmp_path / f"results/atlases/{name}/profiles.tsv.gz")["liver"][0]

    write_atlas(tmp_path / "atlas.tsv", liver=5)
    atlases = {name: {"expression": "atlas.tsv"} for name in "ab"}
    run_workflow(tmp_path, {"atlases": atlases}, "enrichment")
    checked = (tmp_path / "results/check.txt").stat().st_mtime_ns

    shutil.rmtree(tmp_path / ".snakemake")
    linear = {"expression": "atlas.tsv", "scale": "linear", "pseudocount": 3}
    config = {"atlases": {"a": linear, "b": linear}}
    run_workflow(tmp_path, config, PROFILES)
    assert (liver("a"), liver("b")) == (3, 5)
    assert (tmp_path / "results/check.txt").stat().st_mtime_ns > checked
    run_workflow(tmp_path, config, "enrichment")
    assert liver("b") == 3
    assert planned_jobs(run_workflow(tmp_path, config, "enrichment", "-n")) == {}


def test_results_that_the_settings_no_longer_describe_are_moved_aside(tmp_path):
    write_small_study(tmp_path, genes_per_chromosome=20, donors=30, cells_per_donor=30)
    write_atlas(tmp_path / "atlas.tsv", liver=1)
    cohorts, results = tmp_path / "results/cohorts", tmp_path / "results"
    atlases = {"a": {"expression": "atlas.tsv"}}
    config = {"cohorts": {"c": table_cohort(tmp_path)}, "atlases": atlases}
    run_workflow(tmp_path, config, "eqtl", "enrichment", "results/cohorts/c/surge/contexts.tsv")
    (cohorts / "c/my notes.txt").write_text("mine")
    (cohorts / "c/eqtl/pairs/hits.parquet").write_text("named like a chromosome's")
    contexts = (cohorts / "c/surge/contexts.tsv").read_bytes()

    config = {"cohorts": {"c": table_cohort(tmp_path, chromosomes=[22])}}
    assert "moved to results/outdated" in run_workflow(tmp_path, config, "eqtl")
    assert {path.stem for path in (cohorts / "c/eqtl/pairs").iterdir()} == {"22", "hits"}
    assert not (cohorts / "c/surge").exists()
    (aside,) = (results / "outdated").iterdir()
    assert (aside / "cohorts/c/eqtl/pairs/21.parquet").exists()
    assert (aside / "cohorts/c/surge/contexts.tsv").read_bytes() == contexts
    assert (cohorts / "c/my notes.txt").exists()
    assert (tmp_path / PROFILES).exists()
    assert (results / "atlases/a/ledger.tsv").exists()
    assert planned_jobs(run_workflow(tmp_path, config, "eqtl", "-n")) == {}


@pytest.fixture
def every_kind_of_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"genes": "genes.gtf", "samples": "s.tsv", "covariates": "c.tsv", "chromosomes": [22]}
    lists = {"de_genes": "de.txt", "literature_counts": "papers.tsv"}
    config = {
        "gene_sets": ["sets.gmt"],
        "housekeeping_genes": "house.txt",
        "cohorts": {
            "bulk": files | {"expression": "e.tsv", "genotypes": "b.bed", "traits": ["t", "bare"]},
            "cells": files | {"expression": "c.h5ad", "genotypes": "{chrom}.vcf", "donor": "d"},
        },
        "panels": {
            "p": {"genotypes": "p.bed", "genes": "p.gtf", "chromosomes": [22]}
            | {"baseline_ld": "base.", "ld_weights": "w."}
        },
        "traits": {
            "t": lists | {"sumstats": "t.tsv", "panel": "p"},
            "bare": {"sumstats": "bare.tsv"},
            "scored": {"gene_scores": "t.out", "genes": "entrez.tsv"},
        },
        "atlases": {
            "table": {"expression": "a.tsv", "ldsc_seg": True},
            "counts": {"expression": "a.h5ad", "samples": "a.csv", "cell_type": "type"}
            | {"genes": "a.gtf", "full_length": True},
        },
    }
    paths = input_files(resolve(config))
    for path in paths:
        (tmp_path / path).touch()
    return config, paths


def test_every_job_has_the_stamp_of_each_users_file_that_it_reads(every_kind_of_file):
    config, paths = every_kind_of_file
    with SnakemakeApi(OutputSettings()) as api:
        workflow = api.workflow(
            ResourceSettings(cores=1), ConfigSettings(config=config), snakefile=ROOT / "Snakefile"
        )
        workflow.dag(DAGSettings(targets={"all", "figures"})).summary()
        jobs = list(workflow._workflow.dag.jobs)
        read = [(job, str(path)) for job in jobs for path in job.input if path in paths]
        assert {path for job, path in read if job.name != "check_inputs"} == set(paths)
        unstamped = [
            (job.name, path) for job, path in read if path not in job.params.get("stamps", ())
        ]
        assert unstamped == []
