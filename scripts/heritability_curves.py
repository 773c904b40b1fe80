from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.heritability import heritability_curves

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    heritability_curves(
        dict(snakemake.input),
        dict(snakemake.output),
        dict(snakemake.params),
        trait=snakemake.wildcards.trait,
    )
