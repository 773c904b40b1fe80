"""A trait's scores in single cells: on an atlas's embedding, and along a cohort's contexts."""

import pandas as pd
from matplotlib.figure import Figure, SubFigure

from surgepic.file_names import in_natural_order
from surgepic.plots.groups import scatter_groups
from surgepic.plots.style import DARK, GREY, ROW_INCHES, label_inches, panels

LEAST_RANGE = 4  # of z, so that noise looks pale
NO_SCORES = "No cell could be scored."


def score_map(cells: pd.DataFrame) -> Figure:
    """The cells' `x y`, by `cell_type` and by `z_neighbourhood`."""

    def paint(place: SubFigure, table: pd.DataFrame) -> None:
        scores, types = place.subplots(1, 2)
        scatter_groups(types, table["x"], table["y"], table["cell_type"])
        z = table["z_neighbourhood"]
        top = max(LEAST_RANGE, z.abs().max())
        points = scores.scatter(table["x"], table["y"], 5, z, cmap="RdBu_r", vmin=-top, vmax=top)
        place.colorbar(points, ax=scores, label="Neighbourhood z", location="left")
        for axes in (scores, types):
            axes.set(xticks=[], yticks=[], xlabel="UMAP 1")

    tables = {"": cells.dropna(subset="z_neighbourhood")}
    height = max(3.2, 0.6 + ROW_INCHES * cells["cell_type"].nunique())
    width = 7.2 + label_inches(tables, "cell_type")
    return panels(tables, paint, width=width, height=height, nothing=NO_SCORES)


def score_curves(bins: pd.DataFrame) -> Figure:
    """The mean score of the neighbourhoods at each position of each context."""

    def paint(place: SubFigure, curve: pd.DataFrame) -> None:
        axes = place.subplots()
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.plot(curve["position"], curve["mean_z_neighbourhood"], ".-", color=DARK)
        axes.set(xlabel="Position (SDs)", ylabel="Mean neighbourhood z", ylim=(-top, top))

    bins = bins.dropna(subset="mean_z_neighbourhood")
    top = 1.1 * max([LEAST_RANGE, *bins["mean_z_neighbourhood"].abs()])
    names = in_natural_order(bins["context"].unique())
    curves = {name: bins[bins["context"] == name] for name in names}
    return panels(curves, paint, width=2.6, height=2.0, columns=3, nothing=NO_SCORES)
