from typing import TYPE_CHECKING

from surgepic.io.genotypes.open import shared_people
from surgepic.runtime import job
from surgepic.stages.genotypes import store_chromosome

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    people = shared_people(snakemake.input.every_chromosome)
    store_chromosome(
        snakemake.input.genotypes,
        people,
        dict(snakemake.output),
        snakemake.params.settings,
        snakemake.wildcards.chrom,
    )
