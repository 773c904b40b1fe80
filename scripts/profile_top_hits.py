from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.top_hits import profile_top_hits

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    profile_top_hits(dict(snakemake.input), dict(snakemake.output), snakemake.params.settings)
