from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.cohort import gather_covariates

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    gather_covariates(dict(snakemake.input), dict(snakemake.output), snakemake.params.settings)
