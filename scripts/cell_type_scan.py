from typing import TYPE_CHECKING

from surgepic.plan.chromosomes import each_chromosome
from surgepic.runtime import job
from surgepic.stages.cell_types import scan_cell_types

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params, wildcards = snakemake.params, snakemake.wildcards
    parts = each_chromosome(dict(snakemake.input), dict(snakemake.output), wildcards.get("chrom"))
    for chrom, files, outputs in parts:
        scan_cell_types(files, outputs, params.settings, chrom=chrom, seed=params.seed)
