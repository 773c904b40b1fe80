from typing import TYPE_CHECKING

from surgepic.io.results import write_arrays
from surgepic.runtime import job
from surgepic.stages.links import score_eqtl_effects

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params = snakemake.params
    scored = score_eqtl_effects(
        dict(snakemake.input), params.settings, params.chromosomes, params.cohort_chromosomes
    )
    write_arrays(snakemake.output.scores, **vars(scored))
