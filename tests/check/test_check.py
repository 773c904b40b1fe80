"""Each kind of bad input gives a clear message or a recorded skip, and valid input passes."""

import gzip
import re
import shutil
from dataclasses import replace
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

from surgepic.check import cohorts, genotypes, traits
from surgepic.check.run import check
from surgepic.errors import InputError
from surgepic.plan.settings import resolve
from tests.support.chains import Block, write_chain
from tests.support.needs import shared
from tests.support.study import table_cohort, write_small_study


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    write_small_study(folder, genes_per_chromosome=30, donors=30, cells_per_donor=40)
    return folder


@pytest.fixture
def study(original, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "study"))
    return Study()


class Study:
    """A copy of the small study in the working folder, and a config for parts of it."""

    def __init__(self):
        table = {
            key: str(v) if hasattr(v, "name") else v for key, v in table_cohort(Path()).items()
        }
        cells = table | {"expression": "cells.h5ad", "samples": None, "min_cells_per_donor": 5}
        self.parts = {
            "table": ("cohorts", table),
            "cells": ("cohorts", cells),
            "panel": ("panels", {"genotypes": "panel.bed", "genes": "genes.tsv"}),
            "trait": ("traits", {"sumstats": "gwas.tsv.gz", "panel": "panel"}),
            "atlas": ("atlases", {"expression": "atlas.h5ad", "cell_type": "cell_type"}),
        }

    def set(self, part, **settings):
        self.parts[part][1].update(settings)

    def check(self, parts, **config):
        for name in parts.split():
            section, settings = self.parts[name]
            config.setdefault(section, {})[name] = settings
        return check(resolve(config))

    def refuses(self, parts, *messages, **config):
        problems = self.check(parts, **config).problems
        assert len(problems) == len(messages), problems
        for problem, message in zip(problems, messages, strict=True):
            assert re.search(message, problem), problem


def edit(name, change):
    table = pd.read_csv(name, sep="\t", converters={0: str})
    change(table).to_csv(name, sep="\t", index=False)


def cut(name, keep):
    content = Path(name).read_bytes()
    Path(name).write_bytes(content[: int(keep * len(content))])


def moved(gwas):
    return gwas.assign(base_pair_location=gwas.base_pair_location + 41_234)


def test_a_valid_study_passes_with_its_overlaps(study):
    study.set("cells", traits=["trait"], batch="pool", covariate_columns=["age"])
    study.set("table", known_contexts=["cell_type"], covariate_columns=["age", "sex"])
    study.set("table", traits=["trait"])
    summary = study.check("table cells panel trait atlas", gene_sets=["gene_sets.gmt"]).verdict()
    assert summary.count("donors: 30 have genotypes and expression") == 2
    for reference in ("panels.panel", "cohorts.cells"):
        assert f"variants: 720 match {reference}, which is 100%" in summary
    assert "genes: 60 of 60 are among those of traits.trait" in summary
    assert "genes: 60 of 61 are among those of traits.trait; unmatched: MT-SIM1" in summary
    assert summary.endswith("The check passed, with no warnings.\n")


FILES = {
    "expression.tsv": "table",
    "samples.tsv": "table",
    "donors.vcf.gz": "table",
    "genes.tsv": "panel",
    "cells.h5ad": "cells",
    "panel.bed": "panel",
    "panel.bim": "panel",
    "panel.fam": "panel",
    "gwas.tsv.gz": "panel trait",
    "atlas.h5ad": "atlas",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["missing", "empty", "truncated"])
