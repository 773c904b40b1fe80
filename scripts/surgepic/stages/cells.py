"""A cohort's cells, from the user's counts to pseudocells, in three kinds of job."""

import shutil
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from surgepic.atlas.mitochondria import mitochondrial_genes
from surgepic.cells.filters import (
    SHALLOW,
    SMALL_DONOR,
    drop_cells,
    number_batches,
    small_donors,
    too_shallow,
)
from surgepic.cells.finish import (
    cohort_from_pseudocells,
    mark_filtered_genes,
    place_counted_genes,
    summed_sizes,
)
from surgepic.cells.normalise import normalise
from surgepic.cells.pseudocells import donors_of_block, join, make_pseudocells, suitable_resolution
from surgepic.cells.size_factors import deal_into_rings
from surgepic.cohort.by_type import FEWEST_CELLS, TypeSums
from surgepic.cohort.selection import left_out, select_samples
from surgepic.errors import Files, Settings
from surgepic.io.counts.metadata import annotation_name
from surgepic.io.counts.open import Counts, open_counts
from surgepic.io.genes import read_genes
from surgepic.io.results import read_parquet, write_parquet
from surgepic.ledger import Ledger
from surgepic.progress import progress
from surgepic.stages.samples import without_uncovered
from surgepic.work.cell_store import CellStore, fill_stores
from surgepic.work.cells import (
    read_normalisation,
    read_pseudocells,
    write_normalisation,
    write_pseudocells,
)
from surgepic.work.cohort import read_scaled, write_prepared

LABELS = ("donor", "batch", "cell_type", "ancestry", "pseudocell")


def open_cells(settings: Settings) -> Counts:
    labels = [settings[key] for key in LABELS]
    return open_counts(
        settings["expression"], layer=settings["layer"], samples=settings["samples"], text=labels
    )


def normalise_cells(
    outputs: Files, settings: Settings, genotyped: Collection[str], *, threads: int = 1
) -> None:
    """Choose cells, store them by donor, and find what turns their counts into scaled values."""
    counts, ledger = open_cells(settings), Ledger()
    where, annotation = counts.where, read_genes(settings["genes"])
    genes = place_counted_genes(
        counts.genes, counts.unused_genes, annotation, settings["chromosomes"], ledger, where
    )
    cells, annotations, unused = choose_cells(counts, settings, genotyped, ledger)
    donors = set(cells["donor_id"])
    cells = cells.assign(
        donor_number=pd.factorize(cells["donor_id"], sort=True)[0], ring=deal_into_rings(len(cells))
    )
    # Cells are stored twice: by donor for clustering, and by ring for size factors.
    by_donor, by_ring = (
        CellStore(Path(outputs["store"], name), len(counts.genes)) for name in ("donors", "rings")
    )
    groupings = {by_donor: cells["donor_number"], by_ring: cells["ring"]}
    marked = mitochondrial_genes(counts.genes, annotation, max_mitochondrial=1, where=where)
    pieces = progress(counts.pieces(), "pieces read")
    totals, mitochondrial = fill_stores(pieces, len(counts.cells), groupings, marked)

    cells = drop_cells(cells, totals[cells.index] == 0, "empty cells", "no counts", ledger, where)
    shallow = too_shallow(totals[cells.index], cells["donor_id"], settings["min_cell_counts"])
    cells = drop_cells(cells, shallow, "shallow cells", SHALLOW, ledger, where)
    cells, batches = number_batches(cells, settings["batch"], ledger, where)
    small = small_donors(cells["donor_id"], settings["min_cells_per_donor"], ledger, where)
    cells = cells.assign(clustered=~cells["donor_id"].isin(small)).reset_index(names="input_row")
    lost = sorted(donors - set(cells["donor_id"][cells["clustered"]]))
    rows = cells["input_row"].to_numpy()
    normalisation = normalise(
        by_ring.grouped(cells.pop("ring"), rows),
        totals[rows],
        batches,
        **{key: settings[key] for key in ("min_cell_fraction", "variable_genes", "scale_cap")},
        where=where,
        count_model=settings["model"] != "gaussian",
        threads=threads,
    )
    shutil.rmtree(by_ring.folder)

    write_normalisation(normalisation, outputs["normalisation"])
    write_parquet(
        cells.assign(size_factor=normalisation.size_factors, total=totals[rows]), outputs["cells"]
    )
    shares = mitochondrial[rows] / totals[rows] if marked.any() else np.nan
    quality = pd.DataFrame({"depth": totals[rows], "mitochondrial_share": shares}, rows)
    # The user's own columns keep their names.
    quality = quality.rename(
        columns=lambda name: f"counted_{name}" if name in annotations else name
    )
    write_parquet(annotations.loc[rows].join(quality), outputs["annotations"])
    write_parquet(mark_filtered_genes(genes, normalisation, ledger), outputs["genes"])
    write_parquet(pd.concat([unused, left_out("donor", lost, SMALL_DONOR)]), outputs["left_out"])
    write_parquet(ledger.table(), outputs["ledger"])


