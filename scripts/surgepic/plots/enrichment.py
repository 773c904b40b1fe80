"""Cell types' enrichment: bars, a swarm, a heat map, and two checks against outside evidence.

Tables are a trait's enrichment/ATLAS.tsv, or several of them with a `trait` column.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch

from surgepic.plots.groups import draw_boxes
from surgepic.plots.style import (
    BLUE,
    DARK,
    GREY,
    MINUS_LOG10_P,
    RED,
    ROW_INCHES,
    THRESHOLD,
    Look,
    label,
    label_inches,
    label_rows,
    labels,
    panels,
)
from surgepic.pvalues import SIGNIFICANCE

OTHER_METHODS: dict[str, Look] = {
    "p_snp_mean": {"label": "SNP-wise mean", "marker": "o"},
    "p_ldsc_seg": {"label": "LDSC-SEG", "marker": "^"},
    "p_rolypoly": {"label": "RolyPoly", "marker": "s"},
}
SWARM_BINS = 60
UNTESTED = "No cell type was tested."


def enrichment_bars(tables: Mapping[str, pd.DataFrame], *, most: int = 60) -> Figure:
    """Bars for the best `most` cell types. A dashed line marks Bonferroni's threshold."""
    tables = _tested(tables)
    return panels(
        tables,
        partial(_paint_bars, most=most),
        width=max(3.2 + label_inches(tables, "cell_type"), 4.5),
        height=lambda table: 1.2 + ROW_INCHES * min(len(table), most),
        columns=2,
        nothing=UNTESTED,
    )


