"""The files of SURGE's training data, folds and fits."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from surgepic.errors import FilePath
from surgepic.io.results import atomic, write_arrays
from surgepic.surge.data import TrainingData, even_slices, prepare
from surgepic.surge.fit import Fit
from surgepic.surge.folds import Folds, split_genome
from surgepic.work.checkpoints import CheckpointFile
from surgepic.work.cohort import read_covariate_matrix
from surgepic.work.contexts import draw_donor_order
from surgepic.work.dosages import open_dosages

COPIED_VALUES = 2**24


def write_training_expression(source: FilePath, rows: np.ndarray, path: FilePath) -> None:
    """Write some rows of the genes x samples matrix as samples x pairs, never holding either."""
    matrix = np.load(source, mmap_mode="r")
    samples, offset, dtype = matrix.shape[1], matrix.offset, matrix.dtype
    header = {"descr": dtype.str, "fortran_order": False, "shape": (samples, len(rows))}
    # Plain reads and writes: mapped pages would count towards the job's memory.
    with atomic(path) as partial, partial.open("wb") as target, Path(source).open("rb") as genes:
        np.lib.format.write_array_header_1_0(target, header)
        for part in even_slices(0, samples, 1 + samples * len(rows) // COPIED_VALUES):
            block = np.empty((len(rows), part.stop - part.start), dtype)
            for values, row in zip(block, rows.tolist(), strict=True):
                genes.seek(offset + (row * samples + part.start) * dtype.itemsize)
                genes.readinto(values)
            target.write(np.ascontiguousarray(block.T).data)


def read_lead_dosages(pairs: pd.DataFrame, stores: Mapping[str, str], donors: int) -> np.ndarray:
    """The pairs' variants from the stores of their chromosomes: donors x pairs."""
    dosages = np.empty((donors, len(pairs)))
    rows = pairs["variant_row"].to_numpy(dtype=int)
    for chrom, places in pairs.groupby("chrom").indices.items():
        dosages[:, places] = open_dosages(stores[chrom]).rows(rows[places]).T
    return dosages


def read_training_data(
    files: Any, settings: Mapping[str, Any], seed: int, run: str
) -> tuple[TrainingData, np.ndarray]:
    """A run's data and donor order, from the inputs `expression dosages donors covariates`."""
    donors, dosages = np.load(files.donors), np.load(files.dosages)
    donor_order = draw_donor_order(seed, run, len(dosages))
    data = prepare(
        np.load(files.expression, mmap_mode="r"),
        dosages,
        donors,
        read_covariate_matrix(files.covariates, len(donors)),
        donor_effects=settings["donor_effects"],
        ratio_scaling=settings["ratio_scaling"],
        donor_order=donor_order,
    )
    return data, donor_order


def read_folds(files: Any, settings: Mapping[str, Any]) -> tuple[np.ndarray, Folds | None]:
    """Each expression row's fold, and the pairs' folds unless `held_out` is off."""
    genes = pd.read_parquet(files.genes).query("row >= 0").sort_values("row")
    of_genes = np.zeros(len(genes), dtype=int)
    if not settings["held_out"]:
        return of_genes, None
    placed = (genes["status"] == "").to_numpy()
    genes = genes[placed]
    of_genes[placed], folds = split_genome(
        genes["chrom"].to_numpy(dtype=str),
        genes["tss"].to_numpy(dtype=int),
        pd.Index(genes["gene_id"]).get_indexer(pd.read_parquet(files.pairs)["gene_id"]),
        count=settings["folds"],
        window=settings["cis_window"],
    )
    return of_genes, folds


def fold_checkpoints(folder: Path, folds: Folds | None) -> Sequence[CheckpointFile]:
    count = len(folds.left_out) if folds else 0
    return [CheckpointFile(folder / f"fold_{fold + 1}.npz") for fold in range(count)]


def write_fit(fit: Fit, path: FilePath) -> None:
    write_arrays(path, **vars(fit))


def read_fit(path: FilePath) -> Fit:
    with np.load(path) as saved:
        return Fit(**saved)
