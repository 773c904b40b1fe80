from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.scans import scan_eqtls

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    scan_eqtls(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        chrom=snakemake.wildcards.chrom,
        seed=snakemake.params.seed,
        threads=snakemake.threads,
    )
