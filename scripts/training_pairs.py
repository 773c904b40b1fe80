from typing import TYPE_CHECKING

import pandas as pd

from surgepic.io.results import write_parquet
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.surge.pairs import choose_pairs
from surgepic.work.training import write_training

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    settings, ledger = snakemake.params.settings, Ledger()
    pairs = choose_pairs(
        pd.read_parquet(snakemake.input.eqtls),
        fdr=settings["training_fdr"],
        most=settings["training_pairs"],
        ledger=ledger,
    )
    write_training(pairs, dict(snakemake.input), dict(snakemake.output), settings["chromosomes"])
    write_parquet(ledger.table(), snakemake.output.ledger)
