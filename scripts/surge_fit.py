from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.contexts import fit_start

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params = snakemake.params
    fit_start(
        dict(snakemake.input),
        snakemake.output.fit,
        params.settings,
        seed=params.seed,
        run=snakemake.wildcards.get("run", "real"),
        start=snakemake.wildcards.start,
        threads=snakemake.threads,
        code=params.code,
    )
