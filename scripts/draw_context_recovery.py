from typing import TYPE_CHECKING

import pandas as pd

from surgepic.figures.sheet import write_sheets
from surgepic.figures.simulated_sheets import recovery_sheets
from surgepic.runtime import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    fits = pd.concat(map(pd.read_parquet, snakemake.input.fits)).infer_objects()
    write_sheets(recovery_sheets(fits), dict(snakemake.output))