def cluster_block(
    files: Files, outputs: Files, settings: Settings, *, block: int, seed: int
) -> None:
    """Make the pseudocells of one of the `donor_blocks`, numbered from 1, and its `types`."""
    cells, scaling = read_parquet(files["cells"]), read_normalisation(files["normalisation"])
    store = CellStore(Path(files["store"], "donors"), len(scaling.gene_status))
    own = donors_of_block(cells, block, settings["donor_blocks"])
    rows = cells["input_row"].to_numpy()
    options = {key: settings[key] for key in ("resolution", "neighbours", "clustering_pcs")}
    if options["resolution"] == "auto":
        options["resolution"] = suitable_resolution(cells)
    pseudocells = make_pseudocells(store.grouped(own, rows), cells, scaling, seed=seed, **options)
    write_pseudocells(pseudocells, outputs["pseudocells"])
    # From each cell's own label, as a pseudocell can mix types.
    cells = cells.assign(group=cells.get("cell_type"))
    labelled = store.grouped(own[cells["group"].notna()], rows)
    write_pseudocells(make_pseudocells(labelled, cells, scaling, seed=seed), outputs["types"])


def gather_pseudocells(files: Files, outputs: Files, settings: Settings) -> None:
    genes, ledger = read_parquet(files["genes"]), Ledger()
    keys = ("scale_cap", "outlier_z", "expression_pcs", "max_contexts", "batch")
    scratch = Path(outputs["expression"]).parent
    blocks = (read_pseudocells(path).kept(scratch) for path in files["blocks"])
    cohort, cells = cohort_from_pseudocells(
        join(blocks, *genes[["in_pseudocells", "summed"]].sum()),
        read_parquet(files["cells"]),
        read_parquet(files["annotations"]),
        genes,
        **{key: settings[key] for key in keys},
        ledger=ledger,
        scratch=scratch,
    )
    write_prepared(cohort.after(read_parquet(files["left_out"])), outputs)
    write_parquet(cells, outputs["cells"])
    write_parquet(ledger.table(), outputs["ledger"])


def read_type_sums(files: Files, donors: np.ndarray, batch: str | None, ledger: Ledger) -> TypeSums:
    """From the `blocks` of types, for these donors and the rows of the cohort's `genes`."""
    genes, cells = read_parquet(files["cell_genes"]), read_parquet(files["cells"])
    sums = join(map(read_pseudocells, files["blocks"]), *genes[["in_pseudocells", "summed"]].sum())
    cells = cells.assign(donor=pd.Index(donors).get_indexer(cells["donor_id"]))
    own = cells.iloc[sums.rows]
    samples = own[["cell_type", "donor"]].groupby(sums.pseudocell).first()
    samples["n_cells"] = np.bincount(sums.pseudocell)
    samples = samples[(samples["donor"] >= 0) & (samples["n_cells"] >= FEWEST_CELLS)]
    samples = samples.sort_values(["cell_type", "donor"])
    before, reason = (cells["donor"] >= 0).sum(), f"no label, or under {FEWEST_CELLS} in its donor"
    ledger.record("cells", "cell types", before, before - samples["n_cells"].sum(), reason)

    is_counts = genes["summed"].any()
    ids = pd.Index(genes["gene_id"][genes["summed" if is_counts else "in_pseudocells"]])
    rows = ids.get_indexer(
        read_parquet(files["genes"]).query("row >= 0").sort_values("row")["gene_id"]
    )
    values = (
        (sums.counts if is_counts else sums.means).select(rows, samples.index.to_numpy()).kept()
    )
    sizes = pd.DataFrame()
    if is_counts:
        sizes = summed_sizes(own, sums.pseudocell, batch).iloc[samples.index].reset_index(drop=True)
    else:
        # In SDs of the pseudocells, as the cohort's other effects are.
        scaled, pseudocells = read_scaled(files)
        spreads = pd.Series(pseudocells.std(axis=1), scaled["gene_id"])
        values /= spreads[ids[rows]].to_numpy()[:, None]
    return TypeSums(values, samples.reset_index(drop=True), sizes)


def choose_cells(
    counts: Counts, settings: Settings, genotyped: Collection[str], ledger: Ledger
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The cells to use, sorted by ID and indexed by input row; their annotations; who is left out.

    The cells have `cell_id` and `donor_id`, `batch` and `cell_type` if those are set, and `group`
    if `pseudocell` is.
    """
    labels = {key: counts.labels(settings[key], key) for key in LABELS if settings[key]}
    annotations, unused = select_samples(
        counts.cells.rename(columns={"cell_id": "sample_id"}).sort_values("sample_id"),
        donor=str(labels["donor"].name),
        keep={annotation_name(column): values for column, values in settings["keep"].items()},
        genotyped=genotyped,
        ledger=ledger,
        unit="cells",
        where=counts.where,
    )
    annotations, uncovered = without_uncovered(annotations, settings["covariates"], ledger, "cells")
    cells = pd.DataFrame({"cell_id": annotations.pop("sample_id")})
    cells["donor_id"] = annotations.pop("donor_id")
    if "cell_type" in labels:
        cells["cell_type"] = labels["cell_type"].astype(object)
    for key, name in (("batch", "batch"), ("pseudocell", "group")):
        if key in labels:
            cells[name] = labels[key]
            unlabelled = cells[name].isna().to_numpy()
            cells = drop_cells(cells, unlabelled, "labels", f"no {key} given", ledger, counts.where)
    return cells, annotations, pd.concat([unused, uncovered])
