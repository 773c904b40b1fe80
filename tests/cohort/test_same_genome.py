"""The jobs' own comparison of all genes with all variants, run without the check."""

import runpy
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from snakemake.iocontainers import Namedlist

from surgepic import runtime
from surgepic.errors import InputError
from surgepic.io.expression import read_expression
from tests.support.genotype_files import plink2, stored, write_vcf_records
from tests.support.needs import ROOT

PEOPLE = ["d", "a", "c", "b"]
ONLY_GRCH37, ONLY_GRCH38 = ("21", 48_000_000), ("17", 83_000_000)
INSIDE = [("17", 500), ("21", 700)]


class Reached(Exception):
    """The job has gone on to its other work."""


class NextFile:
    def __fspath__(self):
        raise Reached


@pytest.fixture(params=["panel", "gene file", "phenotype BED", "counts"])
def run_job(request, tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "job", lambda *_: nullcontext())
    monkeypatch.chdir(tmp_path)

    def run(genes, sites, kind="vcf", lengths=None):
        records = [f"{chrom} {pos} . A C GT 0/1 0/0 1/1 0/0" for chrom, pos in sites]
        # The last variant shows how far its chromosome reaches, although it is filtered out.
        records[-1] = "{} {} . A C GT 0/0 0/0 0/0 0/0".format(*sites[-1])
        path = write_vcf_records(
            tmp_path, PEOPLE, records, kind.replace("pgen", "vcf"), lengths=lengths
        )
        if kind == "pgen":
            plink2(tmp_path / "study", "--vcf", path, "--make-pgen")
        settings = {"genotypes": f"study.{kind}", "chromosomes": ["17", "21"], "build": "GRCh37"}
        for chrom in settings["chromosomes"]:
            stored(f"study.{kind}", chrom, PEOPLE, tmp_path / chrom, chromosomes=["17", "21"])

        table = pd.DataFrame(genes, columns=["chrom", "end"])
        table = table.assign(start=table["end"] - 1, gene_id=[f"g{i}" for i in table.index])
        table = table[["chrom", "start", "end", "gene_id"]]
        values = pd.DataFrame(np.eye(len(table), 4), columns=PEOPLE)
        files = {"variants": ["17/variants.parquet", "21/variants.parquet"], "samples": NextFile()}
        if request.param == "phenotype BED":
            table.join(values).to_csv("genes.bed", sep="\t", index=False)
            read_expression("genes.bed").genes.to_parquet("placed.parquet")
            files |= {"table": ["genes.bed"], "genes": "placed.parquet", "annotation": []}
        else:
            table.assign(strand="+").to_csv("genes.tsv", sep="\t", index=False)
            table[["gene_id"]].join(values)[:1].to_csv("table.tsv", sep="\t", index=False)
            tables = ["table.tsv"] if request.param == "gene file" else []
            files |= {"table": tables, "genes": "genes.tsv", "annotation": "genes.tsv"}
        snakemake = SimpleNamespace(
            input=Namedlist(fromdict=files),
            output=Namedlist(fromdict={"genes": NextFile()}),
            params=SimpleNamespace(settings=settings),
            log=[""],
            threads=1,
        )
        script = "panel_genes" if request.param == "panel" else "covariates"
        runpy.run_path(str(ROOT / "scripts" / f"{script}.py"), {"snakemake": snakemake})

    return run


def test_one_build_goes_on(run_job):
    with pytest.raises(Reached):
        run_job([*INSIDE, ONLY_GRCH37], [*INSIDE, ONLY_GRCH37], lengths={"21": 48_129_895})


def test_the_last_gene_and_the_last_variant_show_two_builds(run_job):
    with pytest.raises(InputError, match=r"genes\.\w+ is on GRCh37 and study\.vcf is on GRCh38"):
        run_job([*INSIDE, ONLY_GRCH37], [*INSIDE, ONLY_GRCH38])


@pytest.mark.parametrize("kind", ["vcf", "bcf", "pgen"])
def test_the_headers_lengths_show_a_build_that_no_variant_does(run_job, kind):
    with pytest.raises(InputError, match=f"is on GRCh37 and study.{kind} is on GRCh38"):
        run_job([*INSIDE, ONLY_GRCH37], INSIDE, kind, {"21": 46_709_983})


def test_genes_and_variants_on_different_chromosomes(run_job):
    with pytest.raises(InputError, match=r"genes on chromosome 21, but .* variants on 17\."):
        run_job([("21", 5), ("21", 9)], [("17", 5), ("17", 9)])


def test_no_variant_on_any_listed_chromosome(run_job):
    with pytest.raises(InputError, match=r"no variants on the listed .*\(17, 21\)\. It has 3, 4\."):
        run_job(INSIDE, [("4", 5), ("3", 9)])
