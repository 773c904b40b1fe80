from typing import TYPE_CHECKING

from surgepic.figures.surge_results import draw_surge_figures
from surgepic.runtime import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    draw_surge_figures(dict(snakemake.input), dict(snakemake.output), dict(snakemake.params))
