"""Cohorts whose expression moves between real tissues along each context."""

import numpy as np
import pandas as pd
from scipy import stats

from surgepic.links.profiles import context_positions, expression_profiles


def simulate_cohort(tissues, paths, rng, *, samples=1500):
    """Standardised genes x samples, their means, and samples x contexts.

    Each path names the tissue at a context's low end, middle and high end. The first context is
    skewed, as a rare cell type is.
    """
    contexts = rng.standard_normal((samples, len(paths)))
    contexts[:, 0] = rng.gamma(1, size=samples)
    contexts = (contexts - contexts.mean(axis=0)) / contexts.std(axis=0)
    expression = rng.normal(0, 0.3, (len(tissues), samples))
    for values, path in zip(contexts.T, paths, strict=True):
        knots = np.quantile(values, [0.02, 0.5, 0.98])
        shares = np.array([np.interp(values, knots, row) for row in np.eye(3)])
        expression += tissues[list(path)].to_numpy() @ shares / len(paths)
    means = expression.mean(axis=1)
    return (expression - means[:, None]) / expression.std(axis=1)[:, None], means, contexts


def scan_inputs(gene_ids, expression, means, contexts, *, positions=200):
    """The first three arguments of `prepare_scan`, for a cohort with just the trait's genes."""
    profiles = expression_profiles(expression, contexts, context_positions(contexts, positions))
    return profiles, *cohort_genes(gene_ids, means)


def cohort_genes(gene_ids, means):
    rows = np.arange(len(gene_ids))
    genes = pd.DataFrame({"gene_id": list(gene_ids), "row": rows, "mean_expression": means})
    return genes, pd.Series(rows, genes["gene_id"])


def trait_genes(z, rng):
    start = 300_000 * np.arange(len(z))
    return pd.DataFrame(
        {
            "gene_id": [f"g{number}" for number in range(len(z))],
            "symbol": "",
            "chrom": "1",
            "start": start,
            "end": start + rng.integers(5000, 90_000, len(z)),
            "n_snps": rng.integers(5, 80, len(z)),
            "ld_score": rng.uniform(2, 9, len(z)),
            "chisq": np.nan,
            "log10_p": np.log10(stats.norm.sf(z)),
        }
    )
