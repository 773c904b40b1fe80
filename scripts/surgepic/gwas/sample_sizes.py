"""Each variant's number of people, from the file's and the config's."""

import logging

import numpy as np

from surgepic.errors import InputError
from surgepic.genome.sumstats import Reported
from surgepic.gwas.effects import standard_error
from surgepic.ledger import Ledger

# Below this, a column so named more likely counts the studies of a meta-analysis, as in PLINK's.
FEWEST_PEOPLE, VAGUE_NAMES = 100, ("n", "weight")
# Up to this it may, which shows in the SD that it implies for the trait: SE x sqrt(2 f (1 - f) N).
MOST_STUDIES, LEAST_SD, LEAST_SD_IF_UNEVEN = 500, 0.1, 0.7
# The config's `n` agrees with the file from its median to its largest N, give or take this share.
LEEWAY = 0.1

log = logging.getLogger(__name__)


def sample_sizes(gwas: Reported, configured: float | None, ledger: Ledger) -> np.ndarray:
    """The file's sizes, brought in line with the config's `n`, which also fills their gaps."""
    known = (gwas.n > 0) & np.isfinite(gwas.n)
    n = np.where(known, gwas.n, np.nan)
    if known.any():
        if np.nanmax(n) < 1000:
            _refuse_thousands(n[known], gwas.path)
        n = _reconciled(gwas, n, configured, ledger)
    missing = np.isnan(n)
    if missing.any() and (configured or known.any()):
        n[missing] = size = configured or np.median(n[known])
        source = "the config's `n`" if configured else "the median of the others"
        log.warning(
            "%s: %d variants have no sample size, so %s (%d) is used.",
            *(gwas.path, missing.sum(), source, size),
        )
        ledger.record("variants", "sample size", len(n), 0, f"where missing, {source} is used")
    return n


def _reconciled(
    gwas: Reported, n: np.ndarray, configured: float | None, ledger: Ledger
) -> np.ndarray:
    least, largest = np.nanmin(n), np.nanmax(n)
    variances = _are_inverse_variances(gwas)
    if least == largest == configured or not (configured or variances or least < MOST_STUDIES):
        return n
    median = np.nanmedian(n)
    studies = gwas.sources.get("n", "").lower() in VAGUE_NAMES and _are_studies(gwas, n)
    counted = "inverse variances" if variances else "studies" if studies else ""
    source = f"column {gwas.sources['n']}" if "n" in gwas.sources else "the file"
    finding = (
        f"{gwas.path}: the sample size in {source} has a median of {median:,.0f} and is at most "
        f"{largest:,.0f}"
    )
    if not configured:
        if counted:
            raise InputError(
                f"{finding}, which looks like {counted}, not people. Add the number of people to "
                "the trait, as in `n: 50000`, or name its column, as in `columns: {n: NAME}`."
            )
        return n
    nearest = np.clip(configured, median, largest)
    if not variances and abs(nearest / configured - 1) <= LEEWAY:
        outcome = "the file's is used, as it agrees with the config's `n`"
    elif counted:
        outcome = f"the config's `n` is used, as the file's looks like {counted}"
        n = np.full(len(n), float(configured))
    else:
        # Their differences still tell which variants were tested in few people.
        outcome, n = "the file's is scaled to the config's `n`", n * (configured / nearest)
    log.warning("%s, and the config has `n: %d`: %s.", finding, configured, outcome)
    ledger.record("variants", "sample size", len(n), 0, outcome)
    return n


def _are_studies(gwas: Reported, n: np.ndarray) -> bool:
    low, median, high = np.nanquantile(n, [0.05, 0.5, 0.95])
    if not FEWEST_PEOPLE <= median < MOST_STUDIES:
        return bool(median < FEWEST_PEOPLE)
    frequency = np.fmin(gwas.frequency, gwas.minor_frequency)
    frequency = np.where((frequency > 0) & (frequency < 1), frequency, 0.2)  # a typical one
    sd = (gwas.se / standard_error(frequency, n))[(gwas.se > 0) & (n > 0)]
    # One small study has nearly all its people at each variant, and a meta-analysis does not.
    uneven = bool(low < (1 - LEEWAY) * high)
    return bool(np.median(sd) < (LEAST_SD_IF_UNEVEN if uneven else LEAST_SD)) if len(sd) else uneven


def _are_inverse_variances(gwas: Reported) -> bool:
    """METAL's Weight is people, but other meta-analyses weigh by 1 / SE²."""
    if gwas.sources.get("n", "").lower() != "weight" or "se" not in gwas.sources:
        return False
    return bool(np.mean(np.abs(gwas.n * gwas.se**2 - 1) < 0.05) > 0.5)


def _refuse_thousands(n: np.ndarray, path: str) -> None:
    decimals = [np.isclose(n, n.round(places), rtol=0).all() for places in (2, 3)]
    if decimals == [False, True]:
        raise InputError(
            f"{path}: the point in the sample size {n.max():.3f} may mark thousands. Write whole "
            "numbers, or add `columns: {n: none}` and `n` to the trait."
        )
