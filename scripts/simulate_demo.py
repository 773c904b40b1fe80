from pathlib import Path
from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.simulate.study import Size, simulate_study
from surgepic.stages.demo import write_study

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    study = simulate_study(snakemake.params.seed, Size())
    write_study(study, Path(snakemake.output.planted).parent)
