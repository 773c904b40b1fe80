"""From the simulations' tables to their figures."""

import pandas as pd

from surgepic.errors import Files
from surgepic.figures.sheet import write_sheets
from surgepic.figures.simulated_sheets import gene_test_sheets, permuted_sheet, recovery_sheets
from surgepic.io.results import read_parquet


def draw_context_recovery(files: Files, outputs: Files) -> None:
    fits = pd.concat(map(read_parquet, files["fits"])).infer_objects()
    write_sheets(recovery_sheets(fits), outputs)


def draw_epic_simulations(files: Files, outputs: Files) -> None:
    null, power = (
        pd.concat(map(read_parquet, paths)).infer_objects()
        for paths in (files["null"], files["power"])
    )
    permuted = read_parquet(files["permuted"])
    write_sheets(gene_test_sheets(null, power) | permuted_sheet(permuted), outputs)
