"""An atlas's profiles and embedding, from the counts of its cells."""

import numpy as np
import pandas as pd

from surgepic.atlas.embedding import embed, sample_cells
from surgepic.atlas.from_counts import (
    atlas_from_sums,
    cell_quality,
    choose_genes,
    good_cells,
    sum_by_type,
)
from surgepic.atlas.lengths import gene_kilobases
from surgepic.atlas.mitochondria import mitochondrial_genes
from surgepic.errors import Files, Settings
from surgepic.io.counts.open import open_counts
from surgepic.io.genes import read_gene_lengths, read_genes
from surgepic.io.results import write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.seeds import generator
from surgepic.work.atlas import write_atlas


def profile_cell_types(files: Files, outputs: Files, settings: Settings, *, seed: int) -> None:
    ledger, rng = Ledger(), generator(seed, "atlas embedding")
    counts = open_counts(
        files["expression"],
        layer=settings["layer"],
        samples=files["samples"],
        text=[settings["cell_type"]],
    )
    counts.record_unused_genes(ledger)
    genes, where = counts.genes, counts.where
    annotation = read_genes(files["genes"]) if files["genes"] else None
    most = settings["cell_filters"]["max_mitochondrial"]
    mitochondrial = mitochondrial_genes(genes, annotation, max_mitochondrial=most, where=where)
    kilobases = np.ones(len(genes))
    if path := files["lengths"]:
        kilobases = gene_kilobases(genes, annotation, read_gene_lengths(path), path)

    cells = counts.cells[["cell_id"]].assign(
        cell_type=counts.labels(settings["cell_type"], "cell_type")
    )
    cells = cells.join(cell_quality(counts.pieces(), len(cells), mitochondrial))
    cells = good_cells(cells, **settings["cell_filters"], ledger=ledger, where=where)
    sample = sample_cells(cells[["cell_id", "cell_type"]], rng)
    sums = sum_by_type(counts.pieces(), cells, sample.index, len(genes))
    chosen = choose_genes(
        sums, genes["gene_id"], kilobases, **settings["gene_filters"], ledger=ledger, where=where
    )
    cell_types = cells["cell_type"].cat.categories
    atlas = atlas_from_sums(sums, genes.iloc[chosen], cell_types, kilobases, **settings["profiles"])
    x, y = embed(sums.sample[:, chosen], rng).T

    write_atlas(atlas, outputs)
    totals = pd.to_numeric(sums.counts.sum(axis=1), downcast="integer")  # if they are whole
    sizes = {"n_cells": sums.logged.cells[:, 0], "n_counts": totals}
    write_tsv(pd.DataFrame({"cell_type": cell_types, **sizes}), outputs["cell_types"])
    write_tsv(sample.assign(x=x, y=y), outputs["embedding"])
    write_parquet(ledger.table(), outputs["ledger"])
