"""The share of counts that come from other people's cells, from how it dilutes eQTLs.

Where a gene is nearly silent, most of its counts are ambient, and a donor's genotype does not act
on those. So eQTLs seem to fade as a gene's level falls. The estimate is the share at which, over
all strong eQTLs together, no such trend is left. Ambient RNA that came from the donor's own cells
dilutes nothing, and rightly counts for nothing here.

eQTLs that truly belong to the cells that express a gene show the same trend. So the share is held
under what the quietest samples allow: no gene falls below its ambient counts.
"""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from surgepic.count_model.exposure import Exposure
from surgepic.count_model.fit import CountFitter
from surgepic.matrices import donor_starts
from surgepic.threads import in_order

LARGEST_SHARE = 0.4
LEAST_EVIDENCE = 2.0  # a weaker trend, as a z-score, could make no gene look like an interaction
LARGEST_Z = 1.5  # of one gene, so that true interactions have little say
CLIPPED_SD = 0.88  # of a standard normal, held to that
QUIET_SHARE, QUIET_GENES = 0.2, 0.1
TYPICAL_SHARE = 0.1


@dataclass(frozen=True)
class Eqtls:
    counts: np.ndarray  # genes x samples
    dosages: np.ndarray  # genes x donors, of each lead variant
    effects: np.ndarray  # by gene


def most_ambient(counts: np.ndarray, expected: np.ndarray, exposure: Exposure) -> float:
    """A bound from the samples in which each gene's `expected` expression is lowest."""
    quiet = expected <= np.quantile(expected, QUIET_SHARE, axis=1, keepdims=True)
    quiet &= ~np.isnan(counts)
    seen, pooled = (np.sum(v, axis=1, where=quiet) for v in (counts, exposure.soup(counts)))
    seen, pooled = seen / exposure.unit, pooled / exposure.unit
    bounds = (seen + 3 * np.sqrt(seen) + 3) / np.maximum(pooled, 1e-9)
    return min(float(np.quantile(bounds, QUIET_GENES)), LARGEST_SHARE)


def estimate_ambient(
    eqtls: Eqtls,
    exposure: Exposure,
    donors: np.ndarray,
    basis: np.ndarray,
    *,
    most: float,
    threads: int = 1,
) -> tuple[float, float]:
    """The share, and the z-score of the trend with none. `donors` must not decrease."""
    starts = donor_starts(donors)

    def by_donor(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts, axis=1)

    def of_genes(fitter: CountFitter, genes: slice) -> np.ndarray:
        working, effects = fitter.fit(eqtls.counts[genes]), eqtls.effects[genes, None]
        # The log share of a count that is the donor's own falls by this for each unit of ambient
        # RNA. It is levelled off, and centred within donors.
        fading, weights = -1 / (working.level + TYPICAL_SHARE), working.weights
        fading -= (by_donor(weights * fading) / by_donor(weights))[:, donors]
        slopes, sizes = by_donor(weights * fading * working.response), by_donor(weights * fading**2)
        total = sizes.sum(axis=1, keepdims=True) + 1e-12
        slopes -= sizes * slopes.sum(axis=1, keepdims=True) / total
        genetic = eqtls.dosages[genes] * effects
        genetic -= np.vecdot(genetic, sizes)[:, None] / total
        spread = np.linalg.norm(genetic * slopes, axis=1) + 1e-12
        return np.array([np.vecdot(genetic, slopes), np.vecdot(genetic**2, sizes)]) / spread

    @cache
    def trends(share: float) -> np.ndarray:
        """By gene: the z-score of its eQTL's fading, and how much a share would move that."""
        fitter = CountFitter(replace(exposure, ambient=share), donors, basis, "donor")
        blocks = fitter.blocks(len(eqtls.counts))
        return np.hstack(list(in_order(partial(of_genes, fitter), blocks, threads)))

    def trend(share: float) -> float:
        weights = np.minimum(trends(0.0)[1], np.quantile(trends(0.0)[1], 0.9))
        z = trends(share)[0].clip(-LARGEST_Z, LARGEST_Z)
        return weights @ z / (CLIPPED_SD * np.linalg.norm(weights) + 1e-12)

    evidence = trend(0.0) if len(eqtls.counts) else 0.0
    if evidence < LEAST_EVIDENCE:
        return 0.0, evidence
    if trend(most) >= 0:
        return round(most, 3), evidence
    from scipy.optimize import brentq  # a slow import, which few studies need

    return round(brentq(trend, 0.0, most, xtol=0.002), 3), evidence
