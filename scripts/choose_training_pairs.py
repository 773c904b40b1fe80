from typing import TYPE_CHECKING

import pandas as pd

from surgepic.io.results import write_array, write_parquet
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.surge.pairs import choose_pairs
from surgepic.work.cohort import read_donors
from surgepic.work.training import read_lead_dosages, write_training_expression

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, output, settings = snakemake.input, snakemake.output, snakemake.params.settings
    ledger = Ledger()
    pairs = choose_pairs(
        pd.read_parquet(files.eqtls),
        fdr=settings["training_fdr"],
        most=settings["training_pairs"],
        ledger=ledger,
    )
    rows = pd.read_parquet(files.genes).set_index("gene_id").loc[pairs["gene_id"], "row"]
    donors = read_donors(files.samples)
    stores = dict(zip(settings["chromosomes"], files.dosages, strict=True))
    write_training_expression(files.expression, rows.to_numpy(), output.expression)
    write_array(read_lead_dosages(pairs, stores, donors.max() + 1), output.dosages)
    write_array(donors, output.donors)
    write_parquet(pairs, output.pairs)
    write_parquet(ledger.table(), output.ledger)
