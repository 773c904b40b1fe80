"""What the report and the findings say of a trait in single cells, and of an atlas's clusters."""

from collections.abc import Iterator

import pandas as pd

from surgepic.io.results import read_tsv
from surgepic.links.cell_summaries import CALLED_FDR, TOO_FEW_GENES
from surgepic.plots.cell_scores import score_curves, score_map
from surgepic.pvalues import SIGNIFICANCE
from surgepic.report.page import Topic, picture, table
from surgepic.report.run import Run
from surgepic.report.words import counted, listed

SHOWN_MARKERS = 3
TELLING_SHARE = 0.02  # of a cell type
MEANING = (
    "Whether the genes that a cell expresses more than other cells do have stronger associations. "
    "A neighbourhood is a cell and the 29 most like it, and a call is about them together. Calls "
    f"are at an FDR of {CALLED_FDR}. Heterogeneity is a score that varies within a cell type, "
    "for whatever reason, and says little where no cell of the type is called."
)


def is_clustered(run: Run, atlas: str) -> bool:
    settings = run.settings["atlases"][atlas]
    return settings["from_counts"] and not settings["cell_type"]


def with_markers(run: Run, atlas: str, cell_types: pd.Series) -> pd.Series:
    """The names of cell types. A cluster's number says nothing, so its markers follow it."""
    if not is_clustered(run, atlas):
        return cell_types
    markers = run.table(f"atlases/{atlas}/cell_types.tsv").set_index("cell_type")["markers"]
    shown = markers.fillna("no marker").map(lambda text: text.split(",")[:SHOWN_MARKERS])
    return cell_types + " [" + cell_types.map(shown.str.join(" ")) + "]"


def cluster_topic(run: Run, atlas: str) -> Topic:
    path = f"atlases/{atlas}/cell_types.tsv"
    return Topic(
        f"Clusters of the atlas {atlas}",
        "It has no `cell_type`, so its cells were clustered. Markers are the genes most raised "
        "in a cluster. A cluster may also be a batch, a donor, damaged cells "
        "or only a range of depth.",
        [table(run.table(path), path)],
    )


def atlas_topic(run: Run, trait: str, atlas: str) -> Topic:
    stem = f"traits/{trait}/cells/{atlas}"
    # Not kept in memory, as there may be millions of cells for each trait.
    scores = read_tsv(run.folder / f"{stem}.tsv.gz").drop(columns="cell_type")
    cells = run.table(f"atlases/{atlas}/embedding.tsv.gz").merge(scores, on="cell_id")
    cells["cell_type"] = with_markers(run, atlas, cells["cell_type"])
    path = f"{stem}.cell_types.tsv"
    parts = picture(score_map(cells)), table(run.table(path), path)
    return Topic(f"Single cells of the atlas {atlas}", MEANING, [*parts])


def link_topic(run: Run, folder: str) -> Topic:
    path, bins = f"{folder}/cells.cell_types.tsv", run.table(f"{folder}/cells.contexts.tsv")
    curves = [picture(score_curves(bins))] if len(bins) else []
    return Topic("Single cells along contexts", MEANING, [*curves, table(run.table(path), path)])


def score_sentences(run: Run, stem: str, atlas: str | None = None) -> Iterator[str]:
    """Of an atlas's cells, or else of a cohort's."""
    types, whose = (
        run.table(f"{stem}.cell_types.tsv"),
        f"the atlas {atlas}" if atlas else "the cohort",
    )
    if (types["status"] == TOO_FEW_GENES).all():
        yield f"No cell of {whose} could be scored: it has {TOO_FEW_GENES}."
        return
    names = with_markers(run, atlas, types["cell_type"]) if atlas else types["cell_type"]
    names, called = names.fillna("the cells without a label"), types["n_called_neighbourhood"]
    shares = (called / types["n_cells"]).sort_values(ascending=False, kind="stable")
    where = listed(
        f"{names[row]} ({share:.0%})" for row, share in shares.items() if share >= TELLING_SHARE
    )
    yield (
        f"Among the {types['n_cells'].sum():,} cells of {whose}, the trait is enriched in "
        f"{counted(types['n_called'].sum(), 'single cell')} and "
        f"{counted(called.sum(), 'neighbourhood')}, at an FDR of {CALLED_FDR}."
        + (f" Those neighbourhoods cover {where}." if where else "")
    )
    # Where next to none is called, a varying score shows no cells in which the trait acts.
    telling = (types["fdr_heterogeneity"] <= SIGNIFICANCE) & (shares >= TELLING_SHARE).reindex(
        types.index
    )
    if varying := listed(names[telling]):
        yield f"The trait's score varies within {varying}, at an FDR of {SIGNIFICANCE}."
