from typing import TYPE_CHECKING

from surgepic.io.results import read_parquet
from surgepic.runtime import job
from surgepic.stages.genotypes import store_chromosome

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    people = list(read_parquet(snakemake.input.samples)["donor_id"].unique())
    store_chromosome(
        snakemake.input.genotypes,
        people,
        dict(snakemake.output),
        snakemake.params.settings,
        snakemake.wildcards.chrom,
    )
