"""A cohort's samples and contexts as an AnnData file, ready for scanpy."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from anndata import AnnData

from surgepic.io.results import FilePath, atomic


def write_samples_h5ad(
    expression: np.ndarray,
    samples: pd.DataFrame,
    genes: pd.DataFrame,
    embeddings: Mapping[str, pd.DataFrame],
    path: FilePath,
) -> None:
    """`expression` is genes x samples. Each embedding has a row per sample, and goes in obsm."""
    data = AnnData(
        np.ascontiguousarray(expression.T, np.float32),
        obs=_storable(samples.set_index("sample_id")),
        var=_storable(genes.set_index("gene_id")),
        obsm={name: table.to_numpy(float) for name, table in embeddings.items()},
    )
    with atomic(path) as partial:
        data.write_h5ad(partial)


def _storable(table: pd.DataFrame) -> pd.DataFrame:
    """HDF5 takes a slash in a name for a folder, and text with gaps only as categories."""
    text = [name for name, kind in table.dtypes.items() if pd.api.types.is_string_dtype(kind)]
    table = table.astype(dict.fromkeys(text, "category"))
    return table.rename(columns=lambda name: name.replace("/", "\N{DIVISION SLASH}"))
