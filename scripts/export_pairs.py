from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.exports import export_pairs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    export_pairs(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        kind=snakemake.wildcards.scan,
    )
