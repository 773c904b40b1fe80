"""Samples collapsed to donor-level sums.

Genotype is constant within a donor, so a scan never needs the samples again once it has these
sums. Throughout the subpackage, a donor's *terms* are Z = [1, U_1, ..., U_K]: the intercept and
the contexts. A variant multiplies each term, and a donor may have a random effect on each.

The covariates are X = [B S], as in `Columns`. A donor's Z'B is its Z'1 times its row of B, so only
Z'S is kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import linalg

from surgepic.count_model.columns import Columns, weighted_products
from surgepic.count_model.fit import CountFitter, Working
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
    gram: np.ndarray  # Z'Z: donors x terms x terms
    cross: np.ndarray  # Z'S: donors x terms x columns
    of_donors: np.ndarray  # B
    doubt: np.ndarray | None = None  # by term: the slope of `Working.doubt` on it
    counts: np.ndarray | None = None  # as given, for a fit around a lead variant
    fits: dict[Any, Any] = field(default_factory=dict)  # without a variant, by their fitter

    def summed_covariates(self) -> np.ndarray:
        """1'X by donor: donors x rank."""
        between = self.gram[:, 0, :1] * self.of_donors
        return np.hstack([between, self.cross[:, 0]]) if self.cross.size else between


class Design:
    """What all genes share: covariates, contexts, and which donor gave each sample.

    Args:
        donors: for each sample, the index of its donor. Every index up to the largest is used.
        covariates: samples x L, of any rank. An intercept and the contexts are added.
        contexts: samples x K, each with mean 0 and unit variance. K is 0 for standard eQTLs.
        columns: those of both, for designs that share it.
    """

    fitter: CountFitter | None = None  # a scan of counts sets it

    def __init__(
        self,
        donors: np.ndarray,
        covariates: np.ndarray,
        contexts: np.ndarray,
        columns: Columns | None = None,
    ) -> None:
        require_finite(contexts, "contexts")
        _require_standardised(contexts)
        terms = np.column_stack([np.ones(len(donors)), contexts])
        self.terms, (self.n_samples, self.n_terms) = terms, terms.shape
        self.donors, self.largest_terms = donors, np.abs(terms).max(axis=0)
        x = columns or Columns(covariate_basis(np.column_stack([covariates, contexts])), donors)
        self.columns, self.basis, self.counts = x, x.basis, x.counts
        self.n_donors, self.residual_df = len(x.counts), self.n_samples - x.rank
        even = np.ones((1, self.n_samples))
        gram, cross = (x.sums(even, values, terms)[0] for values in (terms, x.of_samples))
        self.blank = GeneSums(np.zeros(gram.shape[:2]), 0, gram, cross, x.of_donors)  # of y = 0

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
            genes = self.weighted_sums(self.fitter.fit(expression))
            for counts, gene in zip(expression, genes, strict=True):
                yield replace(gene, counts=counts)
            return
        values = np.asarray(expression if samples is None else expression.take(samples, 1), float)
        require_finite(values, "expression values")
        x, blank = self.columns, self.blank
        values = values - x.times(x.scores(values))
        for sums, squares in zip(
            x.sums(values, self.terms), np.vecdot(values, values), strict=True
        ):
            yield GeneSums(sums, squares, blank.gram, blank.cross, blank.of_donors)

    def weighted_sums(self, working: Working) -> Iterator[GeneSums]:
        """With L L' = X'WX, the columns of X inv(L)' are orthonormal under the gene's weights.

        As inv(L)' is triangular, the first of them are still the donors' own.
        """
        x, weights = self.columns, working.weights
        gram, cross = (x.sums(weights, v, self.terms) for v in (self.terms, x.of_samples))
        products = x.assembled(
            gram[..., 0, 0], cross[:, :, 0], weighted_products(weights, x.of_samples)
        )
        # A covariate can lie wholly in samples that have no weight.
        products += np.eye(x.rank) * 1e-10 * np.trace(products, axis1=1, axis2=2)[:, None, None]
        weighted = weights * working.response
        scores, by_term = x.scores(weighted), x.sums(weighted, self.terms)
        squares = np.vecdot(weighted, working.response) + working.shortfall
        doubts = [None] * len(squares)
        if self.fitter and (ambient := self.fitter.exposure.ambient):
            inverses = np.linalg.pinv(gram.sum(axis=1), hermitian=True)
            doubts = np.matvec(inverses, (weights * working.doubt(ambient)) @ self.terms)
        for gene, own in enumerate(gram):
            root = inverse_root(products[gene])
            of_donors, turned = turned_sums(x.of_donors, own, cross[gene], root)
            fitted = scores[gene] @ root
            between, within = np.split(fitted, [of_donors.shape[1]])
            left = by_term[gene] - own[:, 0] * (of_donors @ between)[:, None] - turned @ within
            unexplained = squares[gene] - fitted @ fitted
            yield GeneSums(left, unexplained, own, turned, of_donors, doubts[gene])

    def within_donor_df(self) -> int:
        """Degrees of freedom left to tell noise from donor effects."""
        donor_means = self.blank.summed_covariates() / np.sqrt(self.counts)[:, None]
        donor_level = np.linalg.svd(donor_means, compute_uv=False) > 1 - RANK_TOLERANCE
        return int(self.residual_df - self.n_donors + donor_level.sum())


def inverse_root(products: np.ndarray) -> np.ndarray:
    """inv(L)', for L L' = `products`."""
    return linalg.lapack.dtrtri(np.linalg.cholesky(products).T)[0]


def turned_sums(
    of_donors: np.ndarray, gram: np.ndarray, cross: np.ndarray, root: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """B and Z'S of the columns X `root`, which is upper triangular."""
    count = of_donors.shape[1]
    mixed = of_donors @ root[:count]
    rows = cross.reshape(gram.shape[0] * gram.shape[1], cross.shape[2])
    turned = (rows @ root[count:, count:]).reshape(cross.shape)
    turned += gram[:, :, :1] * mixed[:, None, count:]
    return mixed[:, :count], turned


def _require_standardised(contexts: np.ndarray) -> None:
    for mean, sd in zip(contexts.mean(axis=0), contexts.std(axis=0), strict=True):
        if abs(mean) > LARGEST_MEAN or not 1 / LARGEST_SD < sd < LARGEST_SD:
            raise InputError(
                f"A context has mean {mean:.3g} and SD {sd:.3g}. Scale each to mean 0 and SD 1."
            )
