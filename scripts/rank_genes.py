from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.link_tables import rank_linked_genes

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    rank_linked_genes(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        atlases=snakemake.params.atlases,
    )
