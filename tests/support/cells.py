"""Count files for tests, and the pseudocell stage run in one process."""

import gzip
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import io, sparse

from surgepic.cells.finish import cohort_from_pseudocells, mark_filtered_genes, place_counted_genes
from surgepic.cells.normalise import normalise
from surgepic.cells.pseudocells import donors_of_block, join, make_pseudocells
from surgepic.io.counts.open import open_counts
from surgepic.io.results import write_parquet
from surgepic.ledger import Ledger
from surgepic.plan.settings import resolve
from surgepic.stages.cells import store_cells
from surgepic.work.cell_store import CellStore


def small_cells(seed=0, donors=6, cells_per_donor=60, genes=150):
    """Poisson counts of two cell types, from donors in two pools."""
    rng = np.random.default_rng(seed)
    donor = np.repeat(np.arange(donors), cells_per_donor)
    kind = rng.integers(2, size=len(donor))
    log_means = (
        rng.normal(0, 0.8, genes)
        + rng.normal(0, 0.7, (2, genes))[kind]
        + rng.normal(0, 0.3, (2, genes))[donor % 2]
        + rng.normal(0, 0.3, (len(donor), 1))
    )
    obs = pd.DataFrame(
        {
            "donor": [f"d{number}" for number in donor],
            "pool": np.array(["p0", "p1"])[donor % 2],
            "cell_type": np.array(["T", "B"])[kind],
        },
        index=[f"cell{number:05d}" for number in range(len(donor))],
    )
    var = pd.DataFrame(index=[f"G{number:03d}" for number in range(genes)])
    return AnnData(sparse.csr_matrix(rng.poisson(np.exp(log_means)), dtype=np.float32), obs, var)


def _untidy(values):
    """CSR as SciPy allows it: indices out of order, stored zeros, and counts in two parts."""
    rng = np.random.default_rng(0)
    stored = (values > 0) | (rng.random(values.shape) < 0.2)
    rows, columns = (np.tile(axis, 2) for axis in stored.nonzero())
    half = values[stored] // 2
    order = np.lexsort([rng.random(len(rows)), rows])
    parts = np.concatenate([half, values[stored] - half])[order]
    starts = np.append(0, 2 * stored.sum(axis=1).cumsum())
    return sparse.csr_matrix((parts, columns[order], starts), values.shape)


STORAGES = {
    "dense": np.asarray,
    "csr": sparse.csr_matrix,
    "csc": sparse.csc_matrix,
    "untidy csr": _untidy,
    "untidy csc": lambda values: _untidy(values.T).T,
}


def shuffled(data, storage="csr"):
    """The same counts, with cells and genes in a random order."""
    rng = np.random.default_rng(1)
    data = data[rng.permutation(data.n_obs)][:, rng.permutation(data.n_vars)].copy()
    data.X = STORAGES[storage](sparse.csr_array(data.X).toarray())
    return data


def saved(data, path):
    data.copy().write_h5ad(path)
    return str(path)


def without_soup(counts, share=0.1):
    """As SoupX: each cell less its share of the average cell, as few empty droplets sample it."""
    soup = np.random.default_rng(0).poisson(20 * counts.mean(axis=0))
    return np.maximum(counts - share * counts.sum(axis=1, keepdims=True) * soup / soup.sum(), 0)


def write_10x_folder(data, folder, prefix=""):
    folder.mkdir(parents=True, exist_ok=True)
    with gzip.open(folder / f"{prefix}matrix.mtx.gz", "wb") as file:
        io.mmwrite(file, data.X.T.astype(int))
    (folder / f"{prefix}barcodes.tsv").write_text("\n".join(data.obs_names) + "\n")
    features = (f"{gene}\t{gene.lower()}\tGene Expression\n" for gene in data.var_names)
    (folder / f"{prefix}features.tsv").write_text("".join(features))
    return str(folder)


def whole_matrix(counts, size=1000):
    matrix = np.zeros((len(counts.cells), len(counts.genes)))
    for start, piece in counts.pieces(size):
        matrix[start : start + piece.shape[0]] += piece.toarray()
    return matrix


@cache
def _default_settings():
    cohort = {"expression": "c.h5ad", "genotypes": "-", "genes": "-", "donor": "donor"}
    return resolve({"cohorts": {"c": cohort}})["cohorts"]["c"]


def run_pseudocells(paths, scratch, **given):
    """What the three rules compute, with every donor genotyped and every gene annotated."""
    settings = _default_settings() | given

    def chosen(names):
        return {name: settings[name] for name in names.split()}

    ledger, folder = Ledger(), Path(tempfile.mkdtemp(dir=scratch))
    columns = chosen("donor batch pseudocell cell_type")
    counts = open_counts(paths, **chosen("layer samples"), text=columns.values())
    places = {"chrom": "1", "start": 1, "end": 2, "strand": "+", "tss": 1}
    annotation = pd.concat([counts.genes, counts.unused_genes]).assign(**places)
    genes = place_counted_genes(counts.genes, counts.unused_genes, annotation, ["1"], ledger, "")
    stored = store_cells(
        counts,
        columns,
        **chosen("keep min_cells_per_donor covariates"),
        genotyped=list(counts.labels(settings["donor"], "donor").cat.categories),
        donor_folder=folder / "donors",
        ring_folder=folder / "rings",
        ledger=ledger,
    )
    cells = stored.cells
    normalisation = normalise(
        stored.rings,
        cells["total"].to_numpy(),
        cells["batch"].to_numpy(),
        **chosen("min_cell_fraction variable_genes scale_cap"),
        where=counts.where,
    )
    genes = mark_filtered_genes(genes, normalisation, ledger)

    store, blocks = CellStore(folder / "donors", len(counts.genes)), settings["donor_blocks"]
    parts = [
        make_pseudocells(
            store.grouped(donors_of_block(cells, block + 1, blocks), cells["input_row"].to_numpy()),
            cells,
            normalisation,
            seed=1,
            **chosen("resolution neighbours clustering_pcs"),
        )
        for block in range(blocks)
    ]
    write_parquet(stored.annotations, folder / "annotations.parquet")
    cohort, kept = cohort_from_pseudocells(
        join(parts, n_genes=genes["in_pseudocells"].sum()),
        cells.assign(size_factor=normalisation.size_factors),
        pd.read_parquet(folder / "annotations.parquet"),
        genes,
        **chosen("scale_cap outlier_z expression_pcs max_contexts"),
        ledger=ledger,
    )
    return SimpleNamespace(
        cohort=cohort,
        cells=kept,
        normalisation=normalisation,
        left_out=stored.left_out,
        removed=ledger.table().groupby(["unit", "reason"])["removed"].sum(),
    )


def dense(scaled):
    return scaled.departures.toarray() + scaled.membership @ scaled.baselines
