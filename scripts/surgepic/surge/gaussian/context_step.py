"""The update of U: a sweep's one pass over the expression."""

import math
from dataclasses import dataclass, replace

import numpy as np

from surgepic.surge.data import TrainingData, row_blocks
from surgepic.surge.gaussian.donor_systems import DonorSystems
from surgepic.surge.gaussian.posterior import Posterior
from surgepic.surge.workers import Workers
from surgepic.symmetric import pack, packed_outer

# With fewer samples a donor, it is quicker to repeat genotypes for each sample of a block.
SAMPLES_TO_COLLAPSE = 24
# Of the systems solved at a time: fewer make the products thin, and more outgrow the cache.
FEWEST_DONORS, MOST_DONORS = 128, 256
FEWEST_COVARIATES = 10


@dataclass(frozen=True)
class ContextMoments:
    """Sums over the means of U, which are all that the update of the pairs needs."""

    sums: np.ndarray  # of U by donor, D x K
    squares: np.ndarray  # of U U' by donor, packed
    with_expression: np.ndarray  # of G Y U over all samples, K x T
    with_covariates: np.ndarray | None  # of X U' by donor, D x L x K; None unless collapsed


def update_contexts(
    data: TrainingData, posterior: Posterior, relaxation: float, workers: Workers
) -> tuple[Posterior, ContextMoments]:
    """Move the means `relaxation` times the way to their optimum, and set the variances."""
    collapsed = data.samples >= SAMPLES_TO_COLLAPSE * len(data.genotypes)
    return (_by_donor if collapsed else _by_sample)(data, posterior, float(relaxation), workers)


def _by_donor(
    data: TrainingData, old: Posterior, relaxation: float, workers: Workers
) -> tuple[Posterior, ContextMoments]:
    # Here, so that other fits do not wait for numba to load.
    from surgepic.surge.gaussian.kernels import update_block

    systems = DonorSystems(data, old)
    (donors, count), columns = old.context_variances.shape, data.covariates.shape[1]
    solving = workers.map(systems.solve, workers.split(donors, FEWEST_DONORS, MOST_DONORS))
    scoring = workers.map(systems.covariate_scores, workers.split(columns, FEWEST_COVARIATES))
    solved = [vars(part).values() for part in solving]
    inverses, offsets, variances = map(np.concatenate, zip(*solved, strict=True))
    covariate_scores = np.concatenate(list(scoring), axis=1)

    contexts, starts = np.empty_like(old.contexts), data.starts.tolist()
    sums, squares = np.zeros_like(offsets), np.zeros_like(inverses)
    with_covariates = np.zeros((donors, columns, count))

    def update(group: slice) -> np.ndarray:
        with_expression = np.zeros_like(systems.weights)
        for donor in range(group.start, group.stop):
            for rows in row_blocks(starts[donor], starts[donor + 1], data.pairs, data.block_values):
                contexts[rows] = update_block(
                    (data.block(rows), data.covariates[rows], data.interacting[donor]),
                    (systems.weights, covariate_scores[donor], inverses[donor], offsets[donor]),
                    old.contexts[rows],
                    relaxation,
                    (sums[donor], squares[donor], with_expression, with_covariates[donor]),
                )
        return with_expression

    groups = _whole_donors(data, workers.split(data.samples, 2 * data.block_values // data.pairs))
    with_expression = sum(workers.map(update, groups), np.zeros_like(systems.weights))
    moments = ContextMoments(sums, pack(squares), with_expression, with_covariates)
    return replace(old, contexts=contexts, context_variances=variances), moments


def _by_sample(
    data: TrainingData, old: Posterior, relaxation: float, workers: Workers
) -> tuple[Posterior, ContextMoments]:
    systems = DonorSystems(data, old)
    contexts, variances = old.contexts.copy(), np.empty_like(old.context_variances)
    squares = np.empty((len(variances), math.comb(len(systems.weights) + 1, 2)))

    def update(group: slice) -> np.ndarray:
        solved, with_expression = systems.solve(group), np.zeros_like(systems.weights)
        variances[group] = solved.variances
        first, last = data.starts[[group.start, group.stop]]
        repeated = last - first > len(solved.offsets)
        for rows in row_blocks(first, last, data.pairs, data.block_values):
            places = data.donors[rows] - group.start
            block, genotypes = data.block(rows), data.interacting[data.donors[rows]]
            best = solved.offsets[places]
            if repeated:
                residuals = block - data.covariates[rows] @ old.covariate_effects.T
                residuals *= genotypes
                scores = residuals @ systems.weights.T
                best += np.einsum("nk,nkj->nj", scores, solved.inverses[places])
            contexts[rows] += relaxation * (best - contexts[rows])
            genotypes *= block
            with_expression += contexts[rows].T @ genotypes
        outer = packed_outer(contexts[first:last])
        squares[group] = np.add.reduceat(outer, data.starts[group] - first) if repeated else outer
        return with_expression

    rows = data.block_values // data.pairs
    groups = _whole_donors(data, workers.split(data.samples, rows // 2, rows + 1))
    with_expression = sum(workers.map(update, groups), np.zeros_like(systems.weights))
    sums = np.add.reduceat(contexts, data.starts[:-1])
    moments = ContextMoments(sums, squares, with_expression, None)
    return replace(old, contexts=contexts, context_variances=variances), moments


def _whole_donors(data: TrainingData, rows: list[slice]) -> list[slice]:
    """The runs of donors that lie nearest to some runs of samples."""
    firsts = np.unique(data.donors[[run.start for run in rows]]).tolist()
    return list(map(slice, firsts, [*firsts[1:], len(data.genotypes)]))
