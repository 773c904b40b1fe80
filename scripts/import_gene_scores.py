from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.trait_genes import import_gene_scores

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    import_gene_scores(dict(snakemake.input), dict(snakemake.output))
