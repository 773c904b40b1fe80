from typing import TYPE_CHECKING

from surgepic.plan.chromosomes import each_chromosome
from surgepic.runtime import job
from surgepic.stages.scans import scan_eqtls

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params, wildcards = snakemake.params, snakemake.wildcards
    parts = each_chromosome(dict(snakemake.input), dict(snakemake.output), wildcards.get("chrom"))
    for chrom, files, outputs in parts:
        scan_eqtls(
            files,
            outputs,
            params.settings,
            chrom=chrom,
            seed=params.seed,
            threads=snakemake.threads,
        )
