from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.genotypes import keep_donors

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    keep_donors(dict(snakemake.input), dict(snakemake.output), snakemake.params.settings)
