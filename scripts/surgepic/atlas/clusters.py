"""Cell types for an atlas that has no labels: scanpy's Leiden clusters, and their marker genes."""

import numpy as np
import pandas as pd

from surgepic.atlas.embedding import graph_of
from surgepic.genome.genes import gene_names, match_genes

CLUSTERED_CELLS = 30_000
VOTERS = 15
MARKERS = 10


def cluster_labels(
    points: np.ndarray, resolution: float, rng: np.random.Generator
) -> pd.Categorical:
    """`cluster_1` is the largest. Beyond a sample, cells take their neighbours' cluster."""
    import scanpy
    from sklearn.neighbors import KNeighborsClassifier

    sample = np.sort(rng.permutation(len(points))[:CLUSTERED_CELLS])
    clusters = np.zeros(len(points), int)
    if len(points) > VOTERS:
        cells = graph_of(points[sample])
        options = {"flavor": "igraph", "n_iterations": 2, "directed": False}
        scanpy.tl.leiden(cells, resolution, random_state=int(rng.integers(2**31)), **options)
        clusters[sample] = cells.obs["leiden"].cat.codes
    if len(others := np.setdiff1d(np.arange(len(points)), sample)):
        voters = KNeighborsClassifier(VOTERS, algorithm="brute")
        clusters[others] = voters.fit(points[sample], clusters[sample]).predict(points[others])
    ranks = np.argsort(np.argsort(-np.bincount(clusters), kind="stable"))
    # Padded, so that they sort by size as text too.
    names = [f"cluster_{rank + 1:0{len(str(len(ranks)))}}" for rank in range(len(ranks))]
    return pd.Categorical.from_codes(ranks[clusters], names)


def marker_genes(
    specificity: pd.DataFrame, genes: pd.DataFrame, annotation: pd.DataFrame | None
) -> list[str]:
    """For each column of t statistics, the names of the genes most raised in that cell type."""
    if annotation is not None:
        known = (
            annotation["symbol"]
            .reset_index(drop=True)
            .reindex(match_genes(genes["gene_id"], annotation))
        )
        unnamed = gene_names(genes) == genes["gene_id"]
        genes = genes.assign(symbol=genes["symbol"].mask(unnamed, known.to_numpy()))
    named = specificity.set_axis(gene_names(genes))
    return [",".join(t[t > 0].nlargest(MARKERS).index) for _, t in named.items()]
