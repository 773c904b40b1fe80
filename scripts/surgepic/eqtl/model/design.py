"""Samples collapsed to donor-level sums.

Genotype is constant within a donor, so a scan never needs the samples again once it has these
sums. Throughout the subpackage, a donor's *terms* are Z = [1, U_1, ..., U_K]: the intercept and
the contexts. A variant multiplies each term, and a donor may have a random effect on each.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from surgepic.errors import InputError
from surgepic.matrices import RANK_TOLERANCE, covariate_basis, require_finite

LARGEST_MEAN, LARGEST_SD = 0.5, 2  # of a context; wide, so that draws from N(0, 1) pass


@dataclass(frozen=True)
class GeneSums:
    """One gene's expression y, after the covariates are projected out."""

    by_term: np.ndarray  # Z'y: donors x terms
    squares: float  # y'y


class Design:
    """What all genes share: covariates, contexts, and which donor gave each sample.

    Args:
        donors: for each sample, the index of its donor. Every index up to the largest is used.
        covariates: samples x L, of any rank. An intercept and the contexts are added.
        contexts: samples x K, each with mean 0 and unit variance. K is 0 for standard eQTLs.
        basis: the `covariate_basis` of both, for designs that share it.
    """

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
        self.n_samples, self.n_terms = terms.shape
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

    def gene_sums(self, expression: np.ndarray) -> list[GeneSums]:
        """The sums of each row of a genes x samples block."""
        values = np.asarray(expression, dtype=float)
        require_finite(values, "expression values")
        fitted = values @ self.basis
        squares = np.vecdot(values, values) - np.vecdot(fitted, fitted)
        by_term = self._collapse(values.T) - self.cross @ fitted.T
        return [GeneSums(by_term[..., gene], squares[gene]) for gene in range(len(values))]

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
