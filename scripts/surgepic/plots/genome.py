"""Manhattan and QQ plots."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from surgepic.file_names import in_natural_order
from surgepic.plots.style import BLUE, GREY, MINUS_LOG10_P, ORANGE, THRESHOLD, label, new_figure

# One huge locus would flatten the rest, so the axis turns logarithmic above this.
LINEAR_UP_TO = 20
LEAST_LABELLED_SHARE = 0.025


def manhattan(genes: pd.DataFrame, threshold: float) -> Figure:
    """Genes' `log10_p` by `chrom` and `start`."""
    figure = new_figure(7.6, 2.4)
    axes = figure.subplots()
    names = in_natural_order(genes["chrom"].unique())
    starts = genes.groupby("chrom")["start"]
    spans = (starts.max() - starts.min() + 1)[names]
    # Short chromosomes get room for their label.
    widths = np.maximum(spans * 1.02, LEAST_LABELLED_SHARE * spans.sum())
    middles = widths.cumsum() - widths / 2
    x = genes["start"] - starts.transform("min") + genes["chrom"].map(middles - spans / 2)
    colours = genes["chrom"].map({name: (BLUE, GREY)[n % 2] for n, name in enumerate(names)})
    axes.scatter(x, -genes["log10_p"], c=colours, s=6, linewidths=0)
    axes.axhline(-np.log10(threshold), **THRESHOLD)
    axes.set_xticks(middles, [label(name, 4) for name in names])
    axes.set(xlabel="Chromosome", ylabel=MINUS_LOG10_P, xlim=(0, widths.sum()))
    _compress_large_values(axes)
    return figure


def gene_qq(groups: Mapping[str, pd.DataFrame]) -> Figure:
    """Each group's `log10_p` against uniform p-values."""
    points = {
        name: pd.DataFrame(
            {
                "expected": -np.log10((np.arange(len(genes)) + 0.5) / max(len(genes), 1)),
                "observed": -np.sort(genes["log10_p"]),
            }
        )
        for name, genes in groups.items()
    }
    figure = new_figure(3.2, 2.8)
    draw_qq(figure.subplots(), points)
    return figure


def draw_qq(axes: Axes, groups: Mapping[str, pd.DataFrame]) -> None:
    """One or two groups of `expected observed` points, and the diagonal."""
    for (name, points), colour, marker in zip(groups.items(), (BLUE, ORANGE), "o^", strict=False):
        axes.plot(points["expected"], points["observed"], marker, color=colour, ms=2, label=name)
    end = axes.get_xlim()[1]
    axes.plot([0, end], [0, end], **THRESHOLD)
    axes.set(xlabel=f"Expected {MINUS_LOG10_P}", ylabel=f"Observed {MINUS_LOG10_P}")
    axes.legend(loc="upper left", markerscale=2)
    _compress_large_values(axes)


def _compress_large_values(axes: Axes) -> None:
    top = axes.get_ylim()[1]
    if top > 3 * LINEAR_UP_TO:
        axes.set_yscale("symlog", linthresh=LINEAR_UP_TO, linscale=1.5)
        decades = 10 ** np.arange(2, np.log10(top))
        axes.set_yticks([0, LINEAR_UP_TO / 2, LINEAR_UP_TO, *decades])
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.set_ylabel(f"{axes.get_ylabel()}\n(log scale above {LINEAR_UP_TO})")
        top *= 1.2
    axes.set_ylim(0, top)
