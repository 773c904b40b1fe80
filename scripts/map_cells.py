from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.cell_scores import map_cells

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    map_cells(
        dict(snakemake.input),
        snakemake.output.cell_map,
        snakemake.params.settings,
        seed=snakemake.params.seed,
    )
