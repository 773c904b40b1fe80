from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.context_recovery import simulate_context_recovery

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    simulate_context_recovery(
        dict(snakemake.output),
        dict(snakemake.params),
        block=int(snakemake.wildcards.block),
        seed=snakemake.params.seed,
    )
