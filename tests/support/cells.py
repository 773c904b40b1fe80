"""Count files for tests, and the pseudocell stage run in one process."""

import gzip
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import io, sparse

from surgepic.io.counts.open import open_counts
from surgepic.io.results import read_tsv, write_tsv
from surgepic.stages.cells import cluster_block, gather_pseudocells, normalise_cells
from surgepic.work.cells import read_normalisation
from surgepic.work.cohort import read_scaled
from tests.support.stages import default_settings, named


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


def run_pseudocells(paths, scratch, **given):
    """What the three rules write, with every donor genotyped and every gene annotated."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    settings = default_settings() | {"expression": paths, "genes": folder / "genes.tsv"} | given
    donor = settings["donor"]
    counts = open_counts(paths, layer=settings["layer"], samples=settings["samples"], text=[donor])
    genes = pd.concat([counts.genes, counts.unused_genes])[["gene_id", "symbol"]]
    write_tsv(genes.assign(chrom="1", start=1, end=2, strand="+"), settings["genes"])

    files = named(folder / "work", "store cells annotations genes normalisation left_out ledger")
    normalise_cells(files, settings, list(counts.labels(donor, "donor").cat.categories))
    files["blocks"] = [folder / f"block_{n}" for n in range(settings["donor_blocks"])]
    for block, path in enumerate(files["blocks"], start=1):
        cluster_block(
            files, {"pseudocells": path, "types": f"{path}.types"}, settings, block=block, seed=1
        )
    out = named(folder, "expression samples genes expression_pcs left_out cells ledger")
    out |= named(folder, "counts scaled sizes")
    gather_pseudocells(files, out, settings)
    write_tsv(pd.read_parquet(out["cells"]), out["cells"])

    names = ("samples", "genes", "expression_pcs", "sizes")
    tables = {name: pd.read_parquet(out[name]) for name in names}
    tables |= {name: np.load(out[name]) for name in ("expression", "counts")}
    ledger = pd.concat(map(pd.read_parquet, (files["ledger"], out["ledger"])))
    return SimpleNamespace(
        cohort=SimpleNamespace(**tables),
        files=files | {"cell_genes": files["genes"], "pseudocells": out["cells"]},
        scaled=read_scaled(out),
        settings=settings,
        cells=read_tsv(out["cells"]),
        normalisation=read_normalisation(files["normalisation"]),
        left_out=pd.read_parquet(out["left_out"]),
        removed=ledger.groupby(["unit", "reason"])["removed"].sum(),
    )


def dense(scaled):
    return scaled.departures.toarray() + scaled.membership @ scaled.baselines
