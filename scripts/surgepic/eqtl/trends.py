"""Interactions in which the eQTL simply grows where the gene is higher.

A constant fold change looks so on any scale but the logarithm of the mean, such as log(1 + count).
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from surgepic.eqtl.cis import BLOCK_VALUES, Analysis, Chromosome

LEAST_TREND = 2  # in standard errors of a correlation

Trends = dict[tuple[str, str], float]


def expression_trends(chromosome: Chromosome, analyses: Sequence[Analysis]) -> Trends:
    """For each gene and context, whether expression rises (1), falls (-1) or does neither (0)."""
    trends: Trends = {}
    for analysis in analyses:
        genes, contexts = chromosome.genes, analysis.scan.design.terms[:, 1:]
        genes = genes if analysis.genes is None else genes[genes["row"].isin(analysis.genes)]
        size = max(BLOCK_VALUES // len(contexts), 1)
        for start in range(0, len(genes), size):
            block = genes.iloc[start : start + size]
            values = chromosome.expression(block["row"].to_numpy())
            values = values if analysis.samples is None else values[:, analysis.samples]
            sums, errors = values @ contexts, values.std(axis=1) * np.sqrt(len(contexts))
            signs = np.sign(sums) * (np.abs(sums) > LEAST_TREND * errors[:, None])
            keys = pd.MultiIndex.from_product([block["gene_id"], analysis.contexts])
            trends |= dict(zip(keys, signs.ravel(), strict=True))
    return trends


def follows_expression(leads: pd.DataFrame, trends: Trends) -> pd.Series:
    """For each row of a table of leads, or missing where there was no test."""
    trend = [trends[key] for key in zip(leads["gene_id"], leads["context"], strict=True)]
    growth = leads["beta"] * leads["beta_main"] * trend
    return (growth > 0).astype("boolean").mask(growth.isna())
