"""The genes behind an enrichment, their gene sets, and their overlap with other calls."""

from itertools import combinations

import numpy as np
import pandas as pd

from surgepic.epic.gene_model import GeneModel
from surgepic.epic.gls import dfbetas, driver_cutoff
from surgepic.pvalues import LN_10, SIGNIFICANCE

SPECIFIC_SHARE = 0.1
CALLS = ["driver", "associated", "specific"]
GENE_COLUMNS = ["gene_id", "symbol", "chrom", "start"]
DRIVER_COLUMNS = ["cell_type", *GENE_COLUMNS, "dfbetas", "cutoff", *CALLS]
OVERLAP_COLUMNS = ["cell_type", "first", "second", "n_first", "n_second", "n_both", "n_all_three"]
OVERLAP_COLUMNS += ["n_genes", "p", "log10_p"]


def driver_table(
    model: GeneModel,
    genes: pd.DataFrame,
    expression: pd.DataFrame,
    specificity: pd.DataFrame,
    average: np.ndarray,
) -> pd.DataFrame:
    """A row per gene for each cell type in `expression`. All rows are in the model's order."""
    tables = []
    for cell_type, column in expression.items():
        influence = dfbetas(model, column.to_numpy(float), average)
        cutoff = driver_cutoff(len(genes))
        score = specificity[cell_type].to_numpy(float)
        tables.append(
            genes[GENE_COLUMNS].assign(
                cell_type=cell_type,
                dfbetas=influence,
                cutoff=cutoff,
                driver=influence > cutoff,
                associated=genes["p_bonferroni"] < SIGNIFICANCE,
                specific=score > np.nanquantile(score, 1 - SPECIFIC_SHARE),
            )
        )
    return pd.concat(tables)[DRIVER_COLUMNS] if tables else pd.DataFrame(columns=DRIVER_COLUMNS)


def overlap_table(drivers: pd.DataFrame) -> pd.DataFrame:
    """For each cell type and pair of calls, the hypergeometric P(X >= the overlap seen)."""
    from scipy.stats import hypergeom

    rows = []
    for cell_type, genes in drivers.groupby("cell_type", sort=False):
        in_all = genes[CALLS].all(axis=1).sum()
        for first, second in combinations(CALLS, 2):
            sizes = genes[first].sum(), genes[second].sum()
            both = (genes[first] & genes[second]).sum()
            log_p = min(hypergeom.logsf(both - 1, len(genes), *sizes), 0) if both else 0
            counts = (*sizes, both, in_all, len(genes))
            rows.append((cell_type, first, second, *counts, np.exp(log_p), log_p / LN_10))
    return pd.DataFrame(rows, columns=OVERLAP_COLUMNS)
