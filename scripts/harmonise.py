from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.traits import harmonise_trait

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params = snakemake.params
    harmonise_trait(
        dict(snakemake.input),
        dict(snakemake.output),
        params.settings,
        params.chromosomes,
        params.builds,
    )
