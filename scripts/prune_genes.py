from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.pruning import prune_genes

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    prune_genes(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        chrom=snakemake.wildcards.chrom,
    )
