from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.cell_contexts import place_cells

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    place_cells(dict(snakemake.input), snakemake.output.contexts, snakemake.params.settings)