def enrichment_swarm(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """A row per trait and method, and a point per cell type. Each row's best is named."""
    tables = _tested({title: _row_per_method(table) for title, table in tables.items()})
    return panels(
        tables,
        _paint_swarm,
        width=4.5 + label_inches(tables, "trait") + label_inches(tables, "cell_type"),
        height=lambda table: 1.1 + 0.5 * table["trait"].nunique(),
        nothing=UNTESTED,
    )


def enrichment_heat_map(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Cell types x traits, with a star where the enrichment is significant."""
    tables = _tested(tables)
    traits = max((table["trait"].nunique() for table in tables.values()), default=0)
    above = label_inches(tables, "trait")
    return panels(
        tables,
        _paint_heat_map,
        width=max(1.6 + label_inches(tables, "cell_type") + 0.35 * traits, 3.5),
        height=lambda table: 1.2 + above + ROW_INCHES * table["cell_type"].nunique(),
        columns=2,
        nothing=UNTESTED,
    )


def rank_boxes(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """A box per cell type, from `figures.evidence.specificity_ranks`."""
    return panels(
        tables,
        _paint_ranks,
        width=max(3.6 + label_inches(tables, "cell_type"), 4.5),
        height=lambda table: 0.9 + ROW_INCHES * len(table),
        columns=2,
        nothing="None of the differentially expressed genes is in the atlas.",
    )


def literature_scatter(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Enrichment against publications, from `figures.evidence.against_literature`."""
    nothing = "The table of publications names no tested cell type of this atlas."
    return panels(tables, _paint_literature, width=4.5, height=3.5, columns=2, nothing=nothing)


def _tested(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    return {title: table[table["log10_p"].notna()] for title, table in tables.items()}


def _other_methods(table: pd.DataFrame) -> dict[str, pd.Series]:
    """The log10 p of each of `OTHER_METHODS` that has any, by its column."""
    given = [name for name in OTHER_METHODS if name in table and table[name].notna().any()]
    return {name: np.log10(table[name].astype(float).clip(1e-300)) for name in given}


def _row_per_method(table: pd.DataFrame) -> pd.DataFrame:
    """Each trait's other methods as further traits, each with its own Bonferroni correction."""
    if not _other_methods(table):
        return table
    parts = []
    for trait, rows in table.groupby("trait", sort=False):
        parts.append(rows.assign(trait=f"{trait}: EPIC"))
        for column, log10_p in _other_methods(rows).items():
            name = f"{trait}: {OTHER_METHODS[column]['label']}"
            corrected = 10**log10_p * log10_p.count()
            parts.append(rows.assign(trait=name, log10_p=log10_p, p_bonferroni=corrected))
    return pd.concat(parts, ignore_index=True)


def _is_significant(rows: pd.DataFrame) -> pd.Series:
    return rows["p_bonferroni"] < SIGNIFICANCE


def _threshold(tested: pd.DataFrame) -> float:
    return -np.log10(SIGNIFICANCE / len(tested))


def _key(place: SubFigure, axes: Axes, others: str) -> None:
    """A legend under the panel: the two colours, then whatever the axes have labelled."""
    colours = [Patch(color=RED, label="Significant"), Patch(color=others, label="Not significant")]
    handles = colours + axes.get_legend_handles_labels()[0]
    place.legend(handles=handles, loc="outside lower center", ncols=3)


def _paint_bars(place: SubFigure, tested: pd.DataFrame, *, most: int) -> None:
    axes, shown = place.subplots(), tested.sort_values("log10_p", kind="stable").head(most)
    y = np.arange(len(shown))
    axes.barh(y, -shown["log10_p"], 0.75, color=np.where(_is_significant(shown), RED, GREY))
    axes.axvline(_threshold(tested), label="Bonferroni", **THRESHOLD)
    for column, log10_p in _other_methods(shown).items():
        look = OTHER_METHODS[column]
        axes.plot(-log10_p, y, "k", linestyle="", fillstyle="none", ms=3, clip_on=False, **look)
    label_rows(axes, shown["cell_type"])
    part = f" (best {most} of {len(tested)})" if len(tested) > most else ""
    axes.set_xlabel(MINUS_LOG10_P + part)
    _key(place, axes, GREY)


def _paint_swarm(place: SubFigure, tested: pd.DataFrame) -> None:
    axes, traits = place.subplots(), tested.groupby("trait", sort=False)
    widest = max(-tested["log10_p"].min(), _threshold(tested))
    for row, (_, rows) in enumerate(traits):
        x = -rows["log10_p"]
        colours = np.where(_is_significant(rows), RED, GREY)
        axes.scatter(x, row + _swarm_offsets(x / widest), s=12, c=colours, linewidths=0)
        axes.vlines(
            _threshold(rows), row - 0.5, row + 0.5, label="" if row else "Bonferroni", **THRESHOLD
        )
    label_rows(axes, list(tested["trait"].unique()))
    best = tested.sort_values("log10_p", kind="stable").groupby("trait")["cell_type"].first()
    right = axes.secondary_yaxis("right")
    names = [f"Best: {label(name)}" for name in best[tested["trait"].unique()]]
    right.set_yticks(range(len(traits)), names)
    right.tick_params(length=0)
    axes.set_xlabel(MINUS_LOG10_P)
    _key(place, axes, GREY)


def _swarm_offsets(position: pd.Series) -> np.ndarray:
    """Offsets that alternate about the row, for points (from 0 to 1) that would hide each other."""
    place = position.groupby((position * SWARM_BINS).round()).cumcount().to_numpy()
    steps = (place + 1) // 2 * np.where(place % 2, 1, -1)
    return steps * min(0.08, 0.42 / max(np.abs(steps).max(), 1))


def _paint_heat_map(place: SubFigure, tested: pd.DataFrame) -> None:
    axes = place.subplots()
    traits = pd.Index(tested["trait"].unique())
    heat = -tested.pivot(index="cell_type", columns="trait", values="log10_p")[traits]
    image = axes.pcolormesh(np.arange(-0.5, len(traits)), np.arange(-0.5, len(heat)), heat, vmin=0)
    starred = tested[_is_significant(tested)]
    x, y = traits.get_indexer(starred["trait"]), heat.index.get_indexer(starred["cell_type"])
    axes.scatter(x, y, marker="*", s=45, c="white", edgecolors="black", linewidths=0.5)
    label_rows(axes, heat.index.tolist())
    axes.set_xticks(range(len(traits)), labels(traits), rotation=90)
    place.colorbar(image, label=MINUS_LOG10_P, fraction=0.12, aspect=max(len(heat) / 1.5, 8))


def _paint_ranks(place: SubFigure, summary: pd.DataFrame) -> None:
    axes = place.subplots()
    draw_boxes(axes, summary, "cell_type")
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.set_xlabel(f"Rank for {summary['n_genes'].iloc[0]:,.0f} genes (1 = most specific)")


def _paint_literature(place: SubFigure, rows: pd.DataFrame) -> None:
    axes, best = place.subplots(), rows.loc[rows["log10_p"].idxmin()]
    colours = np.where(_is_significant(rows), RED, BLUE)
    axes.scatter(rows["publications"], -rows["log10_p"], s=16, c=colours, linewidths=0)
    ring: Look = {"s": 70, "facecolors": "none", "edgecolors": DARK, "linewidths": 0.8}
    axes.scatter(best["publications"], -best["log10_p"], label=label(best["cell_type"], 22), **ring)
    correlation = f"Pearson's r = {best['r']:.2f}, p = {best['p_correlation']:.2g}"
    axes.set_title(
        "Too few different values for a correlation" if pd.isna(best["r"]) else correlation
    )
    axes.set(xlabel="Publications", ylabel=MINUS_LOG10_P)
    axes.locator_params(axis="x", nbins=5)
    _key(place, axes, BLUE)
