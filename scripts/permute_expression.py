from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.permuted_expression import permute_expression

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    permute_expression(
        dict(snakemake.input),
        dict(snakemake.output),
        dict(snakemake.params),
        seed=snakemake.params.seed,
    )
