from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.contexts import gather_training

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    gather_training(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        threads=snakemake.threads,
    )
