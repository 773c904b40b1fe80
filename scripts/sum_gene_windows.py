from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.rolypoly import sum_gene_windows

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    sum_gene_windows(dict(snakemake.input), dict(snakemake.output), chrom=snakemake.wildcards.chrom)
