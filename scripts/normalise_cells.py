from typing import TYPE_CHECKING

from surgepic.io.genotypes.open import shared_people
from surgepic.runtime import job
from surgepic.stages.cells import normalise_cells

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    genotyped = shared_people(snakemake.input.genotypes)
    normalise_cells(
        dict(snakemake.output), snakemake.params.settings, genotyped, threads=snakemake.threads
    )
