"""Every single cell's place on its cohort's contexts."""

import pandas as pd

from surgepic.cells.scores import score_cells
from surgepic.errors import FilePath, Files, Settings
from surgepic.genome.signatures import weights_for
from surgepic.io.results import read_parquet, read_tsv, write_tsv
from surgepic.progress import progress
from surgepic.stages.cells import open_cells
from surgepic.work.cells import read_normalisation


def place_cells(files: Files, output: FilePath, settings: Settings) -> None:
    cells = read_parquet(files["cells"], columns=["cell_id", "input_row"])
    genes = read_parquet(files["cell_genes"]).query("in_pseudocells")
    weights = weights_for(read_tsv(files["signatures"]), genes)[0]
    pieces = open_cells(settings).pieces() if weights.shape[1] else ()
    scores = score_cells(
        progress(pieces, "pieces read"),
        cells["input_row"].to_numpy(),
        read_normalisation(files["normalisation"]),
        weights.to_numpy(),
    )
    table = pd.DataFrame(scores, cells["cell_id"], weights.columns)
    # As in contexts.tsv, 0 is the mean pseudocell.
    pseudocells = read_tsv(files["pseudocells"]).set_index("cell_id")["sample_id"]
    table -= table.groupby(pseudocells).mean().mean()
    write_tsv(table.reset_index(), output)
