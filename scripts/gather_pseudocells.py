from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.cells import gather_pseudocells

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    gather_pseudocells(dict(snakemake.input), dict(snakemake.output), snakemake.params.settings)
