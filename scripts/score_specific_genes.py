from typing import TYPE_CHECKING

from surgepic.io.results import write_arrays
from surgepic.runtime import job
from surgepic.stages.links import score_specific_genes

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params, wildcards = snakemake.params, snakemake.wildcards
    scores = score_specific_genes(
        dict(snakemake.input),
        params.chromosomes,
        window=params.window,
        names=(f"atlases.{wildcards.atlas}", f"panels.{wildcards.panel}"),
    )
    write_arrays(snakemake.output.scores, **scores)
