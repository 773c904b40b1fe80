from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from surgepic.cells.pseudocells import donors_of_block, make_pseudocells
from surgepic.runtime import job
from surgepic.work.cell_store import CellStore
from surgepic.work.cells import read_normalisation, write_pseudocells

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, params = snakemake.input, snakemake.params
    cells = pd.read_parquet(files.cells)
    normalisation = read_normalisation(files.normalisation)
    store = CellStore(Path(files.store, "donors"), len(normalisation.gene_status))
    block = donors_of_block(cells, int(snakemake.wildcards.block), params.blocks["donor_blocks"])
    donors = store.grouped(block, cells["input_row"].to_numpy())
    pseudocells = make_pseudocells(
        donors, cells, normalisation, seed=params.seed, **params.settings
    )
    write_pseudocells(pseudocells, snakemake.output.pseudocells)
