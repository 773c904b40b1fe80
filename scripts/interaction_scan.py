from typing import TYPE_CHECKING

from surgepic.plan.chromosomes import each_chromosome
from surgepic.runtime import job
from surgepic.stages.scans import scan_interactions

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params, wildcards = snakemake.params, snakemake.wildcards
    parts = each_chromosome(dict(snakemake.input), dict(snakemake.output), wildcards.get("chrom"))
    for chrom, files, outputs in parts:
        scan_interactions(
            files,
            outputs,
            params.settings | params.known,
            chrom=chrom,
            kind=wildcards.kind,
            run=wildcards.get("run", "real"),
            seed=params.seed,
        )
