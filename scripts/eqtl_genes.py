import logging
from typing import TYPE_CHECKING

import pandas as pd

from surgepic.eqtl.leads import gene_table, record_untested
from surgepic.io.results import write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.work.pairs import read_shards

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    leads = read_shards(snakemake.input.leads)
    table = gene_table(leads, pd.read_parquet(snakemake.input.genes))
    ledger = Ledger()
    record_untested(leads, ledger)
    if table["p"].isna().all():
        logging.getLogger("surgepic").warning(
            "No gene of %s could be tested for eQTLs; `status` in %s says why.",
            snakemake.wildcards.cohort,
            snakemake.output.tsv,
        )
    write_parquet(ledger.table(), snakemake.output.ledger)
    write_parquet(table, snakemake.output.genes)
    write_tsv(table.drop(columns="variant_row"), snakemake.output.tsv)
