from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.rolypoly import rolypoly

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    rolypoly(
        dict(snakemake.input),
        dict(snakemake.output),
        seed=snakemake.params.seed,
        atlas=snakemake.wildcards.atlas,
        trait=snakemake.wildcards.trait,
    )
