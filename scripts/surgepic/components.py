"""Principal components, and how many of them are more than noise."""

import numpy as np
from scipy import linalg

LARGEST_EXACT_SIDE = 3000
POWER_ITERATIONS = 7
SPARE_COMPONENTS = 20
VALUES_PER_BLOCK = 2**22
LEAST_VARIANCE_SHARE = 1e-9
# More PCs than this share of the samples or features would absorb the effects being tested.
MOST_PC_SHARE = 0.25
EDGE_MARGIN = 1.2  # genes differ in their donor effects, which widens the noise a little


def principal_components(centred: np.ndarray, count: int) -> np.ndarray:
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


def above_noise(centred: np.ndarray, pcs: np.ndarray, donors: np.ndarray) -> int:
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
    variances = np.square(centred @ directions.astype(centred.dtype), dtype=float).mean(axis=0)
    of_samples = np.einsum("gn,gn->n", centred, centred, dtype=float) / genes
    of_donors = np.square(np.add.reduceat(centred, starts, axis=1, dtype=float)).mean(axis=0)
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


def _exact(centred: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """From the cross-product on the shorter side, summed in double precision block by block."""
    by_sample = centred.shape[1] <= centred.shape[0]
    tall = centred if by_sample else centred.T
    side = tall.shape[1]
    blocks = np.array_split(tall, tall.size // VALUES_PER_BLOCK + 1)
    product = np.zeros((side, side))
    for block in blocks:
        wide = block.astype(float)
        product += wide.T @ wide
    variances, vectors = linalg.eigh(product, subset_by_index=(side - count, side - 1))
    vectors = vectors[:, ::-1]
    scores = vectors if by_sample else np.concatenate([block @ vectors for block in blocks])
    return variances[::-1], scores


def _randomised(centred: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """By subspace iteration, which needs no copy of the matrix and no cross-product."""
    from sklearn.utils.extmath import randomized_svd

    # Starting on the samples' side keeps the result free of the features' order and signs.
    _, singular, vectors = randomized_svd(
        centred,
        count,
        n_oversamples=SPARE_COMPONENTS,
        n_iter=POWER_ITERATIONS,
        power_iteration_normalizer="QR",
        transpose=False,
        random_state=0,
    )
    return singular.astype(float) ** 2, vectors.T.astype(float)
