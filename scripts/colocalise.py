from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.coloc import colocalise

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params, wildcards = snakemake.params, snakemake.wildcards
    colocalise(
        dict(snakemake.input),
        dict(snakemake.output),
        params.settings | {"panel_chromosomes": params.panel_chromosomes},
        kinds=params.kinds,
        case_fraction=params.case_fraction,
        builds=params.builds,
        names=(f"traits.{wildcards.trait}", f"cohorts.{wildcards.cohort}"),
    )
