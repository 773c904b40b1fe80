from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.contexts import choose_contexts

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params = snakemake.params
    choose_contexts(
        dict(snakemake.input),
        dict(snakemake.output),
        params.settings,
        seed=params.seed,
        run=snakemake.wildcards.get("run", "real"),
        threads=snakemake.threads,
        code=params.code,
    )
