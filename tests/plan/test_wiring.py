"""The conventions of docs/architecture.md that no linter checks."""

import re

from surgepic.plan.datasets import DataSets
from surgepic.plan.settings import resolve
from tests.support.needs import ROOT

RULES = {path.name: path.read_text() for path in (ROOT / "rules").glob("*.smk")}


def test_each_script_has_the_name_of_a_rule_that_runs_and_hashes_it():
    run_by = {}
    for block in re.split(r"^(?=rule |use rule )", "\n".join(RULES.values()), flags=re.M):
        for script in re.findall(r'"\.\./scripts/(\w+)\.py"', block):
            run_by.setdefault(script, []).append(re.match(r"rule (\w+)", block)[1])
            assert set(re.findall(r'code_hash\(\s*"(\w+)"', block)) <= {script}
    assert set(run_by) == {path.stem for path in (ROOT / "scripts").glob("*.py")}
    assert [script for script, rules in run_by.items() if script not in rules] == []


def test_each_work_path_is_spelt_once():
    paths = re.findall(r'f"(\{\w*WORK\}/[^"]*)"', "\n".join(RULES.values()))
    assert len(paths) == len(set(paths)) > 50
    assert [name for name, text in RULES.items() if '"results/work' in text] == ["paths.smk"]


def test_the_package_never_sees_snakemakes_objects():
    uses = re.compile(r"\bsnakemake\.(input|output|params|wildcards|io)|\bwildcards\.\w+\b(?!\()")
    sources = (ROOT / "scripts/surgepic").rglob("*.py")
    assert [path.name for path in sources if uses.search(path.read_text())] == []


def test_each_stage_takes_the_data_sets_that_have_what_it_needs():
    cohort = {"genotypes": "g.vcf", "genes": "genes.gtf", "donor": "donor"}
    config = {
        "cohorts": {
            "cells": cohort | {"expression": "c.h5ad", "traits": ["scores"]},
            "bulk": cohort | {"expression": "e.tsv", "traits": ["full", "scores"]},
        },
        "panels": {"p": {"genotypes": "p.bed", "genes": "genes.gtf", "chromosomes": [1, "X"]}},
        "traits": {
            "full": {"sumstats": "a.tsv", "panel": "p"},
            "scores": {"gene_scores": "b.genes.out"},
        },
        "atlases": {"a": {"expression": "a.tsv"}},
    }
    names = DataSets(resolve(config))
    assert (names.cell_cohorts, names.table_cohorts) == (["cells"], ["bulk"])
    assert names.autosomes == {"p": ["1"]}
    assert names.enriched_pairs == [("full", "a"), ("scores", "a")]
    assert names.coloc_links == names.heritability_links == [("bulk", "full")]
    assert names.bridge_links == [("cells", "scores"), ("bulk", "full"), ("bulk", "scores")]
