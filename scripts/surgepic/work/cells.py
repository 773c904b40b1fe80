"""The arrays that the jobs between counts and pseudocells hand to each other."""

import numpy as np

from surgepic.cells.normalise import Normalisation
from surgepic.cells.pseudocells import Pseudocells
from surgepic.cells.scaling import Scaling
from surgepic.errors import FilePath
from surgepic.io.results import write_arrays


def write_normalisation(normalisation: Normalisation, path: FilePath) -> None:
    arrays = vars(normalisation).copy()
    scaling = arrays.pop("scaling")
    write_arrays(path, **arrays, **vars(scaling))


def read_normalisation(path: FilePath) -> Normalisation:
    with np.load(path) as saved:
        arrays = dict(saved)
    scaling = Scaling(arrays.pop("slope"), arrays.pop("offset"), float(arrays.pop("cap")))
    return Normalisation(**arrays, scaling=scaling)


def write_pseudocells(pseudocells: Pseudocells, path: FilePath) -> None:
    write_arrays(path, **vars(pseudocells))


def read_pseudocells(path: FilePath) -> Pseudocells:
    with np.load(path) as saved:
        return Pseudocells(**saved)
