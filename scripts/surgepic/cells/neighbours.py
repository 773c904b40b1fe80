"""The neighbour graph that scanpy builds by default: PCs, nearest neighbours and UMAP's weights.

Scanpy's own functions need the dense matrix, and compile UMAP anew in every job.
"""

import numpy as np
from scipy import linalg, sparse

from surgepic.cells.nearest import neighbourhoods
from surgepic.cells.scaling import ScaledCells

SPARE_COMPONENTS = 10
POWER_ITERATIONS = 2
DISTANCES_AT_ONCE = 2**19
MOST_SEARCHED_IN_FULL = 12_000  # cells; the time of that goes with their square
BISECTIONS = 24
NOISE_MARGIN, FEWEST_PCS = 1.15, 3


def principal_components(cells: ScaledCells, count: int, rng: np.random.Generator) -> np.ndarray:
    """Cells x `count` scores, or as many as the rank allows, by randomised subspace iteration."""
    width = min(count + SPARE_COMPONENTS, *cells.shape)

    def centred_scores(loadings: np.ndarray) -> np.ndarray:
        scores = cells.times(loadings)
        return scores - scores.mean(axis=0)

    scores = rng.standard_normal((cells.shape[0], width), np.float32)
    scores -= scores.mean(axis=0)
    for _ in range(POWER_ITERATIONS + 1):
        basis = linalg.qr(cells.transposed_times(scores), mode="economic", check_finite=False)[0]
        scores = centred_scores(basis)
    rotation = linalg.eigh(scores.T @ scores.astype(float))[1][:, ::-1]
    return scores @ rotation[:, :count].astype(np.float32)


def telling_pcs(cells: ScaledCells, points: np.ndarray) -> np.ndarray:
    """The PCs that pass Marchenko and Pastur's edge, or the first few. More would blur states."""
    count, genes = cells.shape
    squares = np.vecdot(points.T, points.T)
    left = cells.scatter() - np.cumsum(squares)
    edges = NOISE_MARGIN * left * (count**-0.5 + genes**-0.5) ** 2
    return points[:, : max(int(np.argmin(np.append(squares > edges, False))), FEWEST_PCS)]


def neighbour_graph(
    points: np.ndarray, neighbours: int, rng: np.random.Generator
) -> sparse.coo_array:
    """Each edge once, with its weight. As in scanpy, a cell counts among its own neighbours."""
    neighbours = min(neighbours, len(points))
    if len(points) <= MOST_SEARCHED_IN_FULL:
        nearest = _nearest_others(points, neighbours - 1)
    else:
        nearest = neighbourhoods(points, rng, neighbours)[:, 1:]
    distances = np.column_stack(
        [np.linalg.norm(points[others] - points, axis=1) for others in nearest.T]
    ).astype(float)
    weights = _fuzzy_weights(distances, np.log2(neighbours))
    starts = np.arange(len(points) + 1) * (neighbours - 1)
    directed = sparse.csr_array((weights.ravel(), nearest.ravel(), starts), (len(points),) * 2)
    directed.sort_indices()
    return sparse.triu(directed + directed.T - directed * directed.T, k=1, format="coo")


def _nearest_others(points: np.ndarray, count: int) -> np.ndarray:
    """Points x `count` exact nearest neighbours, in no order."""
    # One product gives |b|² - 2ab, which ranks each row as the distance does.
    left = np.column_stack([points, np.ones(len(points), points.dtype)])
    right = np.vstack([-2 * points.T, (points**2).sum(axis=1)])
    nearest = np.empty((len(points), count), np.int64)
    step = max(1, DISTANCES_AT_ONCE // len(points))
    for start in range(0, len(points), step):
        rows = slice(start, start + step)
        ranks = left[rows] @ right
        np.fill_diagonal(ranks[:, rows], np.inf)
        nearest[rows] = np.argpartition(ranks, count - 1, axis=1)[:, :count]
    return nearest


def _fuzzy_weights(distances: np.ndarray, total: float) -> np.ndarray:
    """exp(-(distance - the least) / width), with each row's width set so that it sums to total."""
    least = np.where(distances > 0, distances, distances.max()).min(axis=1, keepdims=True)
    excess = np.maximum(distances - least, 0)
    # Bisection on the logarithm of the width, from UMAP's lower bound.
    low = np.log(1e-3 * distances.mean(axis=1, keepdims=True) + 1e-30)
    high = low + 12
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        weights = np.exp(-excess / np.exp(middle))
        too_wide = weights.sum(axis=1, keepdims=True) > total
        low, high = np.where(too_wide, low, middle), np.where(too_wide, middle, high)
    return weights
