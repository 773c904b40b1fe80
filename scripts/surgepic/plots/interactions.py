"""Pictures of the tests along contexts: calibration, discoveries, top hits and the bridge."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure, SubFigure

from surgepic.file_names import in_natural_order
from surgepic.plots.genome import draw_qq
from surgepic.plots.style import (
    BLUE,
    DARK,
    MINUS_LOG10_P,
    ORANGE,
    RED,
    ROW_INCHES,
    THRESHOLD,
    group_colours,
    label,
    legend_beside,
    new_figure,
    panels,
)

LARGEST_EFDR = 0.25
GENOTYPE_STYLES = [(BLUE, "o"), (ORANGE, "s"), (RED, "^")]
EXPRESSION_LABELS = {"sd": "Expression (SDs)", "log_fold_change": "Log fold change"}
NO_TESTS = "No context was tested."


def permuted_qq(quantiles: Mapping[str, pd.DataFrame]) -> Figure:
    """A QQ plot for each context's rows of interactions/quantiles.tsv."""

    def paint(place: SubFigure, rows: pd.DataFrame) -> None:
        runs = {run: rows[rows["run"] == run] for run in ("real", "permuted")}
        draw_qq(place.subplots(), runs)

    return panels(quantiles, paint, width=2.6, height=2.2, columns=3, nothing=NO_TESTS)


def discovery_curves(genes: pd.DataFrame, threshold: float) -> Figure:
    """How many genes each context finds as the eFDR is relaxed."""
    names = in_natural_order(genes["context"].unique())
    figure = new_figure(6.0, max(2.4, 0.5 + ROW_INCHES * len(names)))
    axes = figure.subplots()
    levels = np.linspace(0, max(LARGEST_EFDR, threshold), 251)
    lines = []
    for name, colour in zip(names, group_colours(len(names)), strict=True):
        efdr = np.sort(genes.loc[genes["context"] == name, "efdr"])
        lines += axes.step(levels, efdr.searchsorted(levels, "right"), color=colour, where="post")
    axes.axvline(threshold, **THRESHOLD)
    axes.set(xlabel="eFDR", ylabel="Genes", ylim=(0, max(axes.get_ylim()[1], 1)))
    axes.locator_params(axis="y", integer=True)
    legend_beside(axes, lines, names)
    return figure


def genotype_by_context(hits: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each hit's `genotype position mean se beta_unit`."""

    def paint(place: SubFigure, profile: pd.DataFrame) -> None:
        axes = place.subplots()
        for genotype, bins in profile.groupby("genotype"):
            colour, marker = GENOTYPE_STYLES[genotype]
            style = {"color": colour, "marker": marker, "label": str(genotype)}
            axes.errorbar(bins["position"], bins["mean"], bins["se"], **style)
        axes.set(xlabel="Context (SDs)", ylabel=EXPRESSION_LABELS[profile["beta_unit"].iloc[0]])
        allele = label(profile["effect_allele"].iloc[0], 6)
        place.legend(title=f"Copies of {allele}", loc="outside lower center", ncols=3)

    return panels(hits, paint, width=2.6, height=2.5, columns=3, nothing="There is no hit.")


def bridge_curves(bridge: pd.DataFrame, threshold: float) -> Figure:
    """The corrected p-value at each position of each context."""

    def paint(place: SubFigure, curve: pd.DataFrame) -> None:
        axes = place.subplots()
        curve = curve.sort_values("position")
        axes.plot(curve["position"], -curve["log10_p_adjusted"], color=DARK)
        axes.axhline(-np.log10(threshold), **THRESHOLD)
        axes.set(
            xlabel="Position (SDs)", ylabel=f"Corrected {MINUS_LOG10_P}", ylim=(-0.03 * top, top)
        )

    top = 1.1 * max(-bridge["log10_p_adjusted"].min(), -np.log10(threshold))
    names = in_natural_order(bridge["context"].unique())
    curves = {name: bridge[bridge["context"] == name] for name in names}
    return panels(curves, paint, width=2.6, height=2.0, columns=3, nothing=NO_TESTS)
