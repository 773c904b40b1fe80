from typing import TYPE_CHECKING

import pandas as pd

from surgepic.eqtl.efdr import interaction_table
from surgepic.eqtl.quantiles import quantile_table
from surgepic.io.results import write_parquet, write_tsv
from surgepic.runtime import job
from surgepic.work.pairs import read_shards

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, outputs, settings = snakemake.input, snakemake.output, snakemake.params.settings
    leads = read_shards(files.leads)
    real = leads["run"] == "real"
    table = interaction_table(
        leads[real].drop(columns="run"),
        leads[~real],
        pd.read_parquet(files.genes),
        permutations=settings["permutations"],
        pseudocount=settings["efdr_pseudocount"],
    )
    write_parquet(table, outputs.genes)
    write_tsv(table.drop(columns="variant_row"), outputs.tsv)

    permuted = leads.loc[~real, ["gene_id", "kind", "context", "run", "p_gene", "log10_p_gene"]]
    write_tsv(permuted.dropna(subset="p_gene"), outputs.permuted)
    write_tsv(quantile_table(read_shards(files.p_counts)), outputs.quantiles)
