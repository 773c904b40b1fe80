"""The gene-gene correlation P: its table, and the matrix for a subset of genes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

FURTHEST = 5_000_000  # bases between two genes that may be correlated
COLUMN_TYPES = {"test": str, "gene_1": str, "gene_2": str, "correlation": float}

# The numbers of two genes, the earlier first, and the correlation of their statistics.
Pair = tuple[int, int, float]


def correlation_table(genes: pd.DataFrame, pairs: Mapping[str, Sequence[Pair]]) -> pd.DataFrame:
    """Above-diagonal entries of P for each test, for one chromosome's genes in order of position.

    Each comes from a window of its own, so together they need not be positive definite.
    """
    ids, start, end = (genes[name].to_numpy() for name in ("gene_id", "start", "end"))
    parts = [no_correlation()]
    for test, listed in pairs.items():
        near = [pair for pair in listed if start[pair[1]] - end[pair[0]] <= FURTHEST]
        if near:
            one, other, values = map(np.array, zip(*near, strict=True))
            entries = {"gene_1": ids[one], "gene_2": ids[other], "correlation": values}
            parts.append(pd.DataFrame({"test": test} | entries))
    return pd.concat(parts, ignore_index=True)


def no_correlation() -> pd.DataFrame:
    return pd.DataFrame(columns=list(COLUMN_TYPES)).astype(COLUMN_TYPES)


def correlation_matrix(table: pd.DataFrame, gene_ids: pd.Series, *, test: str) -> sparse.csr_array:
    """P among the given genes, in their order, from a `correlation_table`."""
    entries = table[table["test"] == test]
    index = pd.Index(gene_ids)
    one, other = index.get_indexer(entries["gene_1"]), index.get_indexer(entries["gene_2"])
    values = entries["correlation"].to_numpy()
    both = (one >= 0) & (other >= 0) & (values != 0)
    upper = sparse.csr_array((values[both], (one[both], other[both])), shape=(len(index),) * 2)
    return (upper + upper.T + sparse.eye_array(len(index))).tocsr()


def independent_runs(correlation: sparse.csr_array) -> Iterator[slice]:
    """The diagonal blocks of P: runs of genes that are correlated with no gene outside."""
    rows, columns = correlation.nonzero()
    genes = np.arange(correlation.shape[0])
    reach = genes.copy()
    np.maximum.at(reach, rows, columns)
    stops = np.flatnonzero(np.maximum.accumulate(reach) == genes) + 1
    return (slice(start, stop) for start, stop in pairwise([0, *stops]))
