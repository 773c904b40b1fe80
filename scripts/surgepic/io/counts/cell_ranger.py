"""Counts as Cell Ranger writes them: HDF5, or Matrix Market with two lists."""

import csv
import glob
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.errors import InputError
from surgepic.file_names import MATRIX
from surgepic.io.counts.files import CountFile, Piece, compressed_pieces
from surgepic.io.tables.read import read_lines


def open_10x_h5(path: str) -> CountFile:
    with h5py.File(path) as file:
        # Cell Ranger 2 names the group after the genome.
        groups = ["matrix"] if "matrix" in file else list(file)
        if len(groups) != 1:
            raise InputError(
                f"{path} is not a 10x matrix of one genome: it holds {', '.join(groups)}. Give "
                "Cell Ranger's filtered_feature_bc_matrix.h5, or an AnnData file."
            )
        group = file[groups[0]]
        places = ["features/id", "features/name", "features/feature_type"]
        places = places if "features" in group else ["genes", "gene_names"]
        barcodes, *columns = (group[place].asstr()[:] for place in ["barcodes", *places])
    features = _features(list(zip(*columns, strict=True)))
    pieces = partial(_h5_pieces, path, groups[0], (len(barcodes), len(features)))
    return CountFile(path, pd.DataFrame(index=barcodes), features, pieces)


def _h5_pieces(path: str, place: str, shape: tuple[int, int], size: int) -> Iterator[Piece]:
    with h5py.File(path) as file:
        yield from compressed_pieces(file[place], shape, size)


def open_10x_mtx(path: Path) -> CountFile:
    matrix = _only_file(path, "*matrix.mtx") if path.is_dir() else path
    # Archives such as GEO put the sample's name before each of the three files.
    prefix = glob.escape(re.sub(MATRIX, "", matrix.name))
    barcodes = _fields(_only_file(matrix.parent, f"{prefix}barcodes.tsv"))
    features = _fields(_only_file(matrix.parent, f"{prefix}features.tsv", f"{prefix}genes.tsv"))
    header_lines, (genes, cells, entries) = _mtx_header(matrix)
    if (genes, cells) != (len(features), len(barcodes)):
        raise InputError(
            f"{matrix} has {genes} rows and {cells} columns, but the files beside it list "
            f"{len(features)} features and {len(barcodes)} barcodes. Features must be the rows, "
            "and the two lists must have no header line."
        )
    pieces = partial(_mtx_pieces, matrix, header_lines, genes, entries)
    cell_table = pd.DataFrame(index=[fields[0] for fields in barcodes])
    return CountFile(str(path), cell_table, _features(features), pieces)


def _only_file(folder: Path, *patterns: str) -> Path:
    """The one file, gzipped or not, of the first pattern that has just one."""
    next(folder.iterdir(), None)  # glob would hide a missing permission
    for pattern in patterns:
        found = list(folder.glob(f"{pattern}.gz")) or list(folder.glob(pattern))
        if len(found) == 1:
            return found[0]
    raise InputError(
        f"{folder} must hold exactly one {' or '.join(patterns)}, gzipped or not. A 10x folder "
        "has matrix.mtx, barcodes.tsv and features.tsv. List several matrices by their names."
    )


def _fields(path: Path) -> list[tuple[str, ...]]:
    rows = csv.reader((line for line in read_lines(path) if line.strip()), delimiter="\t")
    return [tuple(field.strip() for field in row) for row in rows]


def _features(rows: list[tuple[str, ...]]) -> pd.DataFrame:
    """From rows of an ID and, where known, a symbol and a feature type."""
    filled = [(*row, "", "")[:3] for row in rows]
    return pd.DataFrame(filled, columns=["gene_id", "symbol", "feature_type"])


def _mtx_header(path: Path) -> tuple[int, list[int]]:
    """The number of lines above the entries, and the numbers of rows, columns and entries."""
    for number, line in enumerate(read_lines(path), start=1):
        if line.strip() and not line.startswith("%"):
            return number, [int(field) for field in line.split()]
    raise EOFError("it has no line of dimensions")


def _mtx_pieces(path: Path, skip: int, genes: int, entries: int, size: int) -> Iterator[Piece]:
    types = {"gene": np.int32, "cell": np.int32, "count": np.float64}
    seen = 0
    with pd.read_csv(
        path, sep=r"\s+", skiprows=skip, names=list(types), dtype=types, chunksize=size
    ) as chunks:
        for chunk in chunks:
            seen += len(chunk)
            first, last = chunk["cell"].min(), chunk["cell"].max()
            places = chunk["cell"] - first, chunk["gene"] - 1
            shape = last - first + 1, genes
            yield int(first) - 1, sparse.csr_array((chunk["count"], places), shape)
    if seen != entries:
        raise EOFError(f"its header announces {entries} entries, but {seen} follow")
