"""Donor-clustered standard errors, for studies with one or two samples a donor.

An effect's error is a sum of independent parts, one from each donor. Their squares estimate its
variance whatever the noise does along the context. Each is scaled up for the donor's leverage,
as in HC2, and the sum is compared with what the working model expects of it. That ratio
multiplies the model's variance, so covariates neither widen nor narrow the test.
"""

import numpy as np

from surgepic.eqtl.model.effects import Effects
from surgepic.eqtl.model.genotypes import Genotypes
from surgepic.eqtl.model.inversion import invert_information
from surgepic.eqtl.model.mixed_model import Regression, weighted_gram

LARGEST_LEVERAGE = 0.99


def clustered_effects(fit: Regression, relatives: float = 1) -> Effects:
    """Effects with clustered errors and Satterthwaite's degrees of freedom.

    A donor's leverage comes with that of the family, which is `relatives` times as large.
    """
    design = fit.gene.design
    blocks = np.ascontiguousarray(fit.gene.projected_gram.transpose(1, 2, 0))
    dimensions = np.minimum(design.counts, design.n_terms)
    # Leverages from the diagonal blocks alone add up to the rank, whatever the covariates explain.
    own = weighted_gram(fit.gene.projected_gram, fit.genotypes)
    own_inverse = invert_information(own, np.einsum("vkk->vk", fit.raw_information))[0]
    single = design.n_samples == design.n_donors
    observed, total, spread = np.empty((3, *fit.beta.shape))
    for run, scores in fit.residual_scores(1 if single else design.n_terms):
        genotypes, inverse = fit.genotypes.take(run), fit.inverse[run]
        leverage = _donor_sums(own_inverse[run, None], blocks, genotypes)[:, 0] / dimensions
        gains = 1 / (1 - np.minimum(leverage * relatives, LARGEST_LEVERAGE))
        sums = _of_samples if single else _of_blocks
        observed[run], total[run], spread[run] = sums(inverse, blocks, genotypes, scores, gains)
    with np.errstate(invalid="ignore", divide="ignore"):  # a variant with no carrier
        ratio, df = observed / total, total**2 / spread
    return Effects.of(fit.beta, fit.unscaled_variance * ratio, df, fit.inverse)


def _of_blocks(
    inverse: np.ndarray,
    blocks: np.ndarray,
    genotypes: Genotypes,
    scores: np.ndarray,
    gains: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """Sums over donors of each part's square, of its mean, and of that mean's square."""
    scores[:, 0] *= genotypes.main
    scores[:, 1:] *= genotypes.interacting[:, None]
    observed = np.square(inverse @ scores)
    expected = _donor_sums(inverse[..., None] * inverse[:, :, None], blocks, genotypes)
    return np.matvec(observed, gains), expected.sum(axis=2), np.matvec(expected**2, gains)


def _of_samples(
    inverse: np.ndarray,
    blocks: np.ndarray,
    genotypes: Genotypes,
    scores: np.ndarray,
    gains: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """The same where each donor has one sample, at a fraction of the cost.

    A donor's block is then p z z', and its scores are r z. So with a = C W' for its row of W, its
    part is a r, whose square has the mean a² p.
    """
    own = blocks[0, 0]
    terms = blocks[0] / np.where(own > 0, own, np.inf)
    rows = terms * genotypes.interacting[:, None]
    rows[:, 0] = terms[0] * genotypes.main
    squares = np.square(inverse @ rows, out=rows)
    observed, total = np.matvec(squares, scores[:, 0] ** 2 * gains), squares @ own
    return observed, total, np.matvec(np.square(squares, out=squares), own**2 * gains)


def _donor_sums(weights: np.ndarray, blocks: np.ndarray, genotypes: Genotypes) -> np.ndarray:
    """Sums over k and l of weights[v, m, k, l] x a donor's (W'PW)[k, l]: variants x m x donors."""

    def part(rows: slice, columns: slice, dosages: np.ndarray) -> np.ndarray:
        flat = blocks[rows, columns].reshape(-1, blocks.shape[2])
        sums = weights[:, :, rows, columns].reshape(-1, len(flat)) @ flat
        return sums.reshape(*weights.shape[:2], -1) * dosages[:, None]

    main, interacting = genotypes.main, genotypes.interacting
    if not genotypes.permuted:
        return part(slice(None), slice(None), main**2)
    first, rest = slice(1), slice(1, None)
    sums = part(rest, rest, interacting**2)
    sums += part(first, rest, 2 * main * interacting)
    sums += part(first, first, main**2)
    return sums
