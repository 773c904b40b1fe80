"""What is found once for a set of cells, and serves each trait's scores."""

from dataclasses import dataclass

import numpy as np

from surgepic.errors import FilePath
from surgepic.io.results import write_arrays


@dataclass(frozen=True)
class CellMap:
    means: np.ndarray  # these two as in `CellSpace`
    sds: np.ndarray
    neighbourhoods: np.ndarray
    types: np.ndarray  # the names of those that have axes
    slopes: np.ndarray  # as in `TypeAxes`


def write_cell_map(cell_map: CellMap, path: FilePath) -> None:
    write_arrays(path, **vars(cell_map))


def read_cell_map(path: FilePath) -> CellMap:
    with np.load(path) as saved:
        return CellMap(**saved)
