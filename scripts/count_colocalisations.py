from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.link_tables import count_colocalisations

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    count_colocalisations(dict(snakemake.input), dict(snakemake.output), dict(snakemake.params))
