"""One gene's mixed model at fixed variance ratios, and the regression of variants within it.

The model is y ~ N(X a + W b, s^2 V). Donor d's block of V is I + Z_d diag(r) Z_d', where the
*ratios* r are the terms' random-effect variances over s^2. Z_j (samples x donors) holds term j
alone. A variant's columns are W = genotype x Z. With P, which weighs by V^-1 and projects X out,

    Z'PZ = blockdiag(G_d) - F F',    G_d = Z_d' V_d^-1 Z_d,    F = Z' V^-1 X (X' V^-1 X)^(-1/2),

so W'PW and W'Py are products of the genotypes with arrays that have a row per donor. For counts,
each row of y, X and Z is first multiplied by the root of its weight; nothing else differs.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from surgepic.eqtl.model.design import Design, GeneSums, inverse_root, turned_sums
from surgepic.eqtl.model.genotypes import Genotypes
from surgepic.eqtl.model.inversion import invert_information
from surgepic.symmetric import invert_each

CACHED_VALUES = 2**15  # arrays of variants x terms x donors are made in pieces of this size
LEAST_RESIDUAL_SHARE = 1e-12


class WeightedGene:
    """A gene's sums, weighted for the ratios of the first `len(ratios)` terms."""

    def __init__(self, design: Design, gene: GeneSums, ratios: np.ndarray) -> None:
        self.design = design
        random, rank, within = len(ratios), design.columns.rank, gene.cross.shape[2]
        sums = np.concatenate([gene.cross, gene.by_term[..., None], gene.gram], axis=2)

        # Woodbury: V_d^-1 = I - Z_d M_d Z_d', where M_d is `shrinkage`.
        scale = np.sqrt(np.outer(ratios, ratios))
        shrinkage = scale * invert_each(np.eye(random) + scale * gene.gram[:, :random, :random])
        absorbed = shrinkage @ sums[:, :random]
        taken = gene.gram[:, :, :random] @ absorbed
        # What that takes from the products of [B S y].
        flat, b = (design.n_donors * random, sums.shape[2]), gene.of_donors
        own = (sums[:, :random].reshape(flat).T @ absorbed.reshape(flat))[
            : within + 1, : within + 1
        ]
        across = b.T @ taken[:, 0, : within + 1]
        lost = np.block([[b.T * taken[:, 0, within + 1] @ b, across], [across.T, own]])
        sums -= taken

        root = inverse_root(np.eye(rank) - lost[:rank, :rank])
        explained = -lost[:rank, rank] @ root
        self.gram = sums[..., within + 1 :].copy()  # G_d: donors x terms x terms
        b, cross = turned_sums(b, self.gram, sums[..., :within], root)
        self.by_donor = np.empty((design.n_donors, design.n_terms, rank))
        np.multiply(self.gram[:, :, :1], b[:, None], out=self.by_donor[..., : rank - within])
        self.by_donor[..., rank - within :] = cross
        self.loadings = self.by_donor.transpose(1, 0, 2)  # F: terms x donors x rank
        self.scores = sums[..., within].T - self.loadings @ explained  # Z'Py: terms x donors
        self.squares = gene.squares - lost[rank, rank] - explained @ explained  # y'Py

    @cached_property
    def projected_gram(self) -> np.ndarray:
        """B_d, the diagonal blocks of Z'PZ: donors x terms x terms."""
        return self.gram - np.vecdot(self.by_donor[:, None], self.by_donor[:, :, None])

    @cached_property
    def typical_inverse(self) -> np.ndarray:
        """The inverse of sum B_d, the mean information of independent genotypes of variance 1."""
        raw = np.einsum("dkk->k", self.gram)
        return invert_information(self.projected_gram.sum(axis=0)[None], raw[None])[0][0]


class Regression:
    """Generalised least squares of one gene on each variant's main effect and interactions."""

    def __init__(self, gene: WeightedGene, genotypes: Genotypes) -> None:
        self.gene, self.genotypes = gene, genotypes
        n_terms, _, rank = gene.loadings.shape
        # One wide product is a third faster than one for each term.
        flat, first = gene.by_donor.reshape(len(gene.gram), -1), rank * genotypes.permuted
        overlap = np.empty((len(genotypes.main), n_terms * rank))
        np.matmul(genotypes.main, flat[:, :first], out=overlap[:, :first])
        np.matmul(genotypes.interacting, flat[:, first:], out=overlap[:, first:])
        by_variant = overlap.reshape(-1, n_terms, rank)
        self.overlap = by_variant.transpose(1, 0, 2)  # W'V^-1 X, whitened: terms x variants x rank

        self.raw_information = weighted_gram(gene.gram, genotypes)  # W'V^-1 W
        self.information = self.raw_information - np.vecdot(
            by_variant[:, None], by_variant[:, :, None]
        )  # W'PW
        self.inverse, self.estimable, self.rank = invert_information(  # C = (W'PW)^-1
            self.information, np.einsum("vkk->vk", self.raw_information)
        )
        self.scores = np.column_stack(  # W'Py
            [genotypes.main @ gene.scores[0], genotypes.interacting @ gene.scores[1:].T]
        )
        self.beta = np.einsum("vkl,vl->vk", self.inverse, self.scores)  # b: variants x terms
        self.squares = np.maximum(  # q = (y - W b)'P(y - W b)
            gene.squares - np.vecdot(self.scores, self.beta), LEAST_RESIDUAL_SHARE * gene.squares
        )

    @property
    def unscaled_variance(self) -> np.ndarray:
        """Each effect's variance over s^2, or NaN if it cannot be estimated: variants x terms."""
        return np.where(self.estimable, np.einsum("vkk->vk", self.inverse), np.nan)

    def residual_scores(self, n_terms: int) -> Iterator[tuple[slice, np.ndarray]]:
        """Z'P(y - W b) for the first terms, as runs of variants: variants x n_terms x donors."""
        gene, beta = self.gene, self.beta
        n_donors = len(gene.gram)
        gram = gene.gram.transpose(2, 1, 0)[:, :n_terms].reshape(beta.shape[1], -1)
        loadings = gene.loadings[:n_terms].reshape(n_terms * n_donors, -1)
        # The column of ones adds the scores within the same product.
        fixed = np.column_stack([loadings, gene.scores[:n_terms].ravel()]).T
        refitted = np.column_stack(
            [np.einsum("vk,kvp->vp", beta, self.overlap), np.ones(len(beta))]
        )

        size = max(min(3 * n_terms, 16), CACHED_VALUES // (n_terms * n_donors))
        for start in range(0, len(beta), size):
            run = slice(start, start + size)
            genotypes = self.genotypes.take(run)
            residuals = (refitted[run] @ fixed).reshape(-1, n_terms, n_donors)
            fitted = (beta[run] @ gram).reshape(residuals.shape)
            fitted *= genotypes.interacting[:, None]
            residuals -= fitted
            if genotypes.permuted:
                swapped = (genotypes.main - genotypes.interacting) * beta[run, :1]
                residuals -= swapped[:, None] * gram[0].reshape(n_terms, n_donors)
            yield run, residuals


def weighted_gram(gram: np.ndarray, genotypes: Genotypes) -> np.ndarray:
    """Donors' blocks, times their genotypes on both sides and summed: variants x terms x terms."""
    products = genotypes.interacting_squared @ gram.reshape(len(gram), -1)
    products = products.reshape(-1, *gram.shape[1:])
    if genotypes.permuted:
        products[:, 0] = products[:, :, 0] = genotypes.product @ gram[:, 0]
        products[:, 0, 0] = genotypes.main_squared @ gram[:, 0, 0]
    return products
