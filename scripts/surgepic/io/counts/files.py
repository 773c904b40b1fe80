"""One file of counts, whatever its format. The matrix is only ever read in pieces."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.errors import InputError

# The first cell of a piece, and cells x genes from there on. The pieces add up to the matrix.
Piece = tuple[int, sparse.csr_array]

RAW_ADVICE = "Give the counts from before normalisation."


@dataclass(frozen=True)
class CountFile:
    path: str
    cells: pd.DataFrame  # annotations, indexed by barcode
    features: pd.DataFrame  # `gene_id symbol feature_type`, a row per column of the matrix
    pieces: Callable[[int], Iterator[Piece]]  # given about how many values a piece should hold
    advice: Callable[[], str] = lambda: RAW_ADVICE  # what to do if the values are not counts


@contextmanager
def naming_faults(path: str) -> Iterator[None]:
    """Turn what the libraries raise on reading a file into a message that names it and why."""
    try:
        yield
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(
            f"{error.filename or path} cannot be read: permission is denied. Ask its owner for "
            "access."
        ) from error
    except BlockingIOError as error:
        raise InputError(
            f"{path} is locked by a program that has it open for writing. Close it there."
        ) from error
    # zarr's codecs raise RuntimeError.
    except (OSError, EOFError, KeyError, ValueError, RuntimeError, zlib.error) as error:
        if number := getattr(error, "errno", None):
            raise InputError(f"{path} cannot be read: {os.strerror(number)}.") from error
        raise InputError(
            f"{path} cannot be read as counts of cells ({error}). It may be empty, truncated or in "
            "another format: write or download it again, as h5ad, zarr, 10x h5 or a 10x folder."
        ) from error


def compressed_pieces(
    stored: Any, shape: tuple[int, int], size: int, *, by_gene: bool = False
) -> Iterator[Piece]:
    """From an HDF5 or zarr group of `data`, `indices` and `indptr`. `shape` is cells x genes."""
    data, indices, pointers = stored["data"], stored["indices"], stored["indptr"][:].astype(int)
    if len(pointers) != shape[by_gene] + 1 or pointers[-1] > data.shape[0]:
        raise ValueError(f"its matrix does not fit its {shape[0]} cells and {shape[1]} genes")
    # SciPy takes neither half precision nor another byte order.
    kind = np.promote_types(data.dtype, np.float32 if data.dtype.kind == "f" else np.int32)
    cuts = np.searchsorted(pointers, np.arange(size, pointers[-1], size))
    for start, stop in pairwise(np.unique([0, *cuts, len(pointers) - 1])):
        values = slice(int(pointers[start]), int(pointers[stop]))
        # Columns outside the piece are empty; rows outside it are left off.
        own = pointers if by_gene else pointers[start : stop + 1]
        own = (own.clip(values.start, values.stop) - values.start).astype(np.int32)
        arrays = np.asarray(data[values], kind), np.asarray(indices[values], np.int32), own
        piece = (
            sparse.csc_array(arrays, shape)
            if by_gene
            else sparse.csr_array(arrays, (stop - start, shape[1]))
        )
        piece.check_format()
        yield (0 if by_gene else int(start)), piece.tocsr()
