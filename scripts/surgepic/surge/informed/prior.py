"""The contexts' prior, and their posterior given what the eQTLs say of each sample.

With x[n] a sample's L expression programmes,

    U[n] = R b' x[n] + S e[n],    b[l] ~ N(0, I / relevance[l]),    e[n] ~ N(0, I)

R (K x q) carries the part of the contexts that expression shows, and S (K x r) their own part.
Both are learned, and lose a column when the data do not support it. Each relevance has a gamma
prior, so programmes that no context follows add little noise.

The data give a sample the precision P and the score h. With C = inv(I + S'P S) and G = C S'P,
integrating e out leaves its prior mean m = R b'x the precision P - P S G and the score h - G'S'h.
So b is one regression with L q unknowns. If m then has the covariance D, and J = I - S G,

    E[e] = C S'h - G m,    Cov[e] = C + G D G',    Cov[U] = S C S' + J D J'

To rescale S, write the covariance of e as W. The log evidence is at least a constant less
(tr(A W) + tr(Q inv(W))) / 2, with equality at W = I, where Q sums E[e] E[e]' and A sums
I - Cov[e] (Zhou et al. 2019, J Comput Graph Stat 28:350). That is best where Z A Z = Q for W = Z,
and back at its first value for W = Z Z. So S Z cannot lower the evidence, and it is a step twice
as long. The same holds for R. The usual update would take hundreds of sweeps to bring S near 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from surgepic.count_model.columns import weighted_products
from surgepic.surge.data import row_blocks
from surgepic.symmetric import invert_each, log_determinants, pack, packed_outer, root, unpack

RELEVANCE_SHAPE = 0.5  # and rate: a row of b is Cauchy
# A column of R or S goes once the data determine less than this of all its coefficients together.
LEAST_DETERMINED = 1e-3
BLOCK_VALUES = 2**20


@dataclass(frozen=True)
class Prior:
    shown_root: np.ndarray  # R
    own_root: np.ndarray  # S
    relevance: np.ndarray  # L


@dataclass(frozen=True)
class Evidence:
    precisions: np.ndarray  # P, N x packed
    scores: np.ndarray  # h, N x K


@dataclass(frozen=True)
class Solution:
    means: np.ndarray  # of U
    covariances: np.ndarray  # of U, packed
    divergence: float  # of b and e from their priors, less the relevances' log prior
    rescaled: Prior  # a better one for the same evidence
    relevance: np.ndarray  # the best for this posterior of b


@dataclass(frozen=True)
class _Samples:
    """Some samples, each given its prior mean."""

    rows: slice
    precisions: np.ndarray  # P
    scores: np.ndarray  # h
    system: np.ndarray  # inv(C)
    spread: np.ndarray  # C
    gain: np.ndarray  # G


def solve(prior: Prior, programmes: np.ndarray, evidence: Evidence) -> Solution:
    """The exact posterior of b and e together."""
    shown, own, relevance = prior.shown_root, prior.own_root, prior.relevance
    weights, spread, determinant = _regression(prior, programmes, evidence)
    size, width = weights.shape
    # D is linear in the products of x with itself.
    by_pair = spread.transpose(1, 3, 0, 2)
    by_pair = pack((by_pair + by_pair.mT) * (1 - np.eye(size) / 2))
    by_pair = pack(shown @ by_pair.transpose(2, 0, 1) @ shown.T)

    means = np.empty(evidence.scores.shape)
    covariances = np.empty_like(evidence.precisions)
    squares, determined = np.zeros((2, own.shape[1], own.shape[1]))
    for part in _samples(own, evidence):
        x = programmes[part.rows]
        centres, doubt = x @ weights @ shown.T, unpack(packed_outer(x) @ by_pair, len(own))
        departures = np.matvec(part.spread, part.scores @ own) - np.matvec(part.gain, centres)
        means[part.rows] = centres + departures @ own.T
        passed, left = part.gain @ doubt, np.eye(len(own)) - own @ part.gain
        if own.size:
            doubt = own @ part.spread @ own.T + (doubt - own @ passed) @ left.mT
        covariances[part.rows] = pack(doubt)
        squares += departures.T @ departures
        determined += (part.gain @ own - passed @ part.gain.mT).sum(axis=0)
        determinant += log_determinants(part.system).sum()

    of_rows = np.einsum("lalb->lab", spread)
    shown_squares = weights.T * relevance @ weights
    shown_determined = size * np.eye(width) - np.tensordot(relevance, of_rows, 1)
    excess = np.trace(squares - determined) + np.trace(shown_squares - shown_determined)
    divergence = (excess + determinant - width * np.log(relevance).sum()) / 2
    divergence -= RELEVANCE_SHAPE * (np.log(relevance) - relevance + 1).sum()
    row_squares = np.vecdot(weights, weights) + np.trace(of_rows, axis1=1, axis2=2)
    rescaled = replace(
        prior,
        shown_root=_rescaled(shown, shown_squares, shown_determined),
        own_root=_rescaled(own, squares, determined),
    )
    best = (2 * RELEVANCE_SHAPE + width) / (2 * RELEVANCE_SHAPE + row_squares)
    return Solution(means, covariances, divergence, rescaled, best)


def with_relevance(prior: Prior, relevance: np.ndarray) -> Prior:
    """The relevances and R can trade a scale, which only the relevances' prior sees."""
    scale = relevance.mean()
    return Prior(prior.shown_root / np.sqrt(scale), prior.own_root, relevance / scale)


def _samples(own: np.ndarray, evidence: Evidence) -> Iterator[_Samples]:
    count = len(own)
    for rows in row_blocks(0, len(evidence.scores), max(count, 32) ** 2, BLOCK_VALUES):
        precisions = unpack(evidence.precisions[rows].astype(float), count)
        reach = own.T @ precisions
        system = reach @ own + np.eye(own.shape[1])
        spread = invert_each(system)
        scores = evidence.scores[rows].astype(float)
        yield _Samples(rows, precisions, scores, system, spread, spread @ reach)


def _regression(
    prior: Prior, programmes: np.ndarray, evidence: Evidence
) -> tuple[np.ndarray, np.ndarray, float]:
    """The mean of b, its covariance as L x q x L x q, and its precision's log determinant."""
    shown, own = prior.shown_root, prior.own_root
    size, width = programmes.shape[1], shown.shape[1]
    packed, target = np.zeros((len(pack(np.eye(len(own)))), size, size)), np.zeros((size, width))
    for part in _samples(own, evidence):
        x, left = programmes[part.rows], part.precisions - part.precisions @ own @ part.gain
        packed += weighted_products(pack(left).T, x)
        target += x.T @ (part.scores - np.vecmat(part.scores @ own, part.gain)) @ shown
    blocks = shown.T @ unpack(packed.transpose(1, 2, 0), len(own)) @ shown
    system = blocks.transpose(0, 2, 1, 3).reshape(size * width, size * width)
    system += np.diag(np.repeat(prior.relevance, width))
    spread = np.linalg.inv(system)
    weights = (spread @ target.ravel()).reshape(size, width)
    return weights, spread.reshape(size, width, size, width), float(log_determinants(system))


def _rescaled(old: np.ndarray, squares: np.ndarray, determined: np.ndarray) -> np.ndarray:
    """`old` Z, from Q and A."""
    values, vectors = np.linalg.eigh(determined)
    kept = values > LEAST_DETERMINED
    half = vectors[:, kept] * np.sqrt(values[kept])
    return old @ (half / values[kept]) @ (root(half.T @ squares @ half) / np.sqrt(values[kept]))
