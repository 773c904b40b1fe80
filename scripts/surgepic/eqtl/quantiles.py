"""Quantiles of pair-level p-values, from counts that shards can add up."""

from collections import defaultdict

import numpy as np
import pandas as pd

from surgepic.eqtl.cis import GeneTests
from surgepic.ledger import TESTED

BIN_WIDTH = 0.002  # of log(1 - log10 p)
BINS = 8000  # enough for -log10 p up to 8 million
POINTS = 200


class PValueCounts:
    """A fine histogram of p-values for each context."""

    def __init__(self) -> None:
        self._counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(BINS, dtype=int))

    def add(self, tests: GeneTests) -> None:
        if tests.status == TESTED:
            bins = (np.log1p(-tests.columns["log10_p"]) / BIN_WIDTH).astype(int)
            np.add.at(self._counts[tests.context], np.minimum(bins, BINS - 1), 1)

    def table(self) -> pd.DataFrame:
        """The filled bins: `context bin count`."""
        counts = np.array(list(self._counts.values()), dtype=int).reshape(-1, BINS)
        contexts, bins = np.nonzero(counts)
        names = np.array(list(self._counts), dtype=object)
        return pd.DataFrame({"context": names[contexts], "bin": bins, "count": counts[counts > 0]})


def quantile_table(counts: pd.DataFrame) -> pd.DataFrame:
    """Expected and observed -log10 p at log-spaced ranks, from `kind context run bin count`.

    The permuted runs are pooled.
    """
    pooled = counts.assign(run=np.where(counts["run"] == "real", "real", "permuted"))
    keys, rows = ["kind", "context", "run"], []
    for key, part in pooled.groupby(keys, sort=False):
        by_bin = part.groupby("bin")["count"].sum().sort_index(ascending=False)
        total = by_bin.sum()
        ranks = np.unique(np.geomspace(1, total, POINTS).round())
        bins = by_bin.index.to_numpy()[np.searchsorted(by_bin.cumsum(), ranks)]
        expected, observed = -np.log10(ranks / (total + 1)), np.expm1((bins + 0.5) * BIN_WIDTH)
        rows += [(*key, total, *point) for point in zip(expected, observed, strict=True)]
    return pd.DataFrame(rows, columns=[*keys, "n_pairs", "expected", "observed"])
