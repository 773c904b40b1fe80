"""The weighted regression of chi-square on LD scores, and its block jackknife.

The model (Finucane et al. 2015) is E[chi²_j] = intercept + N_j sum_c tau_c l(j, c). The baseline
is projected out once, with each block deleted in turn, so that adding any combination of the
further columns to it costs almost nothing.

Arrays of fits have a leading axis of 1 + blocks: the full data, then each deletion.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

COLLINEAR = 1e-10
LEAST_DF = 2


@dataclass(frozen=True)
class Projection:
    """The baseline's fit, and what is left of F further columns once it is removed."""

    baseline: np.ndarray  # fits x B: the coefficients of the baseline alone
    loadings: np.ndarray  # fits x B x F: each further column regressed on the baseline
    gram: np.ndarray  # fits x F x F: products of the further columns' residuals
    moments: np.ndarray  # fits x F: their products with chi-square
    norms: np.ndarray  # F: the further columns' lengths before projection
    intercepts: np.ndarray  # F + 1: in the full data, for each further column and for chi-square


@dataclass(frozen=True)
class Coefficients:
    """P regressions, each on the baseline and one more annotation. Units are h² per variant."""

    added: np.ndarray  # fits x P; NaN where too few blocks tell the annotation from the baseline
    baseline: np.ndarray  # fits x B x P
    df: np.ndarray  # P: the blocks that in effect inform the added coefficient, less one


def regression_weights(
    chi_square: np.ndarray, n: np.ndarray, total_scores: np.ndarray, weight_scores: np.ndarray
) -> np.ndarray:
    """LDSC's weights, against both unequal variance and the counting of one signal many times.

    `total_scores` sums the baseline's LD scores, and `weight_scores` the r² with the variants of
    the regression.
    """
    slope = max((chi_square.mean() - 1) / np.mean(total_scores * n), 0)
    expected = 1 + slope * n * np.maximum(total_scores, 1)
    return 1 / (expected**2 * np.maximum(weight_scores, 1))


def block_edges(variants: int, blocks: int) -> np.ndarray:
    return np.linspace(0, variants, blocks + 1).astype(int)


def project(
    chi_square: np.ndarray,
    n: np.ndarray,
    weights: np.ndarray,
    baseline: np.ndarray,
    further: np.ndarray,
    *,
    blocks: int,
) -> Projection:
    """Both arrays of LD scores are variants x columns, with the variants in genome order."""
    products = []
    for start, stop in pairwise(block_edges(len(n), blocks)):
        rows = slice(start, stop)
        design = np.column_stack(
            [
                np.ones(stop - start),
                n[rows, None] * baseline[rows],
                n[rows, None] * further[rows],
                chi_square[rows],
            ]
        )
        design *= np.sqrt(weights[rows, None])
        products.append(design.T @ design)
    total = np.sum(products, axis=0)
    fits = np.concatenate([total[None], total - np.array(products)])

    fixed, rest = slice(1 + baseline.shape[1]), slice(1 + baseline.shape[1], None)
    solved = _solve(fits[:, fixed, fixed], fits[:, fixed, rest])
    residual = fits[:, rest, rest] - fits[:, rest, fixed] @ solved
    return Projection(
        baseline=solved[:, 1:, -1],
        loadings=solved[:, 1:, :-1],
        gram=residual[:, :-1, :-1],
        moments=residual[:, :-1, -1],
        norms=np.sqrt(np.diag(total)[rest][:-1]),
        intercepts=solved[0, 0],
    )


def add_each(projection: Projection, combinations: np.ndarray) -> Coefficients:
    """Add to the baseline, one at a time, the annotations `further @ combinations` (F x P)."""
    length = np.einsum("fp,jfp->jp", combinations, projection.gram @ combinations)
    spanned = (length <= COLLINEAR * (projection.norms @ np.abs(combinations)) ** 2).any(axis=0)
    length[:, spanned] = np.nan
    information = length[0] - length[1:]
    df = information.sum(axis=0) ** 2 / (information**2).sum(axis=0) - 1
    added = projection.moments @ combinations / np.where(df >= LEAST_DF, length, np.nan)
    shift = (projection.loadings @ combinations) * added[:, None, :]
    return Coefficients(added, projection.baseline[:, :, None] - shift, df)


def jackknife_covariance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The covariance of two statistics, from their values in every fit."""
    blocks = len(first) - 1
    deviations = (first[1:] - first[1:].mean(axis=0)) * (second[1:] - second[1:].mean(axis=0))
    return deviations.sum(axis=0) * (blocks - 1) / blocks


def jackknife_error(statistic: np.ndarray) -> np.ndarray:
    return np.sqrt(jackknife_covariance(statistic, statistic))


def _solve(grams: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Least squares that tolerates collinear columns, whatever their units."""
    scale = np.sqrt(np.diag(grams[0]))[:, None]
    scale[scale == 0] = 1
    inverse = np.linalg.pinv(grams / (scale * scale.T), rcond=COLLINEAR, hermitian=True)
    return inverse @ (right / scale) / scale
