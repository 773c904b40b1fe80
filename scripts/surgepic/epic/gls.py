"""The regression of gene statistics on expression, many columns at once."""

from dataclasses import dataclass

import numpy as np

from surgepic.epic.gene_model import GeneModel
from surgepic.matrices import RANK_TOLERANCE
from surgepic.pvalues import log10_t_tail, upper_z_of_log10_p


@dataclass(frozen=True)
class Enrichment:
    """One-sided tests of C columns, each on its own. NaN where a column could not be tested."""

    beta: np.ndarray
    se: np.ndarray
    log10_p: np.ndarray
    explained: np.ndarray  # the outcome's sum of squares that the column adds
    directions: np.ndarray  # genes x C: under the model's correlation, products are those of z

    @property
    def p(self) -> np.ndarray:
        return 10**self.log10_p

    @property
    def z(self) -> np.ndarray:
        return upper_z_of_log10_p(self.log10_p)


@dataclass(frozen=True)
class EnrichmentDesign:
    """Whitened expression columns with the covariates projected out; any outcome can follow."""

    basis: np.ndarray  # genes x c, orthonormal: the whitened covariates
    directions: np.ndarray  # genes x C
    lengths: np.ndarray  # C, before scaling to `directions`; NaN if a column cannot be tested
    inflation: np.ndarray  # C: d'Pd, what the genes' correlation does to a slope's variance


def enrich(model: GeneModel, expression: np.ndarray, baseline: np.ndarray) -> Enrichment:
    """Test each column of `expression` (genes x C) given `baseline` (genes, or genes x B).

    Rows are in the order of `model.rows`. The first baseline is the genes' average expression.
    """
    return fit_design(model, make_design(model, expression, baseline))


def make_design(model: GeneModel, expression: np.ndarray, baseline: np.ndarray) -> EnrichmentDesign:
    if model.too_few_genes:
        untested = np.full(expression.shape[1], np.nan)
        basis, directions = np.zeros((len(expression), 0)), np.zeros(expression.shape)
        return EnrichmentDesign(basis, directions, untested, untested)
    basis = model.nuisance_basis(baseline)
    whitened = model.whiten(model.weights[:, None] * expression)
    left = whitened - basis @ (basis.T @ whitened)
    lengths = np.linalg.norm(left, axis=0)
    lengths[lengths <= RANK_TOLERANCE * np.linalg.norm(whitened, axis=0)] = np.nan
    directions = np.nan_to_num(left / lengths)
    inflation = np.vecdot(directions.T, (model.correlation @ directions).T)
    return EnrichmentDesign(basis, directions, lengths, np.maximum(inflation, RANK_TOLERANCE))


def fit_design(model: GeneModel, design: EnrichmentDesign) -> Enrichment:
    """Test the model's outcome against a design.

    P holds under the null, but a strong locus ties its genes more closely than that. So the
    adjusted model takes the larger of the standard error under P and a block-robust one.
    """
    if np.isnan(none := design.lengths).all():
        return Enrichment(none, none, none, none, design.directions)
    slopes, residuals, df = _regress(model, design)
    variance = design.inflation * np.square(residuals).sum(axis=0) / df
    if model.block_starts is not None:
        robust = _block_variance(design, residuals, model.block_starts)
        # The covariates shrink the residuals too, which matters with few genes.
        variance = np.maximum(variance, robust * (len(residuals) - 1) / df)
    beta, se = slopes / design.lengths, np.sqrt(variance) / design.lengths
    log10_p = log10_t_tail(beta / se, min(df, model.most_df))
    return Enrichment(beta, se, log10_p, slopes**2, design.directions / np.sqrt(design.inflation))


def dfbetas(model: GeneModel, column: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """For each gene, the fall in the column's coefficient when the gene is deleted, in SEs.

    Deleting a gene from a fit is the same as giving it an indicator covariate, whose effect
    has a closed form. The SE is the plain one, with the residual variance of the fit without it.
    """
    design = make_design(model, column[:, None], baseline)
    if np.isnan(design.lengths[0]):
        return np.full(len(column), np.nan)
    _, residuals, df = _regress(model, design)
    # Row g holds the products of gene g's whitened indicator with each of these columns.
    products = model.whitening.apply(np.column_stack([residuals, design.directions, design.basis]))
    precisions = model.whitening.precisions
    unexplained = precisions - np.square(products[:, 1:]).sum(axis=1)
    # A gene that a covariate fits exactly has no say in the coefficient.
    shift = products[:, 0] / np.where(
        unexplained > RANK_TOLERANCE * precisions, unexplained, np.inf
    )
    variance = (np.square(residuals).sum() - shift * products[:, 0]) / (df - 1)
    return products[:, 1] * shift / np.sqrt(variance)


def driver_cutoff(n_genes: int) -> float:
    """The size-adjusted cutoff of DFBETAS."""
    return 2 / np.sqrt(n_genes)


def _regress(model: GeneModel, design: EnrichmentDesign) -> tuple[np.ndarray, np.ndarray, int]:
    """Slopes on the unit directions, whitened residuals (genes x C), and their df."""
    outcome = model.whiten(model.outcome[:, None])
    outcome = outcome - design.basis @ (design.basis.T @ outcome)
    slopes = outcome[:, 0] @ design.directions
    df = model.whitening.rank - design.basis.shape[1] - 1
    return slopes, outcome - design.directions * slopes, df


def _block_variance(
    design: EnrichmentDesign, residuals: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """The slopes' variance if only blocks of genes are independent, corrected for leverage."""
    scores = np.add.reduceat(design.directions * residuals, starts)
    leverage = np.add.reduceat(np.square(design.directions), starts)
    return (np.square(scores) / np.maximum(1 - leverage, RANK_TOLERANCE)).sum(axis=0)
