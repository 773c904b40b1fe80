from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.interpretation import interpret_contexts

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    interpret_contexts(
        dict(snakemake.input),
        dict(snakemake.output),
        dict(snakemake.params),
        cohort=snakemake.wildcards.cohort,
        seed=snakemake.params.seed,
    )
