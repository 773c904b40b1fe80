"""The files of SURGE's training data and fits."""

from pathlib import Path

import numpy as np
import pandas as pd

from surgepic.errors import FilePath, Files
from surgepic.io.results import atomic, write_array, write_arrays, write_parquet
from surgepic.surge.data import even_slices
from surgepic.surge.fit import Fit
from surgepic.surge.programmes import Programmes
from surgepic.work.cohort import read_donors
from surgepic.work.dosages import open_dosages

COPIED_VALUES = 2**24


def write_training_genotypes(
    pairs: pd.DataFrame, files: Files, outputs: Files, chromosomes: list[str]
) -> None:
    """Write the `pairs` (`gene_id chrom variant_row`) and their dosages."""
    donors = read_donors(files["samples"])
    dosages, variants = np.empty((donors.max() + 1, len(pairs))), pairs["variant_row"].to_numpy(int)
    for chrom, places in pairs.groupby("chrom").indices.items():
        store = open_dosages(files["dosages"][chromosomes.index(chrom)])
        dosages[:, places] = store.rows(variants[places]).T
    write_array(dosages, outputs["dosages"])
    write_array(donors, outputs["donors"])
    write_parquet(pairs, outputs["pairs"])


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


def write_programmes(
    genes: pd.DataFrame, whole: Programmes, by_fold: list[np.ndarray], path: FilePath
) -> None:
    """`genes` names the rows of the weights. `by_fold` has the scores without each fold's genes."""
    names = genes[["gene_id", "symbol"]].to_numpy(str)
    folds = {f"fold_{place}": scores for place, scores in enumerate(by_fold)}
    write_arrays(path, names=names, **vars(whole), **folds)


def read_programmes(path: FilePath) -> tuple[pd.DataFrame, Programmes, list[np.ndarray]]:
    with np.load(path) as saved:
        genes = pd.DataFrame(saved["names"], columns=["gene_id", "symbol"])
        by_fold = [saved[name] for name in saved if name.startswith("fold_")]
        return genes, Programmes(saved["weights"], saved["scores"]), by_fold


def write_fit(fit: Fit, path: FilePath) -> None:
    write_arrays(path, **vars(fit))


def read_fit(path: FilePath) -> Fit:
    with np.load(path) as saved:
        return Fit(**saved)
