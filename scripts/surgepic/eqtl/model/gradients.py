"""How a variant's fit changes with each variance ratio j.

It depends on the donors' residual scores e_j = Z_j'P(y - W b) through two sums. Both functions
return them: e_j'e_j (variants x random terms) and W'PZ_j e_j (variants x random terms x terms).
"""

import numpy as np

from surgepic.eqtl.model.inversion import RIDGE
from surgepic.eqtl.model.mixed_model import Regression


def residual_sums(fit: Regression, random: int) -> tuple[np.ndarray, np.ndarray]:
    """The sums from the residuals themselves. The second uses the diagonal blocks of Z'PZ."""
    blocks = np.ascontiguousarray(fit.gene.projected_gram[:, :random].transpose(1, 0, 2))
    squares, pulls = np.empty((len(fit.beta), random)), np.empty((random, *fit.beta.shape))
    for run, scores in fit.residual_scores(random):
        genotypes = fit.genotypes.take(run)
        squares[run] = np.vecdot(scores, scores)
        by_term = scores.transpose(1, 0, 2)
        np.matmul(by_term * genotypes.interacting, blocks, out=pulls[:, run])
        if genotypes.permuted:
            pulls[:, run, :1] = (by_term * genotypes.main) @ blocks[..., :1]
    return squares, pulls.transpose(1, 0, 2)


def quick_residual_sums(fit: Regression, random: int) -> tuple[np.ndarray, np.ndarray]:
    """The sums without forming residuals, which is several times faster.

    In the parts that are quadratic in b, column k of Z_j'PW is taken as a multiple of column j
    plus a remainder that is uncorrelated with the other columns. That is close where b is small.
    """
    gene, genotypes = fit.gene, fit.genotypes
    scores, gram = gene.scores[:random], gene.gram[:, :random]
    linear = _sum_over_donors(gram * scores.T[..., None], genotypes.main, genotypes.interacting)
    through_covariates = (scores[:, None] @ gene.loadings[:random])[:, 0]
    linear -= (fit.overlap @ through_covariates.T).transpose(1, 2, 0)

    squares = _sum_over_donors(gram**2, genotypes.main_squared, genotypes.interacting_squared)
    raw, information = fit.raw_information[:, :random], fit.information[:, :random]
    raw_own, own = (
        _own_term(values) + RIDGE * (1 + _own_term(raw)) for values in (raw, information)
    )
    reach = _own_term(squares) / raw_own
    pulls = linear - reach * fit.scores[:, :random, None] / own * information
    pulls -= (squares - reach / raw_own * raw**2) * fit.beta[:, None]
    return np.vecdot(scores, scores) - np.einsum("vjk,vk->vj", linear + pulls, fit.beta), pulls


def _sum_over_donors(blocks: np.ndarray, main: np.ndarray, interacting: np.ndarray) -> np.ndarray:
    """Donors x j x k blocks, weighted by the genotypes of term k: variants x j x k."""
    sums = (interacting @ blocks.reshape(len(blocks), -1)).reshape(-1, *blocks.shape[1:])
    if main is not interacting:
        sums[..., 0] = main @ blocks[..., 0]
    return sums


def _own_term(values: np.ndarray) -> np.ndarray:
    """The entries of variants x j x k where k is j: variants x j x 1."""
    return np.diagonal(values, axis1=1, axis2=2)[..., None]
