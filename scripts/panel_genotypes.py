from typing import TYPE_CHECKING

from surgepic.io.genotypes.open import shared_people
from surgepic.plan.chromosomes import each_chromosome
from surgepic.runtime import job
from surgepic.stages.genotypes import store_chromosome

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params, wildcards = snakemake.params, snakemake.wildcards
    parts = each_chromosome(dict(snakemake.input), dict(snakemake.output), wildcards.get("chrom"))
    people = shared_people(snakemake.input.every_chromosome)
    for chrom, files, outputs in parts:
        store_chromosome(files["genotypes"], people, outputs, params.settings, chrom)
