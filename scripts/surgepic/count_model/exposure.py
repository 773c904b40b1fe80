"""What a sample's counts depend on apart from biology: depth, ambient RNA and the unit."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from surgepic.errors import InputError
from surgepic.matrices import fill_with_means

LARGEST_LOG_VALUE = 50
HIGH_SHARE, LOWEST_SHARE = 0.1, 0.1  # of a gene's samples; of a table's median
FEWEST_GENES, EVEN_GENES = 20, 50
RATIO_GENES = 2000
LEAST_MEDIAN_COUNT = 5
UNIT_QUANTILE, UNIT_GENES = 0.1, 2000
LEAST_ONES, FEWEST_WITH_ZEROS = 0.1, 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Exposure:
    """Give this to a scan or a fit, and it takes expression to be counts.

    Args:
        sizes: each sample's size factor, on any scale.
        batches: samples x batches, the share of a sample that came from each. Cells of a batch
            have the same ambient RNA. None is one batch.
        ambient: the share of counts that come from other cells.
        unit: the value of one count, in tables such as TPM.
        totals: each sample's counts over all genes, of which `ambient` is a share. None is `sizes`.
    """

    sizes: np.ndarray
    batches: np.ndarray | None = None
    ambient: float = 0.0
    unit: float = 1.0
    totals: np.ndarray | None = None

    def __post_init__(self) -> None:
        if not (np.isfinite(self.sizes) & (self.sizes > 0)).all():
            raise InputError("Size factors must be positive. Leave out samples with no counts.")

    def pooled(self, counts: np.ndarray) -> np.ndarray:
        """What genes x samples would hold if each gene had its batch's mean rate everywhere."""
        batches = np.ones((len(self.sizes), 1)) if self.batches is None else self.batches
        missing = np.isnan(counts)
        sizes = (~missing * self.sizes if missing.any() else self.sizes) @ batches
        rates = np.where(missing, 0, counts) @ batches / np.where(sizes > 0, sizes, 1)
        return rates @ (batches.T * self.sizes)

    def soup(self, counts: np.ndarray) -> np.ndarray:
        """What genes x samples would hold if all their counts were ambient."""
        return (self if self.totals is None else replace(self, sizes=self.totals)).pooled(counts)


def beta_unit(counts: bool) -> str:
    """Of effects per allele: the natural logarithm of a fold change, or SDs of expression."""
    return "log_fold_change" if counts else "sd"


def is_linear(values: np.ndarray) -> bool:
    """Whether genes x samples are plainly counts or TPM, and not logarithms or residuals.

    One stray high value is no sign of that. Nor are values that never come near 0, such as
    intensities that include their background, since a fold change does not multiply those.
    """
    if np.nanmin(values) < 0:
        return False
    if is_whole(values):
        return True
    often_high = (values > LARGEST_LOG_VALUE).sum(axis=1) > max(HIGH_SHARE * values.shape[1], 1)
    lowest, median = np.nanquantile(values[:: 1 + len(values) // UNIT_GENES], [0.001, 0.5])
    return bool(often_high.any() and lowest <= LOWEST_SHARE * median)


def is_whole(values: np.ndarray) -> bool:
    return not (values % 1 > 0).any()


def are_counts(values: np.ndarray) -> bool:
    """Whether genes x samples are whole, and not just rounded multiples such as TPM x 1000.

    In counts, many of the genes that fall to 0 in some samples are at 1 in others.
    """
    low = (values == 0).any(axis=1) & (values > 0).any(axis=1)
    ones = (values == 1).any(axis=1)[low]
    return is_whole(values) and bool(len(ones) < FEWEST_WITH_ZEROS or ones.mean() >= LEAST_ONES)


def size_factors(counts: np.ndarray) -> np.ndarray:
    """For genes x samples: each sample's median ratio to the mean sample, among the top genes.

    A median ignores the few genes that fill a library. It needs counts well above 0, so genes
    that a sample would hardly show are left out, and a shallow study takes its totals. In those the
    top genes count alike, so that no gene's eQTL passes into the others.
    """
    means, _ = _margins(counts)
    if np.count_nonzero(means) < FEWEST_GENES:
        log.warning(
            "%d genes are too few to tell the samples' depths, which are taken as equal.",
            len(means),
        )
        return np.ones(counts.shape[1])
    cap = np.sort(means[means > 0])[-min(EVEN_GENES, int(np.count_nonzero(means)) // 2)]
    totals = _margins(counts, cap / np.maximum(means, cap))[1]
    least = np.sort(means)[-min(RATIO_GENES, (len(means) + 1) // 2)]
    top = means >= max(least, LEAST_MEDIAN_COUNT * rough_unit(counts) / np.median(totals))
    if top.sum() < min(EVEN_GENES, len(means) / 2):
        return totals
    ratios = np.ma.median(np.ma.masked_invalid(counts[top] / means[top, None]), axis=0).filled(0)
    return np.where(ratios > totals / 10, ratios, totals)


def _margins(
    counts: np.ndarray, weights: np.ndarray | float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's mean, and each sample's total over that of the means of the genes that it has."""
    present = ~np.isnan(counts)
    means = np.nansum(counts, axis=1, dtype=float) / present.sum(axis=1).clip(1)
    weights = np.broadcast_to(weights, means.shape)
    return means, weights @ np.where(present, counts, 0) / ((weights * means) @ present)


def library_sizes(counts: np.ndarray) -> np.ndarray:
    """The `totals` of genes x samples, relative to the mean and allowing for missing values."""
    return _margins(counts)[1]


def rough_unit(values: np.ndarray) -> float:
    """`count_unit` before there are covariates, so that no step depends on a table's unit."""
    totals = library_sizes(values)
    return count_unit(values, totals, np.full((len(totals), 1), len(totals) ** -0.5))


def count_unit(values: np.ndarray, sizes: np.ndarray, basis: np.ndarray) -> float:
    """The value of one count in genes x samples, which is 1 for counts.

    With a unit k the variance is k mu + phi mu², so a gene's variance over its mean is at least k.
    The quietest genes come nearest to that, once the covariates' `basis` is taken out.
    """
    by_mean = np.argsort(np.nansum(values, axis=1), kind="stable")
    values = values[by_mean[:: 1 + len(values) // UNIT_GENES]]
    rank, present = basis.shape[1], ~np.isnan(values)
    usable = (present.sum(axis=1) > rank) & (values > 0).any(axis=1)
    if are_counts(values) or not usable.any():
        return 1.0
    values, present = values[usable], present[usable]
    rates, samples = values / sizes, present.sum(axis=1)
    fill_with_means(rates, ~present)
    squares = np.sum(((rates - rates @ basis @ basis.T) * sizes) ** 2, axis=1, where=present)
    ratios = squares / np.nansum(values, axis=1) * samples / (samples - rank)
    return float(np.quantile(ratios, UNIT_QUANTILE)) or 1.0


def log_rates(counts: np.ndarray, sizes: np.ndarray, unit: float = 1.0) -> np.ndarray:
    """log(1 + counts) of genes x samples, as if every sample had the mean depth."""
    return np.log1p(counts * (sizes.mean() / sizes / unit).astype(counts.dtype))
