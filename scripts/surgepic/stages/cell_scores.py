"""A trait's scores in the single cells of an atlas or of a cohort."""

import pandas as pd

from surgepic.cells.axes import type_axes
from surgepic.cells.nearest import neighbourhoods
from surgepic.cells.space import cell_space
from surgepic.cells.stream import CellStream
from surgepic.epic.atlas_genes import match_atlas
from surgepic.errors import FilePath, Files, Settings
from surgepic.io.counts.open import open_counts
from surgepic.io.results import read_parquet, read_tsv, write_tsv
from surgepic.ledger import Ledger
from surgepic.links.cell_scores import cell_table, heterogeneity_p, scored_genes
from surgepic.links.cell_summaries import context_table, type_table
from surgepic.progress import progress
from surgepic.seeds import generator
from surgepic.work.cell_map import CellMap, read_cell_map, write_cell_map


def map_cells(files: Files, output: FilePath, settings: Settings, *, seed: int) -> None:
    cells, stream = _open(files, settings)
    rng = generator(seed, "cell map")
    space = cell_space(stream, pd.factorize(cells["batch"], use_na_sentinel=False)[0], rng)
    types = cells["cell_type"].cat
    axes = type_axes(stream, space, types.codes.to_numpy())
    nearest = neighbourhoods(space.points, rng)
    names = types.categories[axes.types].to_numpy(str)
    write_cell_map(CellMap(space.means, space.sds, nearest, names, axes.slopes), output)


def score_trait_in_cells(
    files: Files, outputs: Files, settings: Settings, *, section: str, name: str, trait: str
) -> None:
    cells, stream = _open(files, settings)
    genes, found = read_parquet(files["trait_genes"]), read_cell_map(files["cell_map"])
    own = read_parquet(files["cell_genes"])[: len(found.means)]  # then come those not counted
    matches = match_atlas(own, genes, Ledger(), atlas=name, trait=trait, section=section)
    rows = matches.reindex(own["gene_id"], fill_value=-1).to_numpy()
    scored = scored_genes(genes, read_parquet(files["correlation"]), rows, found.means, found.sds)

    scores = cell_table(stream, scored, found.neighbourhoods)
    write_tsv(cells[["cell_id", "cell_type"]].join(scores), outputs["cells"])
    heterogeneity = pd.Series(heterogeneity_p(scored, found.slopes), found.types)
    write_tsv(type_table(scores, cells["cell_type"], heterogeneity), outputs["cell_types"])
    if "contexts" in files:
        contexts = read_tsv(files["contexts"]).set_index("cell_id").loc[cells["cell_id"]]
        write_tsv(context_table(scores, contexts.reset_index(drop=True)), outputs["contexts"])


def _open(files: Files, settings: Settings) -> tuple[pd.DataFrame, CellStream]:
    """The cells' `cell_type` and `batch` are blank where there is none."""
    counts = open_counts(
        settings["expression"], layer=settings["layer"], samples=settings["samples"]
    )
    cells = read_parquet(files["cells"])
    cells[["cell_type", "batch"]] = cells.reindex(columns=["cell_type", "batch"]).astype(object)
    cells["cell_type"] = cells["cell_type"].astype("category")
    arrays = (cells[name].to_numpy() for name in ("input_row", "size_factor"))
    return cells, CellStream(
        lambda: progress(counts.pieces(), "pieces read"), len(counts.genes), *arrays
    )
