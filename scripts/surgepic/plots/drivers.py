"""The genes behind one cell type's enrichment. Each table holds that cell type's rows only."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Circle

from surgepic.genome.genes import gene_names
from surgepic.plots.style import (
    BLUE,
    GREEN,
    GREY,
    MINUS_LOG10_P,
    RED,
    ROW_INCHES,
    THRESHOLD,
    label,
    label_inches,
    label_rows,
    panels,
)

NAMED_GENES = 10
NOT_ENRICHED = "No cell type is significantly enriched."
# For each call: its words, colour, the circle's centre and the place of its name.
CALLS = {
    "driver": ("Drivers", RED, (0, 0.55), (0, 1.7)),
    "associated": ("Associated\nwith the trait", BLUE, (-0.55, -0.35), (-1.25, -1.65)),
    "specific": ("Specific to\nthe cell type", GREEN, (0.55, -0.35), (1.25, -1.65)),
}
REGIONS = {
    "driver": (0, 1.05),
    "associated": (-1.05, -0.6),
    "specific": (1.05, -0.6),
    "driver+associated": (-0.62, 0.32),
    "driver+specific": (0.62, 0.32),
    "associated+specific": (0, -0.78),
    "driver+associated+specific": (0, -0.05),
}


def dfbetas_plot(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Each gene's influence, along the genome, and the strongest by name; from A.dfbetas.tsv."""
    return panels(tables, _paint_dfbetas, width=7.5, height=2.6, nothing=NOT_ENRICHED)


def gene_set_bars(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """A bar for each row of A.gene_sets.tsv."""
    return panels(
        tables,
        _paint_gene_sets,
        width=max(3.6 + label_inches(tables, "gene_set"), 4.5),
        height=lambda table: 0.9 + 1.2 * ROW_INCHES * len(table),
        columns=2,
        nothing="No cell type is significantly enriched, or no set in `gene_sets` holds a driver.",
    )


def overlap_venn(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Three kinds of gene call, from `figures.evidence.overlap_regions`."""
    return panels(tables, _paint_venn, width=4.5, height=3.8, columns=2, nothing=NOT_ENRICHED)


def _paint_dfbetas(place: SubFigure, genes: pd.DataFrame) -> None:
    along, named = place.subplots(1, 2, width_ratios=(4, 1))
    number = pd.to_numeric(genes["chrom"], errors="coerce")
    genes = genes.assign(number=number).sort_values(["number", "chrom", "start"], ignore_index=True)
    shades = np.where(pd.factorize(genes["chrom"])[0] % 2, GREY, "#808080")
    colours = np.where(genes["driver"], RED, shades)
    along.scatter(genes.index, genes["dfbetas"], s=5, c=colours, linewidths=0, rasterized=True)
    for sign in (-1, 1):
        along.axhline(sign * genes["cutoff"].iloc[0], **THRESHOLD)
    # A chromosome with few genes has no room for its name.
    spans = [rows for _, rows in genes.groupby("chrom") if len(rows) > len(genes) / 35]
    along.set_xticks(
        [np.mean(rows.index) for rows in spans], [rows["chrom"].iloc[0] for rows in spans]
    )
    along.set(xlabel="Genes, by chromosome", ylabel="DFBETAS", xmargin=0.01)
    along.set_title(f"{genes['driver'].sum():,} drivers among {len(genes):,} genes")

    top = genes.nlargest(NAMED_GENES, "dfbetas")
    named.barh(range(len(top)), top["dfbetas"], 0.7, color=np.where(top["driver"], RED, GREY))
    label_rows(named, [label(name, 20) for name in gene_names(top)])
    named.locator_params(axis="x", nbins=2)
    named.set(xlabel="DFBETAS", title="Strongest")


def _paint_gene_sets(place: SubFigure, sets: pd.DataFrame) -> None:
    axes = place.subplots()
    colours = np.where(sets["fdr"] < 0.05, RED, GREY)
    bars = axes.barh(range(len(sets)), -np.log10(sets["p"].clip(1e-300)), 0.75, color=colours)
    counts = [f"{row.n_overlap:.0f} of {row.n_set:.0f}" for row in sets.itertuples()]
    axes.bar_label(bars, counts, padding=3, fontsize=6)
    label_rows(axes, sets["gene_set"])
    axes.set(xlabel=f"{MINUS_LOG10_P} (orange: FDR < 0.05)", xmargin=0.3)
    axes.set_xlim(left=0)


def _paint_venn(place: SubFigure, regions: pd.DataFrame) -> None:
    axes = place.subplots()
    for words, colour, centre, name_at in CALLS.values():
        axes.add_patch(Circle(centre, 1, facecolor=(colour, 0.2), edgecolor=colour))
        axes.text(*name_at, words, ha="center", va="center")
    for row in regions.itertuples():
        axes.text(*REGIONS[row.calls], f"{row.n_genes:,.0f}", ha="center", va="center")
    tests = [
        f"{row.calls.replace('+', ' and ').capitalize()}: p {_p_words(row.log10_p)}"
        for row in regions.dropna(subset="log10_p").itertuples()
    ]
    axes.text(0, -2.1, "\n".join(tests), ha="center", va="top", fontsize=7)
    axes.set(xlim=(-2.2, 2.2), ylim=(-2.8, 1.9), aspect="equal")
    axes.set_axis_off()


def _p_words(log10_p: float) -> str:
    return f"= {10**log10_p:.2g}" if log10_p > -300 else "< 1e-300"
