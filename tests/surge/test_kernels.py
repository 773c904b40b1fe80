import numpy as np
import pytest

from surgepic.surge.gaussian.kernels import RUN, SPAN, TILE, add_donor_products, donor_scores
from tests.support.contexts import rng


@pytest.mark.parametrize("stored", [np.float32, np.float64])
@pytest.mark.parametrize("pairs", [1, SPAN - 1, SPAN, TILE, 2 * TILE + SPAN + 7])
def test_the_kernels_equal_the_matrix_products_at_every_remainder(pairs, stored):
    random = rng()
    for samples in [1, 2, 3, 4, RUN - 1, RUN, 2 * RUN + 1]:
        for count in [0, 1, 2, 3, 4, 5, 21]:
            # Rows of NaN on each side would show a read outside the block.
            fenced = np.full((samples + 2, pairs), np.nan, stored)
            block = fenced[1:-1]
            block[:] = random.normal(size=block.shape)
            genotype, weights = random.normal(size=pairs), random.normal(size=(count, pairs))
            scores = donor_scores(block, genotype, weights)
            np.testing.assert_allclose(scores, block @ (weights * genotype).T, atol=1e-11)

            contexts = random.normal(size=(samples, count))
            products = np.pad(weights, [(4, 4), (0, 0)])
            add_donor_products(products[4:-4], block, genotype, contexts)
            expected = np.pad(weights + contexts.T @ block * genotype, [(4, 4), (0, 0)])
            np.testing.assert_allclose(products, expected, atol=1e-11)
