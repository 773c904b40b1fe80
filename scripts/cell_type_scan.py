from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.cell_types import scan_cell_types

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    scan_cell_types(
        dict(snakemake.input),
        dict(snakemake.output),
        snakemake.params.settings,
        chrom=snakemake.wildcards.chrom,
        seed=snakemake.params.seed,
    )
