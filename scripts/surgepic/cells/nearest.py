"""Each cell's nearest neighbours, in time that grows with the cells and not with their square."""

import warnings

import numpy as np

NEIGHBOURS = 30
CANDIDATES = 4000
PATCH_CELLS = 300
LLOYD_STEPS = 3


def neighbourhoods(
    points: np.ndarray, rng: np.random.Generator, size: int = NEIGHBOURS
) -> np.ndarray:
    """Points x `size` row numbers: each point itself, then the others nearest to it.

    Up to `CANDIDATES` points the search is exact. Beyond, k-means cuts them into patches, and a
    patch is searched against the nearest patches that together hold so many.
    """
    from sklearn.neighbors import NearestNeighbors

    size = min(size, len(points))
    members, centres = _patches(points, rng)
    counts = np.array([len(rows) for rows in members])
    found = np.empty((len(points), size), np.int32)
    for own, centre in zip(members, centres, strict=True):
        order = np.argsort(np.square(centres - centre).sum(axis=1), kind="stable")
        enough = np.searchsorted(counts[order].cumsum(), max(CANDIDATES, size)) + 1
        candidates = np.concatenate([members[patch] for patch in order[:enough]])
        search = NearestNeighbors(n_neighbors=size, algorithm="brute").fit(points[candidates])
        nearest = candidates[search.kneighbors(points[own], return_distance=False)]
        # Among identical points, one need not come first in its own list.
        nearest[np.arange(len(own)), (nearest == own[:, None]).argmax(axis=1)] = nearest[:, 0]
        nearest[:, 0] = own
        found[own] = nearest
    return found


def _patches(points: np.ndarray, rng: np.random.Generator) -> tuple[list[np.ndarray], np.ndarray]:
    if len(points) <= CANDIDATES:
        return [np.arange(len(points))], np.zeros((1, 1))
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    starts = points[rng.choice(len(points), len(points) // PATCH_CELLS, replace=False)]
    # It warns where points repeat and so leave a patch empty, which does no harm.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fit = KMeans(len(starts), init=starts, n_init=1, max_iter=LLOYD_STEPS).fit(points)
    order = np.argsort(fit.labels_, kind="stable")
    filled, firsts = np.unique(fit.labels_[order], return_index=True)
    return np.split(order, firsts[1:]), fit.cluster_centers_[filled]
