"""The files that every prepared cohort has, whether it began as a table or as cells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from surgepic.blocks import Matrix, lazy, spans
from surgepic.cohort.finish import Cohort
from surgepic.cohort.pcs import prune, thin
from surgepic.count_model.exposure import Exposure
from surgepic.errors import FilePath, Files
from surgepic.io.results import (
    atomic,
    open_array,
    read_parquet,
    write_array,
    write_arrays,
    write_parquet,
)
from surgepic.work.dosages import open_dosages

STATE_PCS = 10
TABLES = ("samples", "genes", "expression_pcs", "sizes")


def write_cohort(cohort: Cohort, output: Files) -> None:
    write_array(cohort.expression, output["expression"])
    scaled = pd.DataFrame() if cohort.scaled is None else cohort.scaled
    write_arrays(
        output["scaled"], values=scaled.to_numpy(np.float32), genes=scaled.index.to_numpy(str)
    )
    write_array(cohort.counts, output["counts"])
    for name in TABLES:
        write_parquet(getattr(cohort, name), output[name], plain=name == "sizes")


def write_prepared(cohort: Cohort, output: Files) -> None:
    """Before the checks of its donors."""
    write_cohort(cohort, output)
    write_parquet(cohort.left_out, output["left_out"])


def read_prepared(files: Files) -> Cohort:
    with np.load(files["scaled"]) as saved:
        scaled = pd.DataFrame(saved["values"], saved["genes"], copy=False)
    scaled = scaled if len(scaled) else None
    return Cohort(
        **{name: open_array(files[name]) for name in ("expression", "counts")},
        **{name: read_parquet(files[name]) for name in (*TABLES, "left_out")},
        scaled=scaled,
    )


def read_scaled(files: Files) -> tuple[pd.DataFrame, np.ndarray]:
    """Some rows of the table of genes, and their genes x samples values on the scale of signatures.

    For cells those are means over cells, so that a signature means the same for a single one.
    """
    genes = read_parquet(files["genes"])
    with np.load(files["scaled"]) as saved:
        if len(saved["genes"]):
            return genes.set_index("gene_id").loc[saved["genes"]].reset_index(), saved["values"]
    genes = genes.query("row >= 0").sort_values("row", ignore_index=True)
    return genes, np.load(files["expression"], mmap_mode="r")


def read_pruned_genotypes(
    variant_paths: Sequence[FilePath], dosage_paths: Sequence[FilePath], donors: int
) -> np.ndarray:
    """Standardised variants x donors from every chromosome's store, for genotype PCs."""
    columns = ["pos", "effect_allele_frequency"]
    tables = [read_parquet(path, columns=columns) for path in variant_paths]
    chosen = thin([table["effect_allele_frequency"].to_numpy() for table in tables], donors)
    return np.concatenate(
        [
            prune(open_dosages(path).rows(rows), table["pos"].to_numpy()[rows])
            for path, table, rows in zip(dosage_paths, tables, chosen, strict=True)
        ]
    )


def write_samples_h5ad(
    expression: Matrix,
    samples: pd.DataFrame,
    genes: pd.DataFrame,
    embeddings: Mapping[str, pd.DataFrame],
    path: FilePath,
) -> None:
    """`expression` is genes x samples. Each embedding has a row per sample, and goes in obsm."""
    import h5py
    from anndata import AnnData

    data = AnnData(
        obs=_storable(samples.set_index("sample_id")),
        var=_storable(genes.set_index("gene_id")),
        obsm={name: table.to_numpy(float) for name, table in embeddings.items()},
    )
    with atomic(path) as partial:
        data.write_h5ad(partial)
        # AnnData would need the whole matrix in memory.
        by_sample = lazy(expression, Path(path).parent).T
        with h5py.File(partial, "a") as file:
            stored = file.create_dataset("X", by_sample.shape, np.float32)
            stored.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
            for rows in spans(by_sample, large=True):
                stored[rows] = by_sample[rows]


def read_donors(samples_path: FilePath) -> np.ndarray:
    """For each sample, its donor's column in the dosages."""
    return read_parquet(samples_path, columns=["donor_id"])["donor_id"].factorize()[0]


def read_covariate_matrix(path: FilePath, n_samples: int) -> np.ndarray:
    # Parquet forgets the row count of a table without columns.
    table = read_parquet(path)
    return table.to_numpy(float).reshape(n_samples, table.shape[1])


def read_ancestry(path: FilePath, n_samples: int) -> np.ndarray:
    """The genotype PCs among the covariates."""
    pcs = read_parquet(path).filter(regex=r"^genotype_pc_\d+$")
    return pcs.to_numpy(float).reshape(n_samples, pcs.shape[1])


def read_state_covariates(files: Files, n_samples: int) -> np.ndarray:
    """The covariates and some expression PCs, for fits that must know each gene's level."""
    pcs = read_parquet(files["expression_pcs"]).iloc[:, : min(STATE_PCS, n_samples // 10)]
    given = read_covariate_matrix(files["covariates"], n_samples)
    return np.column_stack([given, pcs.to_numpy(float).reshape(n_samples, pcs.shape[1])])


def read_sizes(path: FilePath) -> Exposure | None:
    """The size factors and batches, or None under the Gaussian model."""
    table = read_parquet(path)
    if table.empty:
        return None
    sizes, totals = (table.pop(name).to_numpy() for name in ("size_factor", "total"))
    return Exposure(sizes, table.to_numpy() if table.shape[1] > 1 else None, totals=totals)


def read_exposure(files: Files) -> Exposure | None:
    """`read_sizes`, with the unit and the ambient share of the `model`."""
    if not (exposure := read_sizes(files["sizes"])):
        return None
    model = read_parquet(files["model"]).iloc[0]
    return replace(exposure, ambient=float(model["ambient"]), unit=float(model["count_unit"]))


def _storable(table: pd.DataFrame) -> pd.DataFrame:
    """HDF5 takes a slash in a name for a folder, and text with gaps only as categories."""
    text = [name for name, kind in table.dtypes.items() if pd.api.types.is_string_dtype(kind)]
    table = table.astype(dict.fromkeys(text, "category"))
    return table.rename(columns=lambda name: name.replace("/", "\N{DIVISION SLASH}"))
