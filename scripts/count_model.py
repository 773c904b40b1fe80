from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.count_model import describe_model

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    describe_model(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        threads=snakemake.threads,
    )
