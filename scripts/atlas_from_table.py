from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.atlases import import_atlas

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    import_atlas(dict(snakemake.input), dict(snakemake.output), snakemake.params.settings)
