from typing import TYPE_CHECKING

from surgepic.plan.chromosomes import each_chromosome
from surgepic.runtime import job
from surgepic.stages.rolypoly import sum_gene_windows

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    wildcards = snakemake.wildcards
    parts = each_chromosome(dict(snakemake.input), dict(snakemake.output), wildcards.get("chrom"))
    for chrom, files, outputs in parts:
        sum_gene_windows(files, outputs, chrom=chrom)
