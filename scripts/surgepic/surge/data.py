"""Training data, with the donor-level sums that stand in for it.

N samples of D donors, T variant-gene pairs (the paper's tests), L covariates, K contexts.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from surgepic.errors import InputError
from surgepic.matrices import RANK_TOLERANCE, require_finite, standard_columns

# A block of expression is read from memory once and used twice, so it should fit in cache.
BLOCK_VALUES = 2**18
ROUNDING = 1e-9


@dataclass(frozen=True)
class TrainingData:
    """What a fit reads. Build it with `prepare`."""

    expression: np.ndarray  # Y, N x (T or more); never copied, so it may be memory-mapped
    weights: np.ndarray | None  # like `expression`, which is then a response of counts
    columns: np.ndarray | None  # the T columns of `expression` in use; None for all
    donors: np.ndarray  # N, non-decreasing
    starts: np.ndarray  # D + 1: where each donor's samples start, and N
    donor_effects: bool
    permuted: bool
    genotypes: np.ndarray  # G in the shared effect, D x T
    interacting: np.ndarray  # G in the interaction term, D x T
    interacting_squared: np.ndarray
    dosage_ranges: np.ndarray  # T, to turn effects of G back into effects per allele
    covariates: np.ndarray  # X with the intercept, N x L, orthonormal
    covariate_sums: np.ndarray  # D x L
    between_shares: np.ndarray  # L: the share of each column's square that lies between donors
    weight_sums: np.ndarray  # D x T. The sums of the expression are weighted too
    expression_sums: np.ndarray  # D x T
    expression_squares: np.ndarray  # T
    covariate_products: np.ndarray  # X'Y, L x T
    block_values: int  # about so many values of the expression are read at a time
    programmes: np.ndarray  # N x any number, standardised: what informs the contexts

    @property
    def samples(self) -> int:
        return len(self.donors)

    @property
    def pairs(self) -> int:
        return self.genotypes.shape[1]

    @cached_property
    def sizes(self) -> np.ndarray:
        """Samples of each donor, D x 1."""
        return np.diff(self.starts)[:, None].astype(float)

    def block(self, rows: slice) -> np.ndarray:
        """Some samples' expression, in single precision if it is stored so, or else in double."""
        return self._in_use(self.expression[rows])

    def weight_block(self, rows: slice) -> np.ndarray:
        assert self.weights is not None
        return self._in_use(self.weights[rows])

    def _in_use(self, values: np.ndarray) -> np.ndarray:
        if self.columns is not None:
            values = values.take(self.columns, axis=1)
        return np.ascontiguousarray(values, np.float32 if values.dtype == np.float32 else float)

    def with_pairs(self, kept: np.ndarray) -> "TrainingData":
        """The same data with only some pairs, given as a mask."""
        by_pair = (
            "genotypes",
            "interacting",
            "interacting_squared",
            "dosage_ranges",
            "weight_sums",
            "expression_sums",
            "expression_squares",
            "covariate_products",
        )
        subsets = {name: getattr(self, name).compress(kept, axis=-1) for name in by_pair}
        columns = np.flatnonzero(kept) if self.columns is None else self.columns[kept]
        return replace(self, columns=columns, **subsets)

    def weighted_by(self, precisions: np.ndarray, effects: np.ndarray) -> "TrainingData":
        """Gaussian data as responses with weights, given each pair's noise precision and W."""
        residuals = np.empty((self.samples, self.pairs), np.float32)
        for rows in row_blocks(0, self.samples, self.pairs, self.block_values):
            residuals[rows] = self.block(rows) - self.covariates[rows] @ effects.T
        weights = np.broadcast_to(precisions.astype(np.float32), residuals.shape)
        arrays = residuals, weights, self.donors, self.covariates
        totals, sums, squares, _ = _sums(*arrays, self.block_values)
        return replace(
            self,
            expression=residuals,
            weights=weights,
            columns=None,
            weight_sums=totals,
            expression_sums=sums,
            expression_squares=squares.sum(axis=0),
        )


def prepare(
    expression: np.ndarray,
    dosages: np.ndarray,
    donors: np.ndarray,
    covariates: np.ndarray | None = None,
    *,
    weights: np.ndarray | None = None,
    programmes: np.ndarray | None = None,
    donor_effects: bool | None = None,
    ratio_scaling: bool = False,
    donor_order: np.ndarray | None = None,
    block_values: int = BLOCK_VALUES,
) -> TrainingData:
    """Scale the genotypes and gather the sums that every sweep needs.

    `expression` is N x T and standardised, `dosages` D x T, and `covariates` N x L without an
    intercept. `donors` gives each sample's row of `dosages`, and must not decrease.
    `donor_effects` defaults to whether any donor has repeated samples. With `donor_order`, donor
    d takes the genotype of donor `donor_order[d]` in the interaction term only. For counts,
    `expression` and `weights` come from `weighted.training.weigh`, which takes the covariates.
    `programmes`, the scores of `programmes.find_programmes`, inform the contexts.
    """
    _check_shapes(expression, dosages, donors)
    starts = np.searchsorted(donors, np.arange(len(dosages) + 1))
    sizes = np.diff(starts)
    basis, between_shares = _covariate_basis(covariates, starts)
    totals, sums, squares, products = _sums(expression, weights, donors, basis, block_values)
    require_finite(squares, "values of expression")
    require_finite(dosages, "values among the dosages")

    def scaled(values: np.ndarray) -> np.ndarray:
        scores = z_scores(values, sizes)
        return scale_by_ratio(scores, sizes, sums, squares) if ratio_scaling else scores

    genotypes = interacting = scaled(dosages)
    if donor_order is not None and (donor_order != np.arange(len(dosages))).any():
        interacting = scaled(dosages[donor_order])
    return TrainingData(
        expression=np.asarray(expression),
        weights=None if weights is None else np.asarray(weights),
        columns=None,
        donors=donors,
        starts=starts,
        donor_effects=len(donors) > len(dosages) if donor_effects is None else donor_effects,
        permuted=interacting is not genotypes,
        genotypes=genotypes,
        interacting=interacting,
        interacting_squared=interacting**2,
        dosage_ranges=np.ptp(dosages, axis=0),
        covariates=basis,
        covariate_sums=np.add.reduceat(basis, starts[:-1]),
        between_shares=between_shares,
        weight_sums=totals,
        expression_sums=sums,
        expression_squares=squares.sum(axis=0),
        covariate_products=products,
        block_values=block_values,
        programmes=np.empty((len(donors), 0)) if programmes is None else programmes,
    )


