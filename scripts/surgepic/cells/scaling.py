"""Batch-corrected, standardised and capped expression, kept sparse.

Every zero count of a gene in a batch gets the same scaled value. So the dense matrix is that
baseline plus sparse departures from it, and is never built.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from surgepic.cells.moments import Moments, flat_places, with_values


@dataclass(frozen=True)
class ScaledCells:
    """Cells x genes: `departures + baselines[batches]`."""

    departures: sparse.csc_array | sparse.csr_array
    baselines: np.ndarray  # batches x genes
    membership: np.ndarray  # cells x batches, 1 for the cell's batch

    @property
    def shape(self) -> tuple[int, int]:
        return self.departures.shape

    def times(self, loadings: np.ndarray) -> np.ndarray:
        """The product with a genes x k array."""
        return self.departures @ loadings + self.membership @ (self.baselines @ loadings)

    def transposed_times(self, scores: np.ndarray) -> np.ndarray:
        """The transpose's product with a cells x k array."""
        return self.departures.T @ scores + self.baselines.T @ (self.membership.T @ scores)

    def scatter(self) -> float:
        """The sum of squares about the genes' means."""
        by_batch, sizes = self.membership.T @ self.departures, self.membership.sum(axis=0)
        squares = np.square(self.departures.data, dtype=float).sum()
        squares += np.vdot(2 * by_batch + sizes[:, None] * self.baselines, self.baselines)
        sums = by_batch.sum(axis=0) + sizes @ self.baselines
        return float(squares - sums @ sums / self.shape[0])

    def means(self, groups: np.ndarray) -> np.ndarray:
        """Groups x genes: the mean of each group of cells, numbered from 0."""
        weights = 1 / np.bincount(groups)[groups]
        places = groups.astype(np.int32), np.arange(len(groups), dtype=np.int32)
        averaging = sparse.csc_array((weights, places))
        departures = (averaging @ self.departures).toarray()
        return departures + (averaging @ self.membership) @ self.baselines


@dataclass(frozen=True)
class Scaling:
    """What takes a log-normalised value to its scaled one: a line for each batch and gene."""

    slope: np.ndarray  # batches x genes
    offset: np.ndarray  # batches x genes
    cap: float

    def apply(self, logged: sparse.csr_array, batches: np.ndarray) -> ScaledCells:
        # Either way the values have one order, whatever order the input file had. Products jump
        # about on the other side, which is quick only if that is the shorter.
        departures = self.departures(logged, batches)
        departures = departures.tocsc() if len(batches) < logged.shape[1] else departures
        departures.sort_indices()
        present, batches = np.unique(batches, return_inverse=True)
        baselines = self.offset[present].astype(np.float32).clip(-self.cap, self.cap)
        return ScaledCells(departures, baselines, np.eye(len(present), dtype=np.float32)[batches])

    def departures(self, logged: sparse.csr_array, batches: np.ndarray) -> sparse.csr_array:
        """Each stored value's scaled one, less that of a zero count."""
        present, batches = np.unique(batches, return_inverse=True)
        slope, offset = (a[present].astype(np.float32) for a in (self.slope, self.offset))
        places = flat_places(logged, batches)
        scaled = (slope.take(places) * logged.data + offset.take(places)).clip(-self.cap, self.cap)
        scaled -= offset.clip(-self.cap, self.cap).take(places)
        return with_values(logged, scaled)


def standardising(logged: Moments, slope: np.ndarray, offset: np.ndarray, *, cap: float) -> Scaling:
    """Follow a batch correction with what gives each gene mean 0 and variance 1 over all cells."""
    corrected = logged.transformed(slope, offset).pooled()
    sd = np.sqrt(corrected.scatter / (corrected.cells - 1))
    sd[sd == 0] = 1
    return Scaling(slope / sd, (offset - corrected.means) / sd, cap)
