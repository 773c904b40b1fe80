"""How each gene changes along the main axes of variation within each cell type.

A gene's counting noise is part of any axis that is computed from it. Its slope on that axis would
then mirror its loading even among identical cells, and a trait that follows the differences between
types would seem to vary within them. So each half of the genes gets its slopes on the axes as
the other half places the cells.
"""

from dataclasses import dataclass

import numpy as np

from surgepic.cells.space import CellSpace
from surgepic.cells.stream import CellStream
from surgepic.matrices import covariate_basis

AXES = 5
LEAST_CELLS = 50
ROUNDING = 1e-5  # of the PCs, which are in single precision


@dataclass(frozen=True)
class TypeAxes:
    types: np.ndarray  # the number of each type that has `LEAST_CELLS`
    slopes: np.ndarray  # genes x those types x (`AXES`, then the mean), of log-normalised values


def type_axes(cells: CellStream, space: CellSpace, types: np.ndarray) -> TypeAxes:
    """In one pass. `types` numbers each cell's type from 0, and is -1 where it has none."""
    large = np.flatnonzero(np.bincount(types[types >= 0]) >= LEAST_CELLS)
    places = np.zeros((2, len(cells), AXES + 1), np.float32)
    for number in large:
        own = types == number
        on_axes = _places_on_axes(space.halves[:, own], np.log(cells.size_factors[own]))
        places[:, own, : on_axes.shape[2]] = on_axes
        places[:, own, AXES] = 1 / own.sum()

    both, halves = np.hstack([*places]), space.gene_halves[:, None]
    slopes = np.zeros((len(space.means), len(large), AXES + 1), np.float32)
    for numbers, logged in cells.logged() if len(large) else ():
        for column in np.flatnonzero(np.isin(large, types[numbers])):
            own = np.flatnonzero(types[numbers] == large[column])
            on_first, on_second = np.hsplit(logged[own].T @ both[numbers[own]], 2)
            slopes[:, column] += np.where(halves, on_first, on_second)
    return TypeAxes(large, slopes)


def _places_on_axes(halves: np.ndarray, log_depth: np.ndarray) -> np.ndarray:
    """2 x cells x axes, centred and free of depth, which shifts a type's own genes most."""
    centred = log_depth - log_depth.mean()
    depth = covariate_basis(np.column_stack([centred, centred**2]))
    least = ROUNDING * np.linalg.norm(halves)
    halves = halves - depth @ (depth.T @ halves)
    # The halves' own scatters: their product would pick the axes on which their noise agrees.
    axes = np.linalg.eigh((halves.mT @ halves).sum(axis=0))[1][:, ::-1][:, :AXES]
    places = halves @ axes
    lengths = np.linalg.norm(places, axis=1, keepdims=True)
    return places / np.where(lengths > least, lengths, np.inf)