def z_scores(dosages: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Mean 0 and variance 1, each donor counting `sizes` times. A constant variant becomes 0.

    Here and in `scale_by_ratio`, arrays are donors x pairs, and moments are over samples.
    """
    weights = sizes / sizes.sum()
    centred = np.ascontiguousarray(dosages - weights @ dosages)
    centred[np.abs(centred) < ROUNDING] = 0
    spread = np.sqrt(weights @ centred**2)
    return centred / np.where(spread > 0, spread, 1)


def scale_by_ratio(
    scores: np.ndarray, sizes: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> np.ndarray:
    """The paper's scaling: times sd(Y / G), then the whole matrix over its SD.

    `sums` and `squares` are each donor's sums of Y and of its square. Samples whose G is exactly
    0, which would make the SD infinite, are left out of it.
    """
    if not scores.any():
        return scores
    defined = scores != 0
    inverse = np.divide(1, scores, out=np.zeros_like(scores), where=defined)
    counts = np.maximum(sizes @ defined, 1)
    mean = (inverse * sums).sum(axis=0) / counts
    variance = (inverse**2 * squares).sum(axis=0) / counts - mean**2
    scaled = scores * np.sqrt(variance.clip(0))
    return scaled / np.sqrt((sizes @ scaled**2).mean() / sizes.sum())


def even_slices(start: int, stop: int, count: int) -> list[slice]:
    """A range cut into so many runs of nearly equal length, none of them empty."""
    edges = [start + (stop - start) * part // count for part in range(count + 1)]
    return [slice(first, last) for first, last in pairwise(edges) if last > first]


def row_blocks(start: int, stop: int, width: int, values: int = BLOCK_VALUES) -> list[slice]:
    """A range of rows cut into blocks that fit in cache."""
    return even_slices(start, stop, 1 + (stop - start) * width // values)


def _check_shapes(expression: np.ndarray, dosages: np.ndarray, donors: np.ndarray) -> None:
    if expression.shape != (len(donors), dosages.shape[1]):
        raise InputError(
            f"Expression has the shape {expression.shape}, but there are {len(donors)} samples "
            f"and {dosages.shape[1]} pairs. Give a row per sample and a column per pair."
        )
    if (np.diff(donors) < 0).any() or not np.array_equal(np.unique(donors), range(len(dosages))):
        raise InputError(
            f"Donors must run from 0 to {len(dosages) - 1}, the rows of the dosages, with none "
            "left out. Sort the samples by donor, or use surgepic.surge.api.find_contexts."
        )


def _covariate_basis(
    covariates: np.ndarray | None, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis whose columns are orthogonal within and between donors too."""
    samples = starts[-1]
    given = np.empty((samples, 0)) if covariates is None else np.asarray(covariates, dtype=float)
    require_finite(given, "covariates")
    given = given[:, np.ptp(given, axis=0) > 0]
    design = np.column_stack([np.ones(samples), standard_columns(given)])
    # Through the Gram matrix, as an SVD of a million rows would hold several copies of them.
    squares, directions = np.linalg.eigh(design.T @ design)
    independent = squares > RANK_TOLERANCE**2 * squares[-1]
    basis = design @ (directions[:, independent] / np.sqrt(squares[independent]))
    basis = basis @ np.linalg.inv(np.linalg.cholesky(basis.T @ basis)).T
    sums = np.add.reduceat(basis, starts[:-1])
    shares, rotation = np.linalg.eigh(sums.T @ (sums / np.diff(starts)[:, None]))
    return basis @ rotation, shares.clip(0, 1)


def _sums(
    expression: np.ndarray,
    weights: np.ndarray | None,
    donors: np.ndarray,
    basis: np.ndarray,
    block_values: int,
) -> tuple[np.ndarray, ...]:
    """Each donor's sum of the weights, of Y and of its square, and X'Y."""
    pairs = expression.shape[1]
    totals, sums, squares = (np.zeros((donors[-1] + 1, pairs)) for _ in range(3))
    products = np.zeros((basis.shape[1], pairs))
    for rows in row_blocks(0, len(donors), pairs, block_values):
        weighted = block = np.asarray(expression[rows], dtype=float)
        present, firsts = np.unique(donors[rows], return_index=True)
        if weights is not None:
            weighted = weights[rows] * block
            totals[present] += np.add.reduceat(weights[rows], firsts, dtype=float)
        sums[present] += np.add.reduceat(weighted, firsts)
        squares[present] += np.add.reduceat(weighted * block, firsts)
        products += basis[rows].T @ block
    return totals, sums, squares, products
