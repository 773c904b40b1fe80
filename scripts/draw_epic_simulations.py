from typing import TYPE_CHECKING

from surgepic.figures.simulated_results import draw_epic_simulations
from surgepic.runtime import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    draw_epic_simulations(dict(snakemake.input), dict(snakemake.output))
