"""Means and variances of genes in groups of cells, added up over pieces of a sparse matrix."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

MEAN_BINS = 20


@dataclass(frozen=True)
class Moments:
    cells: np.ndarray  # groups x 1
    sums: np.ndarray  # groups x genes
    squares: np.ndarray  # groups x genes

    @property
    def means(self) -> np.ndarray:
        return self.sums / self.cells

    @property
    def scatter(self) -> np.ndarray:
        """Sums of squares about each group's mean. What is only rounding error becomes zero."""
        scatter = self.squares - self.sums * self.means
        return np.where(scatter > 1e-10 * self.squares, scatter, 0.0)

    def pooled(self) -> "Moments":
        """All groups as one."""
        return Moments(*(a.sum(0, keepdims=True) for a in (self.cells, self.sums, self.squares)))

    def of_genes(self, genes: np.ndarray) -> "Moments":
        return Moments(self.cells, self.sums[:, genes], self.squares[:, genes])

    def transformed(self, slope: np.ndarray, offset: np.ndarray) -> "Moments":
        """The moments of slope * value + offset, both groups x genes."""
        sums = slope * self.sums + self.cells * offset
        return Moments(self.cells, sums, slope**2 * self.scatter + sums**2 / self.cells)


def power_sums(values: sparse.csr_array, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """The sums and the sums of squares of cells x genes values: 2 x groups x genes."""
    places = flat_places(values, groups) if n_groups > 1 else values.indices
    shape, ones = (n_groups * values.shape[1], values.shape[0]), np.ones(values.shape[0])
    # A product with ones adds in the same order as `bincount`, in half the time.
    spread = sparse.csc_array((values.data.astype(float), places, values.indptr), shape)
    sums = spread @ ones
    spread.data *= spread.data
    return np.reshape([sums, spread @ ones], (2, n_groups, -1))


def add_power_sums(totals: np.ndarray, values: sparse.csr_array, groups: np.ndarray) -> None:
    """Add to `power_sums` in place. With many groups, each piece's own would outweigh the piece."""
    places, data = flat_places(values, groups), values.data.astype(float)
    np.add.at(totals[0].reshape(-1), places, data)
    np.add.at(totals[1].reshape(-1), places, np.square(data, out=data))


def flat_places(values: sparse.csr_array, groups: np.ndarray) -> np.ndarray:
    """Where each stored value falls in a flattened groups x genes array."""
    places = np.repeat(groups.astype(np.intp) * values.shape[1], np.diff(values.indptr))
    places += values.indices
    return places


def cell_totals(counts: sparse.csr_array) -> np.ndarray:
    """Each row's sum. SciPy's own would add fractional counts in single precision."""
    return counts @ np.ones(counts.shape[1])


def divide_cells(counts: sparse.csr_array, divisors: np.ndarray) -> sparse.csr_array:
    """Each row over its divisor, in single precision."""
    data = np.repeat((1 / divisors).astype(np.float32), np.diff(counts.indptr))
    data *= counts.data
    return with_values(counts, data)


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """Other values in the matrix's stored places.

    The places are copied: SciPy sorts them in place at will, which would scramble their other user.
    """
    return sparse.csr_array((values, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def most_variable(normalised: Moments, count: int) -> np.ndarray:
    """Mask of the `count` most dispersed genes, from moments of normalised, unlogged counts.

    This is scanpy's default (`seurat`) normalised dispersion. A constant gene is never chosen, and
    ties go to the earlier gene.
    """
    pooled = normalised.pooled()
    means, scatter = pooled.means[0], pooled.scatter[0]
    chosen = scatter > 0
    if chosen.sum() <= count:
        return chosen
    variances = scatter[chosen] / (pooled.cells.item() - 1)
    dispersions = pd.Series(np.log(variances / means[chosen]), np.flatnonzero(chosen))
    by_bin = dispersions.groupby(pd.cut(np.log1p(means[chosen]), MEAN_BINS, labels=False))
    # A gene alone in its bin scores 1.
    scores = ((dispersions - by_bin.transform("mean")) / by_bin.transform("std")).fillna(1.0)
    return np.isin(np.arange(len(means)), scores.nlargest(count).index)
