from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.replication import replicate

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params, wildcards = snakemake.params, snakemake.wildcards
    names = f"cohorts.{wildcards.cohort}", f"cohorts.{wildcards.other}"
    replicate(
        dict(snakemake.input), dict(snakemake.output), params.settings, params.other, names=names
    )
