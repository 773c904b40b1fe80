from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.heritability import regress_specific_genes

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    regress_specific_genes(
        dict(snakemake.input), dict(snakemake.output), trait=snakemake.wildcards.trait
    )
