from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.scans import calibrate_interactions

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    calibrate_interactions(dict(snakemake.input), dict(snakemake.output), snakemake.params.settings)
