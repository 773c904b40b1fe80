from typing import TYPE_CHECKING

import pandas as pd

from surgepic.cells.finish import cohort_from_pseudocells
from surgepic.cells.pseudocells import join
from surgepic.io.results import write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.work.cells import read_pseudocells
from surgepic.work.cohort import write_cohort

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, output, ledger = snakemake.input, snakemake.output, Ledger()
    genes = pd.read_parquet(files.genes)
    cohort, cells = cohort_from_pseudocells(
        join(map(read_pseudocells, files.blocks), n_genes=genes["in_pseudocells"].sum()),
        pd.read_parquet(files.cells),
        pd.read_parquet(files.annotations),
        genes,
        **snakemake.params.settings,
        ledger=ledger,
    )
    write_cohort(cohort, pd.read_parquet(files.left_out), output)
    write_tsv(cells, output.cells)
    write_parquet(ledger.table(), output.ledger)
