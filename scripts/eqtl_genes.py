from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.eqtl_genes import gather_eqtl_genes

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    gather_eqtl_genes(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        cohort=snakemake.wildcards.cohort,
    )
