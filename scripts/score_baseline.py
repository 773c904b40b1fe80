from typing import TYPE_CHECKING

from surgepic.io.results import write_arrays
from surgepic.runtime import job
from surgepic.stages.links import score_baseline

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params, name = snakemake.params, f"panels.{snakemake.wildcards.panel}"
    baseline = score_baseline(dict(snakemake.input), params.settings, params.chromosomes, name=name)
    write_arrays(snakemake.output.baseline, **vars(baseline))