def test_a_missing_empty_or_truncated_file_is_named(study, name, damage):
    if damage == "missing":
        Path(name).unlink()
    elif damage == "empty" or name.endswith((".gz", ".h5ad", ".bed")):
        cut(name, 0 if damage == "empty" else 0.6)
    else:
        text = Path(name).read_text()
        Path(name).write_text(text[: text.index("\n", len(text) // 2) + 3])
    study.refuses(FILES[name], re.escape(name))


def test_all_problems_are_reported_at_once(study):
    cut("atlas.h5ad", 0)
    edit("samples.tsv", lambda t: t.assign(donor_id="x" + t.donor_id))
    edit("gwas.tsv.gz", lambda t: t.assign(beta=np.exp(t.beta)))
    study.set("cells", batch="lane", known_contexts=["dose"], layer=None)
    study.set("panel", chromosomes=[5])
    with pytest.raises(InputError, match="The check found 7 problems") as error:
        study.check("table cells panel trait atlas").verdict()
    for cause in [
        "empty|truncated",
        "share no IDs",
        "odds ratios",
        "'lane'",
        "'dose'",
        r"listed chromosomes \(5\)",
    ]:
        assert re.search(cause, str(error.value))


def test_gene_lists_sets_and_lengths_are_read_too(study):
    Path("blank.txt").write_text("\n")
    Path("other.tsv").write_text("gene_id\tchrom\tstart\tend\tstrand\nx\t1\t1\t9\t+\n")
    study.set("trait", de_genes="blank.txt", literature_counts="blank.txt")
    study.set("atlas", genes="other.tsv", full_length=True)
    findings = study.check(
        "panel trait atlas", gene_sets="blank.txt", housekeeping_genes="blank.txt"
    )
    places = [problem.partition(":")[0] for problem in findings.problems]
    assert places == [*["traits.trait"] * 2, "atlases.atlas", "gene_sets", "housekeeping_genes"]


def test_a_transposed_matrix(study):
    edit("expression.tsv", lambda t: t.set_index("gene_id").T.reset_index())
    assert "looks transposed" in study.check("table").problems[0]


@pytest.mark.parametrize("name", ["expression.tsv", "samples.tsv", "genes.tsv"])
def test_duplicate_ids(study, name):
    edit(name, lambda t: t.replace({t.iloc[1, 0]: t.iloc[0, 0]}))
    study.refuses("table", f"{name}: duplicate")


def test_no_shared_donors(study):
    edit("samples.tsv", lambda t: t.assign(donor_id="x" + t.donor_id))
    study.refuses("table", "such as x.* share no IDs")


def test_a_partial_overlap_continues_and_lists_who_is_left_out(study):
    donor = pd.read_csv("samples.tsv", sep="\t")["donor_id"][0]
    edit("samples.tsv", lambda t: t.replace({"donor_id": {donor: "stranger"}}))
    summary = study.check("table").verdict()
    assert "donors: 29 have" in summary
    assert "(no genotypes): stranger" in summary
    assert f"(genotyped, but has no expression): {donor}" in summary


@pytest.mark.parametrize(("part", "name"), [("cells", "cells.h5ad"), ("atlas", "atlas.h5ad")])
def test_normalised_values_given_as_counts(study, part, name):
    cells = anndata.read_h5ad(name)
    anndata.AnnData(cells.X.log1p(), cells.obs, cells.var).write_h5ad(name)
    study.refuses(part, f"{name}.* are not counts")


@pytest.mark.parametrize("settings", [{"model": "counts"}, {"scale": "log2p1"}])
@pytest.mark.parametrize("most_values", [10**6, 1])
def test_negative_values_are_not_counts(study, monkeypatch, settings, most_values):
    monkeypatch.setattr(cohorts, "MOST_VALUES", most_values)
    study.set("table", **settings)
    study.refuses("table", "expression.tsv: .*`scale`")


def test_the_first_rows_of_a_tpm_table_need_not_look_linear(study, monkeypatch):
    monkeypatch.setattr(cohorts, "MOST_VALUES", 1)
    counts = pd.read_csv("counts.tsv", sep="\t", index_col=0)
    counts.div(np.where(np.arange(len(counts)) < 30, 1e4, 0.3), axis=0).to_csv("tpm.csv")
    study.set("table", expression="tpm.csv", model="counts")
    study.refuses("table")


def test_batches_count_among_the_covariates_of_counts(study, monkeypatch):
    study.set("cells", batch="pool", covariate_columns=["age", "pool"])
    assert "3 columns for the batches" in "".join(study.check("cells").lines)
    monkeypatch.setattr(cohorts, "COVARIATES", replace(cohorts.COVARIATES, most=3))
    study.refuses("cells", "The covariates and batches")
    study.set("cells", model="gaussian")
    study.refuses("cells")


def test_more_covariates_than_samples(study):
    samples = pd.read_csv("samples.tsv", sep="\t")["sample_id"]
    values = np.random.default_rng(0).normal(size=(len(samples), len(samples) + 5))
    pd.DataFrame(values, samples).add_prefix("c").to_csv("covariates.tsv", sep="\t")
    study.set("table", covariates="covariates.tsv")
    study.refuses("table", f"{len(samples) + 5} covariate columns for {len(samples)} samples")


def test_a_chromosome_with_no_variants_or_one_gene_is_no_problem(study):
    edit("genes.tsv", lambda t: t[(t.chrom == 21) | (t.index == t.index[-1])])
    study.set("table", chromosomes=[20, 21, 22])
    summary = study.check("table panel trait").verdict()
    assert "variants on 21, 22; listed but without variants: 20;" in summary
    assert "29 left out (not in the gene annotation)" in summary


def test_a_misspelt_key(study):
    study.set("table", cis_windw=5)
    with pytest.raises(InputError, match=r"unknown key 'cis_windw'\. Did you mean 'cis_window'"):
        study.check("table")


def test_genes_with_other_ids(study):
    pd.DataFrame({"gene": ["a", "b"], "T": [1, 2], "B": [2, 1]}).to_csv("atlas.csv", index=False)
    study.set("atlas", expression="atlas.csv", cell_type=None)
    edit("expression.tsv", lambda t: t.assign(gene_id="x" + t.gene_id))
    study.refuses(
        "panel trait atlas table",
        r"0 of the 2 genes of atlases.atlas \(a, b\)",
        "only 0 of 60 genes",
    )


@pytest.mark.parametrize("absent", [[], ["variant_id"]])
def test_a_trait_on_another_build_is_refused_for_panel_and_link(study, absent):
    edit("gwas.tsv.gz", lambda t: moved(t).drop(columns=absent))
    study.set("table", traits=["trait"])
    study.refuses("panel trait table", "panels.panel.*GRCh38", "cohorts.table.*GRCh38")


def test_a_trait_declared_on_another_build_is_joined_by_rsid_or_by_chain(study):
    edit("gwas.tsv.gz", lambda t: moved(t).assign(variant_id=t.variant_id.str.replace("sim", "rs")))
    Path("panel.bim").write_text(Path("panel.bim").read_text().replace("sim", "rs"))
    vcf = gzip.decompress(Path("donors.vcf.gz").read_bytes())
    Path("named.vcf").write_bytes(vcf.replace(b"\tsim", b"\trs"))
    study.set("table", genotypes="named.vcf")
    study.set("trait", build="GRCh38")
    study.set("table", traits=["trait"])
    write_chain(Path("c.chain"), [Block(c, 1, 46_000_000, c, 41_235) for c in ("21", "22")])
    parts, chains = "panel trait table", {"GRCh37_to_GRCh38": "c.chain"}
    summary = study.check(parts).verdict()
    assert summary.count("720 match") == 3
    assert "on GRCh38 and cohorts.table on GRCh37 are joined by rsID" in summary

    edit("gwas.tsv.gz", lambda t: t.drop(columns="variant_id"))
    study.refuses(parts, "panels.panel.*`chains", "cohorts.table.*`chains")
    summary = study.check(parts, chains=chains).verdict()
    assert summary.count("720 match") == 3
    assert summary.count("through c.chain") == 2
    study.refuses(parts, "List it as `GRCh37_to_GRCh38`", chains={"GRCh38_to_GRCh37": "c.chain"})


def test_a_replicating_cohort_on_an_undeclared_build_is_refused(study):
    text = gzip.decompress(Path("donors.vcf.gz").read_bytes()).decode()
    shifted = re.sub(r"^(\w+)\t(\d+)", lambda m: f"{m[1]}\t{int(m[2]) + 999}", text, flags=re.M)
    Path("other.vcf").write_text(shifted)
    study.set("cells", genotypes="other.vcf")
    study.set("table", replicate_in=["cells"])
    study.refuses("table cells", "cohorts.table and cohorts.cells.*different genome builds")


def test_a_gwas_that_lacks_a_chromosome_of_its_panel(study):
    assert not any("no gene is tested" in one for one in study.check("panel trait").warnings)
    edit("gwas.tsv.gz", lambda t: t[t.chromosome == 22])
    assert "no variant of panels.panel on chromosome 21," in study.check("panel trait").verdict()


def test_a_link_without_shared_variants(study):
    edit("gwas.tsv.gz", lambda t: t[t.chromosome == 22])
    study.set("trait", panel=None)
    study.set("table", traits=["trait"], chromosomes=[21])
    study.refuses("trait table", "share no variants.*the first has 22 and the second 21")


def test_a_link_uses_the_positions_that_the_panel_gives(study):
    edit("gwas.tsv.gz", lambda t: t.drop(columns=["chromosome", "base_pair_location"]))
    text = gzip.decompress(Path("donors.vcf.gz").read_bytes()).decode()
    Path("donors.vcf").write_text(re.sub(r"(?m)^(\w+\t\d+\t)\S+", r"\1.", text))
    study.set("table", traits=["trait"], genotypes="donors.vcf")
    assert "720 match cohorts.table" in study.check("panel trait table").verdict()


def test_the_other_alleles_frequency_and_a_missing_n(study):
    name = "effect_allele_frequency"
    edit("gwas.tsv.gz", lambda t: t.assign(**{name: 1 - t[name]}).drop(columns="n"))
    study.refuses("panel trait", "no sample size", "other allele")


def test_genes_and_genotypes_on_different_builds(study):
    edit("genes.tsv", lambda t: t.assign(end=t.end.mask(t.index == 0, 48_000_000)))
    assert (
        "genes.tsv is on GRCh37, but `build` is GRCh38"
        in study.check("panel", build="GRCh38").warnings[0]
    )
    text = gzip.decompress(Path("donors.vcf.gz").read_bytes()).decode()
    text = re.sub("##contig.*\n", "", text).replace(
        "#CHROM", "##contig=<ID=17,length=83257441>\n#CHROM"
    )
    Path("donors.vcf").write_text(text)
    study.set("table", genotypes="donors.vcf")
    study.refuses("table", "genes.tsv is on GRCh37 and donors.vcf is on GRCh38")


@pytest.fixture
def small_samples(monkeypatch):
    """Makes the small study's files larger than what the check reads of them."""
    monkeypatch.setattr(traits, "GWAS_ROWS", 300)
    monkeypatch.setattr(genotypes, "MOST_LISTED", 300)
    monkeypatch.setattr(cohorts, "MOST_VALUES", 0)
    monkeypatch.setattr(cohorts, "FEWEST_GENES", 10)


@pytest.mark.parametrize("chromosomes", [[21], [22], [21, 22]])
@pytest.mark.parametrize(
    "rewrite",
    [
        lambda t: t,
        lambda t: t[::-1],
        lambda t: t.sort_values("p_value"),
        lambda t: t.drop(columns=["chromosome", "base_pair_location"])[::-1],
        lambda t: t.assign(z=t.beta / t.standard_error).drop(columns="beta").sort_values("z")[::-1],
    ],
)
def test_samples_of_valid_files_are_never_refused(study, small_samples, chromosomes, rewrite):
    edit("gwas.tsv.gz", rewrite)
    study.set("panel", chromosomes=chromosomes)
    study.set("table", chromosomes=chromosomes, traits=["trait"])
    study.refuses("panel trait table")


def test_samples_still_show_another_build_or_other_gene_ids(study, small_samples):
    edit(
        "gwas.tsv.gz",
        lambda t: t.assign(base_pair_location=t.base_pair_location + 1234).drop(
            columns="variant_id"
        ),
    )
    edit("expression.tsv", lambda t: t.assign(gene_id="x" + t.gene_id))
    study.refuses("panel trait table", "genome builds", "only 0 of 60 genes")


def test_the_first_genes_of_a_large_phenotype_bed_show_their_build(study, small_samples):
    table = pd.read_csv("expression.tsv", sep="\t")
    ends = np.where(table.index == 3, 48_000_000, 1000)
    places = pd.DataFrame(
        {"#chr": np.where(table.index < 20, 21, 22), "start": ends - 1, "end": ends}
    )
    places.join(table).to_csv("expression.bed", sep="\t", index=False)
    text = gzip.decompress(Path("donors.vcf.gz").read_bytes()).decode()
    text = re.sub(r"(?m)^(##contig|(chr)?21\t).*\n", "", text)
    Path("donors.vcf").write_text(text)
    study.set("table", expression="expression.bed", genes=None, genotypes="donors.vcf")
    study.refuses("table")  # later genes may be on the genotypes' chromosome
    Path("donors.vcf").write_text(
        text.replace("#CHROM", "##contig=<ID=22,length=50818468>\n#CHROM")
    )
    study.refuses("table", "expression.bed is on GRCh37 and donors.vcf is on GRCh38")


def test_real_data_with_a_sparse_panel_passes(monkeypatch):
    monkeypatch.chdir(shared("data"))
    genes = "annotation/genes_GRCh37.tsv.gz"
    config = {
        "panels": {"ceu": {"genotypes": "panels/CEU.16.bed", "genes": genes}},
        "traits": {
            "ldl": {"sumstats": "gwas/LDL_UKB.chr16.tsv.gz", "panel": "ceu"},
            "hdl": {"gene_scores": "gene_scores/HDL_UKB.magma.genes.out.gz", "genes": genes},
        },
    }
    panel = pd.read_csv("panels/CEU.16.bim", sep="\t", header=None)[1]
    common = pd.read_csv("gwas/LDL_UKB.chr16.tsv.gz", sep="\t")["SNP"].isin(panel).sum()
    assert f"{common:,} match panels.ceu" in check(resolve(config)).verdict()
