"""How a variant's fit changes with each variance ratio r_j, in the symbols of `mixed_model`.

For one j, let u = Z_j'Py (donors) and A = Z_j'PW (donors x terms). The donors' residual scores are
e = u - A b. From dP/dr_j = -P Z_j Z_j'P,

    dq/dr_j = -e'e        `squares`: variants x random terms
    db/dr_j = -C A'e      A'e is `products`: variants x random terms x terms
"""

import numpy as np

from surgepic.eqtl.model.inversion import RIDGE
from surgepic.eqtl.model.mixed_model import Regression


def residual_sums(fit: Regression, random: int) -> tuple[np.ndarray, np.ndarray]:
    """e'e exactly, and A'e with Z'PZ cut down to its diagonal blocks B_d."""
    blocks = np.ascontiguousarray(fit.gene.projected_gram[:, :random].transpose(1, 0, 2))
    squares, products = np.empty((len(fit.beta), random)), np.empty((random, *fit.beta.shape))
    for run, scores in fit.residual_scores(random):
        genotypes = fit.genotypes.take(run)
        squares[run] = np.vecdot(scores, scores)
        by_term = scores.transpose(1, 0, 2)
        np.matmul(by_term * genotypes.interacting, blocks, out=products[:, run])
        if genotypes.permuted:
            products[:, run, :1] = (by_term * genotypes.main) @ blocks[..., :1]
    return squares, products.transpose(1, 0, 2)


def quick_residual_sums(fit: Regression, random: int) -> tuple[np.ndarray, np.ndarray]:
    """e'e = u'u - b'(A'u + A'e) and A'e = A'u - A'A b, several times faster without forming e.

    Only A'A is approximate, so this is close where b is small and the terms are far from collinear.
    Let H = W'PW and R = W'V^-1 W. Each column k of A is taken as H_jk / H_jj times column j, plus a
    remainder orthogonal to all else. Sizes come from Z_j'V^-1 W, which leaves X out, and whose
    columns have the squared `norms` m:

        A'A ~ h outer(H[j], H[j]) / H_jj + diag(m - h R[j]^2 / R_jj),    h = m_j / R_jj
    """
    gene, genotypes = fit.gene, fit.genotypes
    scores, gram = gene.scores[:random], gene.gram[:, :random]
    linear = _sum_over_donors(gram * scores.T[..., None], genotypes.main, genotypes.interacting)
    through_covariates = (scores[:, None] @ gene.loadings[:random])[:, 0]
    linear -= (fit.overlap @ through_covariates.T).transpose(1, 2, 0)  # A'u

    norms = _sum_over_donors(gram**2, genotypes.main_squared, genotypes.interacting_squared)
    raw, information = fit.raw_information[:, :random], fit.information[:, :random]
    jj = np.s_[:, np.arange(random), np.arange(random), None]
    raw_own, own = (values[jj] + RIDGE * (1 + raw[jj]) for values in (raw, information))
    precision = norms[jj] / raw_own  # h
    products = linear - precision * fit.scores[:, :random, None] / own * information  # H b = W'Py
    products -= (norms - precision / raw_own * raw**2) * fit.beta[:, None]
    squares = np.vecdot(scores, scores) - np.einsum("vjk,vk->vj", linear + products, fit.beta)
    return squares, products


def _sum_over_donors(blocks: np.ndarray, main: np.ndarray, interacting: np.ndarray) -> np.ndarray:
    """Donors x j x k blocks, weighted by the genotypes of term k: variants x j x k."""
    sums = (interacting @ blocks.reshape(len(blocks), -1)).reshape(-1, *blocks.shape[1:])
    if main is not interacting:
        sums[..., 0] = main @ blocks[..., 0]
    return sums
