from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.trait_genes import gather_gene_tests

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    gather_gene_tests(dict(snakemake.input), dict(snakemake.output))
