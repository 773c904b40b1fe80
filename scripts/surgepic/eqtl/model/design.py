"""Samples collapsed to donor-level sums.

Genotype is constant within a donor, so a scan never needs the samples again once it has these
sums. Throughout the subpackage, a donor's *terms* are Z = [1, U_1, ..., U_K]: the intercept and
the contexts. A variant multiplies each term, and a donor may have a random effect on each.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from surgepic.count_model.fit import CountFitter, Working, weighted_products
from surgepic.errors import InputError
from surgepic.matrices import RANK_TOLERANCE, covariate_basis, require_finite

BLOCK_VALUES = 2**22
LARGEST_MEAN, LARGEST_SD = 0.5, 2  # of a context; wide, so that draws from N(0, 1) pass


@dataclass(frozen=True)
class GeneSums:
    """One gene's expression y, after the covariates are projected out."""

    by_term: np.ndarray  # Z'y: donors x terms
    squares: float  # y'y
    # The design's own, unless the gene has weights.
    gram: np.ndarray
    cross: np.ndarray
    doubt: np.ndarray | None = None  # by term: the slope of `Working.doubt` on it
    fits: dict[Any, Any] = field(default_factory=dict)  # without a variant, by their fitter


class Design:
    """What all genes share: covariates, contexts, and which donor gave each sample.

    Args:
        donors: for each sample, the index of its donor. Every index up to the largest is used.
        covariates: samples x L, of any rank. An intercept and the contexts are added.
        contexts: samples x K, each with mean 0 and unit variance. K is 0 for standard eQTLs.
        basis: the `covariate_basis` of both, for designs that share it.
    """

    fitter: CountFitter | None = None  # a scan of counts sets it

    def __init__(
        self,
        donors: np.ndarray,
        covariates: np.ndarray,
        contexts: np.ndarray,
        basis: np.ndarray | None = None,
    ) -> None:
        require_finite(contexts, "contexts")
        _require_standardised(contexts)
        terms = np.column_stack([np.ones(len(donors)), contexts])
        self.terms, (self.n_samples, self.n_terms) = terms, terms.shape
        self.counts = np.bincount(donors)
        self.n_donors = len(self.counts)
        if basis is None:
            basis = covariate_basis(np.column_stack([covariates, contexts]))
        self.basis = basis
        self.residual_df = self.n_samples - self.basis.shape[1]

        columns = donors[:, None] * self.n_terms + np.arange(self.n_terms)
        starts = np.arange(self.n_samples + 1) * self.n_terms
        self._sum_by_term = sparse.csr_array((terms.ravel(), columns.ravel(), starts)).T
        self.gram = self._collapse(terms)  # Z'Z: donors x terms x terms
        self.cross = self._collapse(self.basis)  # Z'X: donors x terms x rank

    @property
    def block(self) -> int:
        """The most genes to give at a time."""
        widest = max(self.n_samples, self.n_donors * self.n_terms)
        return self.fitter.block if self.fitter else max(BLOCK_VALUES // widest, 1)

    def gene_sums(self, expression: np.ndarray) -> list[GeneSums]:
        """The sums of each row of a genes x samples block."""
        return list(self.each_gene(expression))

    def each_gene(
        self, expression: np.ndarray, samples: np.ndarray | None = None
    ) -> Iterator[GeneSums]:
        """As `gene_sums`, one at a time. `samples` are the block's columns that the design has."""
        if self.fitter:
            yield from self.weighted_sums(self.fitter.fit(expression))
            return
        values = np.asarray(expression if samples is None else expression.take(samples, 1), float)
        require_finite(values, "expression values")
        fitted = values @ self.basis
        squares = np.vecdot(values, values) - np.vecdot(fitted, fitted)
        by_term = self._collapse(values.T) - self.cross @ fitted.T
        for gene in range(len(values)):
            yield GeneSums(by_term[..., gene], squares[gene], self.gram, self.cross)

    def weighted_sums(self, working: Working) -> Iterator[GeneSums]:
        """With L L' = X'WX, the columns of X inv(L)' are orthonormal under the gene's weights."""
        rank = self.basis.shape[1]
        products = weighted_products(working.weights, self.basis)
        # A covariate can lie wholly in samples that have no weight.
        products += np.eye(rank) * 1e-10 * np.trace(products, axis1=1, axis2=2)[:, None, None]
        roots = np.linalg.inv(np.linalg.cholesky(products)).mT
        weighted = working.weights * working.response
        fitted = ((weighted @ self.basis)[:, None] @ roots)[:, 0]
        squares = np.vecdot(weighted, working.response) - np.vecdot(fitted, fitted)
        squares += working.shortfall
        doubts = [None] * len(squares)
        if self.fitter and (ambient := self.fitter.exposure.ambient):
            inverses = np.linalg.pinv(
                weighted_products(working.weights, self.terms), hermitian=True
            )
            doubts = np.matvec(inverses, (working.weights * working.doubt(ambient)) @ self.terms)
        columns = np.column_stack([self.basis, self.terms, np.empty(self.n_samples)])
        weighing = self._sum_by_term.copy()
        for gene, weights in enumerate(working.weights):
            weighing.data = (self.terms * weights[:, None]).ravel()
            columns[:, -1] = working.response[gene]
            sums = weighing @ columns
            cross = sums[:, :rank] @ roots[gene]
            by_term = sums[:, -1] - cross @ fitted[gene]
            shape = self.n_donors, self.n_terms, -1
            gram = sums[:, rank:-1].reshape(shape)
            by_term, cross = by_term.reshape(shape[:2]), cross.reshape(shape)
            yield GeneSums(by_term, squares[gene], gram, cross, doubts[gene])

    def within_donor_df(self) -> int:
        """Degrees of freedom left to tell noise from donor effects."""
        donor_means = self.cross[:, 0] / np.sqrt(self.counts)[:, None]
        donor_level = np.linalg.svd(donor_means, compute_uv=False) > 1 - RANK_TOLERANCE
        return int(self.residual_df - self.n_donors + donor_level.sum())

    def _collapse(self, values: np.ndarray) -> np.ndarray:
        return (self._sum_by_term @ values).reshape(self.n_donors, self.n_terms, -1)


def _require_standardised(contexts: np.ndarray) -> None:
    for mean, sd in zip(contexts.mean(axis=0), contexts.std(axis=0), strict=True):
        if abs(mean) > LARGEST_MEAN or not 1 / LARGEST_SD < sd < LARGEST_SD:
            raise InputError(
                f"A context has mean {mean:.3g} and SD {sd:.3g}. Scale each to mean 0 and SD 1."
            )
