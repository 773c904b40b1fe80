"""One study in two very different sets of files must give the same results.

tests/io/test_genotypes.py shows that the other genotype formats give the same store.
"""

import numpy as np
import pandas as pd
import pysam
import pytest

from surgepic.io.results import read_tsv
from tests.support.genotype_files import write_genotypes
from tests.support.study import table_cohort, write_small_study
from tests.support.workflow import run_workflow

CONSTANT_GENE = "constant"


def disguised_genotypes(source, folder, rng):
    """PLINK 1, with half the alleles swapped, another order, and a constant variant."""
    with pysam.VariantFile(source) as vcf:
        people, records = np.array(vcf.header.samples), list(vcf)
    sites = [(r.id, f"chr{r.chrom}", r.pos, r.alts[0], r.ref) for r in records]
    pairs = np.array([[call["GT"] for call in r.samples.values()] for r in records], float)
    calls = np.vstack([pairs.sum(axis=2), np.ones(len(people))])
    variants = pd.DataFrame(
        [*sites, ("flat", "chr22", records[-1].pos - 1, "A", "C")],
        columns=["variant_id", "chrom", "pos", "effect_allele", "other_allele"],
    )
    swap, alleles = rng.random(len(calls)) < 0.5, ["effect_allele", "other_allele"]
    variants.loc[swap, alleles] = variants.loc[swap, alleles[::-1]].to_numpy()
    calls = np.nan_to_num(np.where(swap[:, None], 2 - calls, calls), nan=-9)
    rows, columns = rng.permutation(len(calls)), rng.permutation(len(people))
    return write_genotypes(
        folder, "bed", variants.iloc[rows], calls[np.ix_(rows, columns)], people[columns]
    )


def disguised_tables(source, folder):
    """Shuffled CSVs with a constant gene, and the covariates recoded, by donor and transposed."""
    expression = pd.read_csv(source / "expression.tsv", sep="\t", index_col=0, dtype=str)
    expression.loc[CONSTANT_GENE] = "3"
    expression.sample(frac=1, random_state=1).iloc[:, ::-1].to_csv(folder / "expression.csv")
    genes = pd.read_csv(source / "genes.tsv", sep="\t", index_col=0, dtype=str)
    genes.loc[CONSTANT_GENE] = genes.iloc[-1]
    genes[::-1].to_csv(folder / "genes.csv", sep=";")
    samples = pd.read_csv(source / "samples.tsv", sep="\t").sample(frac=1, random_state=2)
    samples.to_csv(folder / "samples.csv", index=False)
    donors = samples.groupby("donor_id", sort=False).first()
    covariates = pd.get_dummies(donors["sex"], dtype=int)
    covariates["age"] = 1000 - 12 * donors["age"] + 5 * covariates.iloc[:, 0]
    covariates.T.to_csv(folder / "covariates.csv")
    return {
        name: folder / f"{name}.csv" for name in ("expression", "genes", "samples", "covariates")
    }


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    source, changed, run = (tmp_path_factory.mktemp(name) for name in ("source", "changed", "run"))
    write_small_study(source)
    files = disguised_tables(source, changed)
    files["genotypes"] = disguised_genotypes(
        source / "donors.vcf.gz", changed, np.random.default_rng(1)
    )
    cohorts = {
        "plain": table_cohort(source, chromosomes=[22], covariate_columns=["age", "sex"]),
        "changed": table_cohort(source, chromosomes=[22], **files),
    }
    wanted = ("eqtl/genes.tsv", "surge/contexts.tsv", "interactions/genes.tsv")
    targets = [f"results/cohorts/{name}/{table}" for name in cohorts for table in wanted]
    run_workflow(run, {"cohorts": cohorts}, *targets, cores=1)
    return {
        table: [read_tsv(run / "results/cohorts" / name / table) for name in cohorts]
        for table in wanted
    }


def assert_same_up_to_the_counted_allele(plain, changed, rtol):
    added = changed["gene_id"] == CONSTANT_GENE
    assert set(changed["status"][added]) == {"the same expression in every sample"}
    changed = changed[~added].reset_index(drop=True)
    tested = plain["status"] == "tested"
    swapped = tested & (changed["effect_allele"] != plain["effect_allele"])
    assert 0 < swapped.sum() < tested.sum()
    alleles = ["effect_allele", "other_allele"]
    effects = plain.filter(regex="^beta(?!_unit)").columns
    changed.loc[swapped, alleles] = changed.loc[swapped, alleles[::-1]].to_numpy()
    changed.loc[swapped, effects] *= -1
    changed.loc[swapped, "effect_allele_frequency"] = 1 - changed["effect_allele_frequency"]
    pd.testing.assert_frame_equal(changed, plain, rtol=rtol, atol=rtol / 10)


def test_the_same_eqtls_contexts_and_interactions(results):
    assert_same_up_to_the_counted_allele(*results["eqtl/genes.tsv"], rtol=1e-6)
    assert "context_1" in results["surge/contexts.tsv"][0]
    pd.testing.assert_frame_equal(*results["surge/contexts.tsv"], atol=1e-4)
    assert_same_up_to_the_counted_allele(*results["interactions/genes.tsv"], rtol=1e-3)
