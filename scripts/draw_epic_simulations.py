from typing import TYPE_CHECKING

import pandas as pd

from surgepic.figures.sheet import write_sheets
from surgepic.figures.simulated_sheets import gene_test_sheets, permuted_sheet
from surgepic.runtime import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    null, power = (
        pd.concat(map(pd.read_parquet, paths)).infer_objects()
        for paths in (snakemake.input.null, snakemake.input.power)
    )
    permuted = pd.read_parquet(snakemake.input.permuted)
    write_sheets(gene_test_sheets(null, power) | permuted_sheet(permuted), dict(snakemake.output))
