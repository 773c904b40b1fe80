"""Size factors by pooling and deconvolution (Lun, Bach and Marioni 2016), as scran defines them.

Single cells have too many zeros for a median ratio to the average cell, but pools of cells do
not. Each pool's factor is the sum of its cells' factors, which gives a linear system. A *ring* is
scran's circle of cells in order of depth, and a pool is a run of neighbours on it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from surgepic.cells.moments import cell_totals, divide_cells

POOL_SIZES = range(21, 102, 5)
LARGEST_RING = 3000
PRIOR_WEIGHT = 1e-6  # shrinks towards library sizes, just enough to make the solution unique
LEAST_CORRECTION = 0.1
POOLS_AT_ONCE = 128


@dataclass(frozen=True)
class Ring:
    """Cells that were pooled with each other."""

    rows: np.ndarray
    factors: np.ndarray  # comparable within the ring only
    shares: np.ndarray  # each gene's mean share of a cell's counts


def deal_into_rings(n_cells: int) -> np.ndarray:
    """Each cell's ring. Cells are dealt out in turn, so that every ring samples all donors."""
    return np.arange(n_cells) % -(-n_cells // LARGEST_RING)


def least_mean_count(totals: np.ndarray) -> float:
    """The mean count that a gene needs to inform the factors: lower for UMIs than for reads."""
    return 1.0 if np.median(totals) >= 1e5 else 0.1


def pool_cells(counts: sparse.csr_array, rows: np.ndarray, *, min_mean: float) -> Ring:
    """Deconvolve one ring's cells x genes counts. `rows` are the cells' places in the study."""
    totals = cell_totals(counts)
    cell_shares = divide_cells(counts, totals)
    shares = np.bincount(counts.indices, cell_shares.data, counts.shape[1]) / len(rows)
    genes = np.flatnonzero(shares * totals.mean() >= min_mean)
    # Up one side of the ring and down the other, so that neighbours have similar depths.
    by_depth = np.argsort(totals, kind="stable")
    order = np.concatenate([by_depth[::2], by_depth[1::2][::-1]])
    corrections = _deconvolve(cell_shares[:, genes][order], shares[genes])
    return Ring(rows[order], totals[order] * corrections, shares)


def size_factors(rings: list[Ring], *, min_mean: float) -> np.ndarray:
    """Every cell's factor, with mean 1: each ring is rescaled by its median ratio to all cells."""
    factors = np.empty(sum(len(ring.rows) for ring in rings))
    average = np.average([ring.shares for ring in rings], 0, [len(ring.rows) for ring in rings])
    depth = sum(ring.factors.sum() for ring in rings) / len(factors)
    genes = np.flatnonzero(average * depth >= min_mean)
    for ring in rings:
        ratio = np.median(ring.shares[genes] / average[genes]) if len(genes) else 1.0
        factors[ring.rows] = ring.factors * ratio
    return factors / factors.mean()


def _deconvolve(cell_shares: sparse.csr_array, shares: np.ndarray) -> np.ndarray:
    """Each cell's size factor over its library size, for cells x genes in the ring's order.

    Pools are windows on a ring, so the least-squares system is circulant and the FFT solves it.
    """
    n_cells = cell_shares.shape[0]
    sizes = [size for size in POOL_SIZES if size <= n_cells]
    if not sizes or not len(shares):
        return np.ones(n_cells)
    ratios = cell_shares.toarray()
    ratios /= shares.astype(np.float32)
    medians = np.fft.rfft(_pool_medians(ratios, sizes))
    windows = np.fft.rfft(np.arange(n_cells) < np.array(sizes)[:, None])
    prior = PRIOR_WEIGHT * np.fft.rfft(np.ones(n_cells))
    weights = (np.abs(windows) ** 2).sum(axis=0) + PRIOR_WEIGHT
    corrections = np.fft.irfft(((windows * medians).sum(axis=0) + prior) / weights, n_cells)
    # Cells with few genes can come out near or below zero, which would blow up their expression.
    return np.maximum(corrections, LEAST_CORRECTION)


def _pool_medians(ratios: np.ndarray, sizes: list[int]) -> np.ndarray:
    """Sizes x cells: the median over genes of the summed ratios of the pool that starts there."""
    n_cells, n_genes = ratios.shape
    running = np.zeros((n_cells + sizes[-1] + 1, n_genes), np.float32)
    for cell in range(len(running) - 1):  # far faster than cumsum down the columns
        np.add(running[cell], ratios[cell % n_cells], out=running[cell + 1])
    medians = np.empty((len(sizes), n_cells))
    middle = n_genes // 2
    for start in range(0, n_cells, POOLS_AT_ONCE):
        stop = min(start + POOLS_AT_ONCE, n_cells)
        for place, size in enumerate(sizes):
            pools = running[start + size : stop + size] - running[start:stop]
            # One pivot keeps NumPy on its vectorised selection; np.median asks for several.
            pools.partition(middle, axis=1)
            lower = pools[:, middle] if n_genes % 2 else pools[:, :middle].max(axis=1)
            medians[place, start:stop] = (lower + pools[:, middle]) / 2
    return medians
