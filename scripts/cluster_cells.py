from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.cells import cluster_block

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    cluster_block(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        block=int(snakemake.wildcards.block),
        seed=snakemake.params.seed,
    )
