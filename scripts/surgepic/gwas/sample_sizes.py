"""Each variant's number of people, from the file's and the config's."""

import logging

import numpy as np

from surgepic.errors import InputError
from surgepic.genome.sumstats import ReportedParts
from surgepic.gwas.effects import standard_error
from surgepic.ledger import Ledger
from surgepic.parts import Column, constant, count, extremes, median, quantiles

# Below this, a column so named more likely counts the studies of a meta-analysis, as in PLINK's.
FEWEST_PEOPLE, VAGUE_NAMES = 100, ("n", "weight")
# Up to this it may, which shows in the SD that it implies for the trait: SE x sqrt(2 f (1 - f) N).
MOST_STUDIES, LEAST_SD, LEAST_SD_IF_UNEVEN = 500, 0.1, 0.7
# The config's `n` agrees with the file from its median to its largest N, give or take this share.
LEEWAY = 0.1

log = logging.getLogger(__name__)


def sample_sizes(gwas: ReportedParts, configured: float | None, ledger: Ledger) -> Column:
    """The file's sizes, brought in line with the config's `n`, which also fills their gaps."""
    n = gwas.n.map(lambda part: np.where((part > 0) & np.isfinite(part), part, np.nan))
    rows, missing = sum(gwas.sizes), count(n.map(np.isnan))
    if missing < rows:
        n = _reconciled(gwas, n, configured, ledger)
        missing = missing and count(n.map(np.isnan))
    if missing and (configured or missing < rows):
        size = configured or median(_known(n))
        n = n.map(lambda part: np.where(np.isnan(part), size, part))
        source = "the config's `n`" if configured else "the median of the others"
        log.warning(
            "%s: %d variants have no sample size, so %s (%d) is used.",
            *(gwas.path, missing, source, size),
        )
        ledger.record("variants", "sample size", rows, 0, f"where missing, {source} is used")
    return n


def _known(n: Column) -> Column:
    return n.map(lambda part: part[~np.isnan(part)])


def _reconciled(gwas: ReportedParts, n: Column, configured: float | None, ledger: Ledger) -> Column:
    least, largest = extremes(n)
    if largest < 1000:
        _refuse_thousands(_known(n), largest, gwas.path)
    variances = _are_inverse_variances(gwas)
    if least == largest == configured or not (configured or variances or least < MOST_STUDIES):
        return n
    typical = median(_known(n))
    studies = gwas.sources.get("n", "").lower() in VAGUE_NAMES and _are_studies(gwas, n, typical)
    counted = "inverse variances" if variances else "studies" if studies else ""
    source = f"column {gwas.sources['n']}" if "n" in gwas.sources else "the file"
    finding = (
        f"{gwas.path}: the sample size in {source} has a median of {typical:,.0f} and is at most "
        f"{largest:,.0f}"
    )
    if not configured:
        if counted:
            raise InputError(
                f"{finding}, which looks like {counted}, not people. Add the number of people to "
                "the trait, as in `n: 50000`, or name its column, as in `columns: {n: NAME}`."
            )
        return n
    nearest = np.clip(configured, typical, largest)
    if not variances and abs(nearest / configured - 1) <= LEEWAY:
        outcome = "the file's is used, as it agrees with the config's `n`"
    elif counted:
        outcome = f"the config's `n` is used, as the file's looks like {counted}"
        n = constant(float(configured), gwas.sizes)
    else:
        # Their differences still tell which variants were tested in few people.
        outcome = "the file's is scaled to the config's `n`"
        n = n.map(lambda part: part * (configured / nearest))
    log.warning("%s, and the config has `n: %d`: %s.", finding, configured, outcome)
    ledger.record("variants", "sample size", sum(gwas.sizes), 0, outcome)
    return n


def _are_studies(gwas: ReportedParts, n: Column, typical: float) -> bool:
    if not FEWEST_PEOPLE <= typical < MOST_STUDIES:
        return typical < FEWEST_PEOPLE

    def implied_sd(n: np.ndarray, se: np.ndarray, frequency: np.ndarray) -> np.ndarray:
        frequency = np.where((frequency > 0) & (frequency < 1), frequency, 0.2)  # a typical one
        return (se / standard_error(frequency, n))[(se > 0) & (n > 0)]

    sd = median(n.map(implied_sd, gwas.se, gwas.frequency.map(np.fmin, gwas.minor_frequency)))
    # One small study has nearly all its people at each variant, and a meta-analysis does not.
    low, high = quantiles(_known(n), [0.05, 0.95])
    uneven = low < (1 - LEEWAY) * high
    return uneven if np.isnan(sd) else sd < (LEAST_SD_IF_UNEVEN if uneven else LEAST_SD)


def _are_inverse_variances(gwas: ReportedParts) -> bool:
    """METAL's Weight is people, but other meta-analyses weigh by 1 / SE²."""
    if gwas.sources.get("n", "").lower() != "weight" or "se" not in gwas.sources:
        return False
    fitting = gwas.n.map(lambda n, se: np.abs(n * se**2 - 1) < 0.05, gwas.se)
    return count(fitting) > sum(gwas.sizes) / 2


def _refuse_thousands(n: Column, largest: float, path: str) -> None:
    decimals = [
        all(np.isclose(part, part.round(places), rtol=0).all() for part in n) for places in (2, 3)
    ]
    if decimals == [False, True]:
        raise InputError(
            f"{path}: the point in the sample size {largest:.3f} may mark thousands. Write whole "
            "numbers, or add `columns: {n: none}` and `n` to the trait."
        )
