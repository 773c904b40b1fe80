"""Many GWAS at once with a panel's LD, and their gene statistics."""

from dataclasses import replace

import numpy as np

from surgepic.matrices import unit_rows
from surgepic.simulate.quick_tests import QuickChiSquare, QuickMean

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


def quickened(prepared):
    """The same tests with interpolated tails, for `gene_results` of many replicates."""
    kinds = {"joint": QuickChiSquare, "common": QuickChiSquare, "snp_mean": QuickMean}
    return replace(
        prepared,
        **{
            name: {gene: kind(**vars(test)) for gene, test in getattr(prepared, name).items()}
            for name, kind in kinds.items()
        },
    )
