from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.cell_scores import score_trait_in_cells

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    score_trait_in_cells(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        **snakemake.params.names,
    )
