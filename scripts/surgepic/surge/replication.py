"""Whether a context predicts interactions in pairs that it was not fitted to.

The ARD assumes that all samples are equally noisy and that residuals are independent. Noisy
samples, donor slopes and co-expression each leave it contexts that have nothing to do with
genotype. Such a context fails this test, whose unit is the donor.
"""

from collections.abc import Iterable

import numpy as np
from scipy import sparse, special

from surgepic.count_model.columns import weighted_products
from surgepic.pvalues import benjamini_hochberg
from surgepic.surge.data import TrainingData, even_slices
from surgepic.surge.fit import Fit

FALSE_SHARE = 0.02
# A chance likeness of two folds' noise counts twice, once with each as the held-out one.
FOLD_DEPENDENCE = 2
CHUNK_VALUES = 2**24
LEAST_CHUNK = 32


def replicating(z: np.ndarray) -> np.ndarray:
    """Which contexts pass. With no true context, FALSE_SHARE is the chance that any does."""
    return benjamini_hochberg(special.ndtr(-z)) < FALSE_SHARE


def replication_z(data: TrainingData, fit: Fit, sets: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """For each context, a z-score of its squared interaction scores summed over all pairs.

    Pair t is scored against `sets[folds[t]]`, which left it out. The sum is taken to be gamma
    distributed with its null mean and variance, so that its cube root is close to normal.
    """
    totals = np.zeros((3, sets.shape[2]))
    width = max(LEAST_CHUNK, CHUNK_VALUES // data.samples)
    slopes_of = _slopes if data.weights is None else _weighted_slopes
    for fold, contexts in enumerate(sets if sets.size else []):
        pairs = np.flatnonzero(folds == fold)
        for chunk in even_slices(0, len(pairs), 1 + len(pairs) // width):
            for place, slopes in enumerate(slopes_of(data, fit, pairs[chunk], contexts)):
                totals[:, place] += _score_moments(data.interacting[:, pairs[chunk]], slopes)
    observed, mean, variance = totals
    z = np.zeros(len(mean))
    known = variance > 0
    root_variance = FOLD_DEPENDENCE * variance[known] / (3 * mean[known]) ** 2
    z[known] = (np.cbrt(observed[known] / mean[known]) - 1 + root_variance) / np.sqrt(root_variance)
    return z


def _slopes(
    data: TrainingData, fit: Fit, pairs: np.ndarray, contexts: np.ndarray
) -> Iterable[np.ndarray]:
    """For each context, the donors' sums of residuals times it: donors x pairs."""
    adjusted = contexts - data.covariates @ (data.covariates.T @ contexts)
    residuals = _residuals(data, fit, pairs, np.linalg.qr(adjusted)[0])
    # Each context less what the others explain of it, as the scan tests them jointly.
    own_parts = contexts @ np.linalg.pinv(contexts.T @ contexts)
    return (_by_donor(data, context) @ residuals for context in own_parts.T)


def _weighted_slopes(
    data: TrainingData, fit: Fit, pairs: np.ndarray, contexts: np.ndarray
) -> Iterable[np.ndarray]:
    """The same, with each pair's own weights in every regression."""
    assert data.weights is not None
    columns = pairs if data.columns is None else data.columns[pairs]
    residuals, weights = (v[:, columns].astype(float) for v in (data.expression, data.weights))
    totals = data.weight_sums[:, pairs]
    means = data.expression_sums[:, pairs] / totals
    precisions = 1 / (fit.donor_variances[pairs] + 1 / totals)
    residuals -= _donor_fit(data, fit, pairs, means, precisions)[data.donors]

    terms = np.column_stack([np.ones(data.samples), contexts])
    inverse = np.linalg.pinv(weighted_products(weights.T, terms), hermitian=True)
    residuals -= terms @ np.matvec(inverse, (weights * residuals).T @ terms).T
    residuals *= weights
    sums = np.stack([_by_donor(data, term) @ residuals for term in terms.T])
    return np.einsum("tkl,ldt->kdt", inverse[:, 1:], sums)


def _residuals(
    data: TrainingData, fit: Fit, pairs: np.ndarray, main_effects: np.ndarray
) -> np.ndarray:
    """Expression less covariates, the contexts' main effects, the shared effect and intercepts."""
    columns = pairs if data.columns is None else data.columns[pairs]
    residuals = data.expression[:, columns].astype(float, order="C")
    residuals -= data.covariates @ data.covariate_products[:, pairs]
    residuals -= main_effects @ (main_effects.T @ residuals)

    means = _by_donor(data, np.ones(data.samples)) @ residuals / data.sizes
    precisions = 1 / (fit.donor_variances[pairs] + fit.residual_variances[pairs] / data.sizes)
    residuals -= _donor_fit(data, fit, pairs, means, precisions)[data.donors]
    return residuals


def _donor_fit(
    data: TrainingData, fit: Fit, pairs: np.ndarray, means: np.ndarray, precisions: np.ndarray
) -> np.ndarray:
    """The shared effect plus the intercepts, from the donors' means and their precisions."""
    genotypes = data.genotypes[:, pairs]
    information = (precisions * genotypes**2).sum(axis=0)
    shared = genotypes * (precisions * genotypes * means).sum(axis=0)
    shared /= np.where(information > 0, information, 1)
    return shared + fit.donor_variances[pairs] * precisions * (means - shared)


def _by_donor(data: TrainingData, weights: np.ndarray) -> sparse.csr_array:
    """The D x N matrix that takes a weighted sum of each donor's samples."""
    return sparse.csr_array((weights, np.arange(data.samples), data.starts))


def _score_moments(genotypes: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The sum over pairs of the squared score, and its mean and variance with no interaction.

    A pair's weight ignores genotype: dividing by its own sandwich variance would bias the mean
    where a few donors carry the context.
    """
    donors = len(slopes)
    genotypes = genotypes - genotypes.mean(axis=0)
    spreads = np.sqrt((slopes**2).sum(axis=0) * (genotypes**2).mean(axis=0))
    terms = genotypes * slopes / np.where(spreads > 0, spreads, 1)
    squared_terms = terms**2
    squares = squared_terms.sum(axis=0)
    observed = (terms.sum(axis=0) ** 2).sum() * (donors - 1) / donors
    variance = 2 * (squares @ squares - (squared_terms**2).sum())
    return np.array([observed, squares.sum(), variance])
