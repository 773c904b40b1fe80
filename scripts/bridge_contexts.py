from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.links import bridge_contexts

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    bridge_contexts(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        cohort=snakemake.wildcards.cohort,
        trait=snakemake.wildcards.trait,
    )
