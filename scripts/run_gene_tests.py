from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.gene_tests import run_gene_tests

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    run_gene_tests(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        chrom=snakemake.wildcards.chrom,
        combined=snakemake.params.combined,
    )
