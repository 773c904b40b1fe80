from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.panel_genes import place_panel_genes

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    place_panel_genes(dict(snakemake.input), dict(snakemake.output), snakemake.params.settings)
