from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.atlases import profile_cell_types

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    profile_cell_types(
        dict(snakemake.input),
        dict(snakemake.output),
        dict(snakemake.params),
        seed=snakemake.params.seed,
    )
