"""One numbered figure: its panels' tables, how to draw them, and its three files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from surgepic.errors import Files
from surgepic.io.results import write_tsv
from surgepic.plots.style import save_figure
from surgepic.progress import progress


@dataclass(frozen=True)
class Sheet:
    draw: Callable[[Mapping[str, pd.DataFrame]], Figure]
    panels: Mapping[str, pd.DataFrame]  # by title
    columns: list[str]  # of the TSV, and all that the drawing is given

    def figure(self) -> Figure:
        return self.draw(self._tables())

    def numbers(self) -> pd.DataFrame:
        filled = [table for table in self._tables().values() if len(table)]
        # As objects, so that a column which is blank in one panel keeps the others' integers.
        stacked = [table.astype(object) for table in filled] or [pd.DataFrame(columns=self.columns)]
        return pd.concat(stacked, ignore_index=True).infer_objects()

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {title: table.reindex(columns=self.columns) for title, table in self.panels.items()}


def write_sheets(sheets: Mapping[str, Sheet], output: Files) -> None:
    """`output` has the paths `NAME_pdf`, `NAME_png` and `NAME_tsv` of each sheet."""
    for name, sheet in progress(sheets.items(), "figures"):
        write_tsv(sheet.numbers(), output[f"{name}_tsv"])
        save_figure(sheet.figure(), pdf=output[f"{name}_pdf"], png=output[f"{name}_png"])
