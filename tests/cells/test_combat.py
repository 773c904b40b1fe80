import numpy as np

from surgepic.cells.combat import combat
from surgepic.cells.moments import Moments


def literal_combat(batches):
    """Johnson, Li and Rabinovic (2007), section 3 and its supplement, on each cell's values."""
    mean = np.vstack(batches).mean(axis=0)
    sd = np.vstack([batch - batch.mean(axis=0) for batch in batches]).std(axis=0)
    for batch in batches:
        z, n = (batch - mean) / sd, len(batch)
        gamma_hat, delta2 = z.mean(axis=0), z.var(axis=0, ddof=1)
        gamma_bar, tau2 = gamma_hat.mean(), gamma_hat.var()  # scanpy's divisor
        v, s2 = delta2.mean(), delta2.var(ddof=1)
        shape, scale = (v**2 + 2 * s2) / s2, (v**3 + v * s2) / s2
        for _ in range(200):
            gamma = (n * tau2 * gamma_hat + delta2 * gamma_bar) / (n * tau2 + delta2)
            delta2 = (scale + ((z - gamma) ** 2).sum(axis=0) / 2) / (n / 2 + shape - 1)
        yield (z - gamma) / np.sqrt(delta2) * sd + mean


def test_combat_equals_the_papers_equations_in_small_and_large_batches():
    rng = np.random.default_rng(0)
    batches = [
        rng.normal(rng.normal(place, 1, 30), rng.lognormal(0, 0.4, 30), (cells, 30))
        for place, cells in enumerate([3, 8, 60])
    ]
    sums, squares = (np.array([(one**power).sum(axis=0) for one in batches]) for power in (1, 2))
    slopes, offsets = combat(Moments(np.array([[3], [8], [60]]), sums, squares))
    for place, expected in enumerate(literal_combat(batches)):
        corrected = batches[place] * slopes[place] + offsets[place]
        np.testing.assert_allclose(corrected, expected, atol=1e-8)
