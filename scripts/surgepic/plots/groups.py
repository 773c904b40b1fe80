"""Boxes and points by group, which several drawings share, and an atlas's cells by type."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from surgepic.plots.style import (
    DARK,
    GREY,
    ROW_INCHES,
    Look,
    group_colours,
    group_markers,
    label_inches,
    label_rows,
    legend_beside,
    panels,
)


def draw_boxes(axes: Axes, summary: pd.DataFrame, names: str) -> None:
    """A lying box for each row's `low q1 median q3 high`, labelled from the column `names`."""
    y = np.arange(len(summary))
    axes.hlines(y, summary["low"], summary["high"], color=DARK, linewidth=0.6)
    widths, colours = summary["q3"] - summary["q1"], group_colours(len(summary))
    boxes = axes.barh(y, widths, 0.7, summary["q1"], color=colours, zorder=3)
    for box in boxes:
        box.sticky_edges.x.clear()
    axes.scatter(summary["median"], y, s=9, c="white", edgecolors=DARK, linewidths=0.6, zorder=4)
    label_rows(axes, summary[names])


def scatter_groups(axes: Axes, x: pd.Series, y: pd.Series, groups: pd.Series) -> None:
    """Points with a legend of their groups. Those with no group are grey."""
    size = float(np.clip(8000 / len(x), 2, 16))
    look: Look = {"s": size, "linewidths": 0, "alpha": 0.8, "rasterized": True}
    axes.scatter(x[groups.isna()], y[groups.isna()], c=GREY, **look)
    names = sorted(groups.dropna().unique())
    colours, markers = group_colours(len(names)), group_markers(len(names))
    handles = [
        axes.scatter(x[groups == name], y[groups == name], c=colour, marker=marker, **look)
        for name, colour, marker in zip(names, colours, markers, strict=True)
    ]
    if handles:
        legend_beside(axes, handles, names, marker_scale=(30 / size) ** 0.5)


def embedding_plot(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Cells by type, from atlases' embedding.tsv.gz."""
    return panels(
        tables,
        _paint_embedding,
        width=4.6 + label_inches(tables, "cell_type"),
        height=lambda table: max(3.8, 0.6 + ROW_INCHES * table["cell_type"].nunique()),
        nothing="An embedding needs an atlas given as counts of cells.",
    )


def _paint_embedding(place: SubFigure, cells: pd.DataFrame) -> None:
    axes = place.subplots()
    scatter_groups(axes, cells["x"], cells["y"], cells["cell_type"])
    axes.set(xticks=[], yticks=[], xlabel="UMAP 1", ylabel="UMAP 2")
