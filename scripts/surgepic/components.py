"""Principal components, and how many of them are more than noise."""

import numpy as np
from scipy import linalg

from surgepic.blocks import Matrix, blocks, spans

LARGEST_EXACT_SIDE = 3000
POWER_ITERATIONS = 7
SPARE_COMPONENTS = 20
LEAST_VARIANCE_SHARE = 1e-9
# More PCs than this share of the samples or features would absorb the effects being tested.
MOST_PC_SHARE = 0.25
EDGE_MARGIN = 1.2  # genes differ in their donor effects, which widens the noise a little


def principal_components(centred: Matrix, count: int) -> np.ndarray:
    """Samples x PCs, from features x samples with centred rows; fewer than `count` at low rank.

    Each PC has variance 1, and its most extreme sample is positive. That rule holds whatever the
    signs of the features, such as which allele is counted.
    """
    features, samples = centred.shape
    count = min(count, features, samples - 1)
    if count <= 0:
        return np.empty((samples, 0))
    exact = min(features, samples) <= LARGEST_EXACT_SIDE
    variances, scores = (_exact if exact else _randomised)(centred, count)
    scores = scores[:, variances > LEAST_VARIANCE_SHARE * variances[0]]
    scores = scores - scores.mean(axis=0)
    scores /= scores.std(axis=0)
    extreme = np.abs(scores).round(6).argmax(axis=0)
    return scores * np.sign(scores[extreme, np.arange(scores.shape[1])])


def most_pcs(features: int, samples: int) -> int:
    """The most PCs that are used as covariates or to find outliers."""
    return int(MOST_PC_SHARE * min(features, samples))


def above_noise(centred: Matrix, pcs: np.ndarray, donors: np.ndarray) -> int:
    """How many leading PCs of genes x samples are more than independent genes would give.

    Such genes still vary more in some samples, and each has its own donor effects. A PC made of
    those corrects nothing, and takes up part of every eQTL. For G genes whose covariance over
    samples has the eigenvalues t, the largest PC's variance tends to the least value, for u over
    every t, of u (1 + sum t / (u - t) / G) (El Karoui 2007). Here the t are the variances of the
    donors' sums and of the single samples, with the PC and those before it taken out.
    """
    if not pcs.size:
        return 0
    genes, samples = centred.shape
    starts = np.flatnonzero(np.diff(donors, prepend=-1))
    sizes, directions = np.diff(starts, append=samples), pcs / np.sqrt(samples)
    variances, of_samples, of_donors = (np.zeros(n) for n in (pcs.shape[1], samples, len(starts)))
    as_stored = directions.astype(centred.dtype)
    for block in blocks(centred, large=True):
        variances += np.square(block @ as_stored, dtype=float).sum(axis=0) / genes
        of_samples += np.einsum("gn,gn->n", block, block, dtype=float) / genes
        sums = np.add.reduceat(block, starts, axis=1, dtype=float)
        of_donors += np.einsum("gd,gd->d", sums, sums) / genes
    for count, (variance, direction) in enumerate(zip(variances, directions.T, strict=True)):
        of_samples -= variance * direction**2
        of_donors -= variance * np.add.reduceat(direction, starts) ** 2
        noise = np.append(of_donors / sizes, of_samples).clip(LEAST_VARIANCE_SHARE)
        copies = np.append(np.ones(len(sizes)), 1 - 1 / np.repeat(sizes, sizes))
        u = noise.max() * (1 + np.geomspace(0.01, 100, 40))[:, None]
        edge = (u[:, 0] * (1 + (noise / (u - noise)) @ copies / genes)).min()
        if variance < EDGE_MARGIN * edge:
            return count
    return len(variances)


def _exact(centred: Matrix, count: int) -> tuple[np.ndarray, np.ndarray]:
    """From the cross-product on the shorter side, summed in double precision block by block."""
    by_sample = centred.shape[1] <= centred.shape[0]
    tall = centred if by_sample else centred.T
    side = tall.shape[1]
    product = np.zeros((side, side))
    for block in blocks(tall, large=True):
        wide = block.astype(float, copy=False)
        product += wide.T @ wide
    variances, vectors = linalg.eigh(product, subset_by_index=(side - count, side - 1))
    vectors = vectors[:, ::-1]
    return variances[::-1], vectors if by_sample else _times(tall, vectors)


def _randomised(centred: Matrix, count: int) -> tuple[np.ndarray, np.ndarray]:
    """By subspace iteration (Halko et al. 2011), which reads each block once a round.

    The start and the subspaces are those of scikit-learn's `randomized_svd`, which takes no blocks.
    """

    def orthonormal(columns: np.ndarray) -> np.ndarray:
        return linalg.qr(columns, mode="economic", check_finite=False)[0].astype(centred.dtype)

    # Starting on the samples' side keeps the result free of the features' order and signs.
    shape = centred.shape[1], count + SPARE_COMPONENTS
    basis = np.random.RandomState(0).normal(size=shape).astype(centred.dtype)
    for _ in range(POWER_ITERATIONS):
        product = np.zeros(basis.shape[::-1])
        for block in blocks(centred, large=True):
            product += (block @ basis).T @ block
        basis = orthonormal(product.T)
    loadings = orthonormal(_times(centred, basis))
    product = np.zeros((loadings.shape[1], centred.shape[1]))
    for rows in spans(centred, large=True):
        product += loadings[rows].T @ centred[rows]
    vectors, singular, _ = linalg.svd(product.T, full_matrices=False, check_finite=False)
    return singular[:count] ** 2, vectors[:, :count]


def _times(matrix: Matrix, columns: np.ndarray) -> np.ndarray:
    return np.concatenate([block @ columns for block in blocks(matrix, large=True)])
