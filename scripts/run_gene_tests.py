from typing import TYPE_CHECKING

from surgepic.plan.chromosomes import each_chromosome
from surgepic.runtime import job
from surgepic.stages.gene_tests import run_gene_tests

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params, wildcards = snakemake.params, snakemake.wildcards
    parts = each_chromosome(dict(snakemake.input), dict(snakemake.output), wildcards.get("chrom"))
    for chrom, files, outputs in parts:
        run_gene_tests(files, outputs, params.settings, chrom=chrom, combined=params.combined)
