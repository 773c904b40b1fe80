from typing import TYPE_CHECKING

import pandas as pd

from surgepic.io.results import write_tsv
from surgepic.ledger import combine
from surgepic.runtime import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    parts = [pd.read_parquet(path) for path in snakemake.input.parts]
    write_tsv(combine(parts), snakemake.output.ledger)
