"""A study with a swap, a duplicate and missing calls, from its files to tabix."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest

from surgepic.io.results import read_tsv
from tests.support.genotype_files import write_genotypes
from tests.support.needs import program
from tests.support.study import table_cohort, write_small_study
from tests.support.workflow import run_workflow

ODD = "=B\tcell"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    study = write_small_study(folder, genes_per_chromosome=150)
    people, calls = list(study.donor_ids), study.donor_dosages.astype(np.int8)
    calls[:, 5] = calls[:, 4]
    calls[np.random.default_rng(1).random(calls.shape) < 0.02] = -1
    genotypes = write_genotypes(folder, "bed", study.variants, calls, people)
    samples = read_tsv(folder / "samples.tsv")
    samples["donor_id"] = samples["donor_id"].replace({people[0]: people[1], people[1]: people[0]})
    samples["cell_type"] = samples["cell_type"].replace({"B cell": ODD, "NK cell": None})
    samples.loc[
        samples["cell_type"].eq("T cell") & (samples["donor_id"] > people[44]), "cell_type"
    ] = "Rare"
    samples.to_csv(folder / "samples.tsv", sep="\t", index=False)
    cohort = table_cohort(
        folder, expression=folder / "counts.tsv", genotypes=genotypes, export=True
    )
    cohort |= {"cell_type": "cell_type", "known_contexts": ["cell_type"]}
    run_workflow(folder, {"cohorts": {"c": cohort}})
    return folder / "results", pd.DataFrame(calls, study.variants["pos"], people), study.variants


def test_the_swap_and_the_copy_are_named_and_left_out(run):
    results, calls, _ = run
    people, identity = calls.columns, read_tsv(results / "cohorts/c/identity.tsv")
    wrong = identity.query("status == 'mismatch'").groupby("donor_id")["best_donor_id"].first()
    assert wrong.dropna().to_dict() == {people[0]: people[1], people[1]: people[0]}
    (pair,) = read_tsv(results / "cohorts/c/relatives.tsv").to_numpy().tolist()
    assert pair == [people[5], people[4], 0.5, "dropped"]
    gone = read_tsv(results / "cohorts/c/left_out.tsv").query("unit == 'donor'")["id"]
    used = read_tsv(results / "cohorts/c/samples.tsv")["donor_id"]
    assert set(gone) == set(people) - set(used) == set(people[[0, 1, 5]])
    findings = " ".join((results / "findings.txt").read_text().split())
    for words in (f"(likely {people[1]})", f"leaves out {people[5]}", "no scan of Rare: under 20"):
        assert words in findings
    assert "In Monocyte it is stronger for" in findings
    assert "the cell_type that differs most is Monocyte" in findings


@pytest.mark.parametrize(
    ("scan", "pairs", "label"),
    [
        ("standard", "eqtl/pairs", None),
        ("cell_types", "cell_types/pairs", "cell_type"),
        ("known", "interactions/pairs/known", "context"),
    ],
)
def test_tabix_returns_a_genes_pairs_with_their_own_donors_counts(run, scan, pairs, label):
    results, calls, variants = run
    folder, path = results / "cohorts/c", results / f"cohorts/c/exports/{scan}.tsv.gz"
    every = pd.concat(pd.read_parquet(folder / pairs / f"{chrom}.parquet") for chrom in (21, 22))
    header = pd.read_csv(path, sep="\t", usecols=range(23 if label else 22))
    assert len(header) == len(every)
    gene = every[every["gene_id"] == every["gene_id"].iloc[-500]]
    command = [program("tabix"), path, f"22:{gene['pos'].min()}-{gene['pos'].max()}"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = pd.read_csv(io.StringIO(text), sep="\t", names=header.columns)
    rows = rows[rows["gene_id"] == gene["gene_id"].iloc[0]]
    assert len(rows) == len(gene)
    gene = gene.sort_values("pos", kind="stable")
    for ours, theirs in {"pvalue": "p", "beta": "beta", "se": "se", "position": "pos"}.items():
        np.testing.assert_allclose(rows[ours], gene[theirs], rtol=1e-5)
    assert rows["alt"].tolist() == gene["effect_allele"].tolist()

    samples = read_tsv(folder / "samples.tsv")
    if scan == "cell_types":
        assert set(rows[label]) == {"'=B cell", "Monocyte", "T cell"}
        rows, samples = rows[rows[label] == "T cell"], samples[samples[label] == "T cell"]
    own = calls[(variants["chrom"] == "22").to_numpy()].loc[
        rows["position"], samples["donor_id"].unique()
    ]
    own = own.where(own >= 0)
    assert (rows["n"] == own.shape[1]).all()
    assert rows["ac"].tolist() == own.sum(axis=1).tolist()
    assert rows["an"].tolist() == (2 * own.count(axis=1)).tolist()
    frequency = own.mean(axis=1) / 2
    np.testing.assert_allclose(rows["maf"], np.minimum(frequency, 1 - frequency), rtol=1e-5)
    assert (
        rows["ma_samples"].tolist()
        == np.where(frequency > 0.5, own.lt(2).sum(axis=1), own.gt(0).sum(axis=1)).tolist()
    )
    if scan == "standard":
        np.testing.assert_allclose(gene["effect_allele_frequency"], frequency)
