from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.cohort import table_cohort

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    table_cohort(dict(snakemake.input), dict(snakemake.output), snakemake.params.settings)
