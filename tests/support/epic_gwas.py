"""Many GWAS at once with a panel's LD, and their gene statistics."""

import numpy as np
from scipy import interpolate

from surgepic.matrices import unit_rows
from surgepic.pvalues import upper_z_of_log10_p

KNOT_SPACING = 3_000_000


def simulate_z(chromosome, effects, rng):
    """z ~ N(R effects, R), variants x replicates; `effects` are in units of z.

    R is the panel's LD, tapered to zero over some megabases. Without that, the sampling noise of
    a few hundred people would correlate every gene of a chromosome with every other.
    """
    place = chromosome.variants["pos"].to_numpy() / KNOT_SPACING
    z = np.zeros_like(effects)
    for knot in range(int(place[0]), int(place[-1]) + 2):
        near = slice(*np.searchsorted(place, [knot - 1, knot + 1]))
        taper = np.cos(np.pi / 2 * (place[near] - knot))[:, None]
        rows = (taper * unit_rows(chromosome.gwas_dosages[near])).astype(effects.dtype)
        noise = rng.standard_normal((rows.shape[1], effects.shape[1]), dtype=effects.dtype)
        z[near] += rows @ (rows.T @ effects[near] + noise)
    return z


def z_score_curve(log10_p, mean):
    """A gene's z-score as a quick function of its statistic, good where z is from -3 to 6."""
    grid = mean * np.geomspace(1e-6, 50, 40)
    z = upper_z_of_log10_p(log10_p(grid))
    usable = (z > -5) & np.isfinite(z)
    curve = interpolate.PchipInterpolator(np.cbrt(grid[usable]), z[usable])
    return lambda statistic: curve(np.cbrt(statistic.clip(grid[usable][0], grid[-1])))
