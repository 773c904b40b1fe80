from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.donors import check_donors

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    check_donors(dict(snakemake.input), dict(snakemake.output), snakemake.params.settings)
