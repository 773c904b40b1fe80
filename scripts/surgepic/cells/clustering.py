"""Leiden clusters of one donor's cells."""

import random

import igraph
import numpy as np
import pandas as pd

from surgepic.cells.neighbours import neighbour_graph, principal_components, telling_pcs
from surgepic.cells.scaling import ScaledCells

LEIDEN_ITERATIONS = 2
MOST_PCS = 50


def cluster_cells(
    cells: ScaledCells,
    rng: np.random.Generator,
    *,
    resolution: float,
    neighbours: int,
    clustering_pcs: int | str,
) -> np.ndarray:
    """Each cell's cluster, numbered from 0 in order of first appearance."""
    if cells.shape[0] == 1:
        return np.zeros(1, dtype=int)
    points = principal_components(
        cells, MOST_PCS if clustering_pcs == "auto" else int(clustering_pcs), rng
    )
    if clustering_pcs == "auto":
        points = telling_pcs(cells, points)
    edges = neighbour_graph(points, neighbours, rng)
    # igraph has one global random stream.
    igraph.set_random_number_generator(random.Random(int(rng.integers(2**63))))
    pairs = zip(edges.row.tolist(), edges.col.tolist(), strict=True)
    clusters = igraph.Graph(edges.shape[0], list(pairs)).community_leiden(
        "modularity", edges.data.tolist(), resolution, n_iterations=LEIDEN_ITERATIONS
    )
    return pd.factorize(np.array(clusters.membership))[0]
