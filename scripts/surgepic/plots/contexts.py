"""Contexts against the samples' annotations."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch

from surgepic.plots.groups import draw_boxes, scatter_groups
from surgepic.plots.style import (
    ROW_INCHES,
    THRESHOLD,
    Look,
    facet_axes,
    group_colours,
    group_hatches,
    label,
    label_inches,
    labels,
    panels,
)

MOST_CONTEXTS = 8  # in a row; the paper draws as many
FACET_INCHES = 1.3
STACKS_IN_A_ROW = 4
NO_LABELS = "Nothing to draw: no context was found, or the samples have no such labels."


def context_boxes(tables: Mapping[str, pd.DataFrame], *, nothing: str = NO_LABELS) -> Figure:
    """A facet per context and a box per group, from `figures.contexts.group_summary`."""

    def height(table: pd.DataFrame) -> float:
        rows = math.ceil(table["context"].nunique() / MOST_CONTEXTS)
        return rows * (0.9 + 1.2 * ROW_INCHES * table["group"].nunique())

    facets = min(_most_contexts(tables), MOST_CONTEXTS)
    width = max(0.4 + label_inches(tables, "group") + FACET_INCHES * facets, 4.5)
    return panels(tables, _paint_boxes, width=width, height=height, nothing=nothing)


def score_scatter(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """One context against one numeric annotation, coloured by `group`."""
    return panels(
        tables,
        _paint_score,
        width=4.8 + label_inches(tables, "group"),
        height=lambda table: max(3.5, 1 + ROW_INCHES * table["group"].nunique()),
        nothing="Nothing to draw: no context was found, or the samples have no numeric annotation.",
    )


def composition_bars(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Stacked shares by decile of each context, from `figures.contexts.decile_composition`."""

    def height(table: pd.DataFrame) -> float:
        rows = math.ceil(table["context"].nunique() / STACKS_IN_A_ROW)
        return max(2.4 * rows, 0.6 + ROW_INCHES * table["part"].nunique())

    facets = min(_most_contexts(tables), STACKS_IN_A_ROW)
    width = max(1.2 + label_inches(tables, "part") + 2.2 * facets, 4.5)
    return panels(tables, _paint_composition, width=width, height=height, nothing=NO_LABELS)


def _most_contexts(tables: Mapping[str, pd.DataFrame]) -> int:
    return max((table["context"].nunique() for table in tables.values()), default=0)


def _paint_boxes(place: SubFigure, summary: pd.DataFrame) -> None:
    contexts = summary.groupby("context", sort=False)
    grid = facet_axes(place, len(contexts), MOST_CONTEXTS)
    for number, (context, groups) in enumerate(contexts):
        axes = grid[number]
        axes.axvline(0, **THRESHOLD)
        draw_boxes(axes, groups, "group")
        axes.set(title=label(context), xlabel="SDs")
        axes.locator_params(axis="x", nbins=3)
        axes.tick_params(labelleft=number % MOST_CONTEXTS == 0)


def _paint_score(place: SubFigure, samples: pd.DataFrame) -> None:
    axes, first = place.subplots(), samples.iloc[0]
    scatter_groups(axes, samples["value"], samples["score"], samples["group"])
    axes.set(xlabel=f"{label(first['context'])} (SDs)", ylabel=label(first["annotation"]))
    axes.set_title(f"Pearson's r = {first['r']:.2f}")


def _paint_composition(place: SubFigure, shares: pd.DataFrame) -> None:
    contexts, parts = shares.groupby("context", sort=False), shares["part"].unique()
    looks: list[Look] = [
        {"facecolor": colour, "hatch": hatch, "edgecolor": "white", "linewidth": 0}
        for colour, hatch in zip(group_colours(len(parts)), group_hatches(len(parts)), strict=True)
    ]
    grid = facet_axes(place, len(contexts), STACKS_IN_A_ROW)
    for axes, (context, rows) in zip(grid, contexts, strict=True):
        stack = rows.pivot(index="decile", columns="part", values="share")[parts].fillna(0)
        stack = stack.reindex(range(1, 11), fill_value=0)
        tops = stack.cumsum(axis=1)
        for part, look in zip(parts, looks, strict=True):
            below = tops[part] - stack[part]
            axes.stairs(tops[part], np.arange(0.5, 11), baseline=below, fill=True, **look)
        axes.vlines(np.arange(1.5, 10), 0, 1, color="white")
        axes.set(xticks=range(1, 11), xlim=(0.5, 10.5), ylim=(0, 1))
        axes.set(xlabel=f"Decile of {label(context)}", ylabel="Share")
    handles = [Patch(**look) for look in looks]
    place.legend(handles[::-1], labels(parts)[::-1], loc="outside right center", labelspacing=0.3)
