from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.scans import scan_interactions

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params, wildcards = snakemake.params, snakemake.wildcards
    scan_interactions(
        dict(snakemake.input),
        dict(snakemake.output),
        params.settings | params.known,
        chrom=wildcards.chrom,
        kind=wildcards.kind,
        run=wildcards.get("run", "real"),
        seed=params.seed,
    )
