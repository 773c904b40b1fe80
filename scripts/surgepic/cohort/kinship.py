"""Related donors, by KING's robust kinship (Manichaikul and others 2010), and which to leave out.

Two unrelated people's squared differences in genotype add up to twice either's heterozygous calls,
whatever their population. Inbred lines and haploids have no such calls, and are measured against
the cohort's variance.
"""

import numpy as np
import pandas as pd
from scipy import sparse, special

# Halfway, by ratio, from cousins to half-siblings, and from those to siblings.
CLOSE, FIRST_DEGREE = 2**-3.5, 2**-2.5
FALSE_PAIRS = 0.01  # expected in a study
TYPICAL_DONORS = 200
SPREAD_QUANTILES = 0.75, 0.9  # of the upper side, as pairs from two ancestries lie far below 0
FEWEST_VARIANTS, FEWEST_DONORS = 100, 8
INBRED_SHARE = 0.25  # of the expected heterozygous calls
FAMILY_SHARE = 0.5
BLOCK_VALUES = 2**23


class Kinship:
    def __init__(self, calls: np.ndarray) -> None:
        """`calls` is variants x donors: 0, 1 or 2, and negative where missing."""
        self._calls = calls
        called, ones, twos = ((m).sum(axis=1) for m in (calls >= 0, calls == 1, calls == 2))
        means = (ones + 2 * twos) / called.clip(1)
        self._variance = np.mean((ones + 4 * twos) / called.clip(1) - means**2)
        self._inbred = ones.sum() < INBRED_SHARE * (called * means * (1 - means / 2)).sum()

    def of(self, donors: np.ndarray) -> np.ndarray:
        """These donors x all donors, each pair over the variants that both have."""
        distances, ours, theirs = np.zeros((3, len(donors), self._calls.shape[1]))
        for calls in np.array_split(self._calls, 1 + self._calls.size // BLOCK_VALUES):
            gaps, values = calls < 0, calls.clip(0).astype(np.float32)
            distances += sum(_where_both_called(values * values, gaps, donors))
            distances -= 2 * (values[:, donors].T @ values)
            own, other = _where_both_called(~gaps if self._inbred else calls == 1, gaps, donors)
            ours += own
            theirs += other
        units = np.minimum(ours, theirs) * (self._variance if self._inbred else 1)
        return 0.5 - distances / (4 * np.where(units > 0, units, np.nan))


def _where_both_called(
    values: np.ndarray, gaps: np.ndarray, donors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For these donors x all donors, the first's and the second's sum of `values`, 0 at gaps.

    Each is a donor's total less what the other's gaps hide, so whole variants need no product.
    """
    totals, broken = values.sum(axis=0, dtype=np.float32), gaps.any(axis=1)
    values, gaps = values[broken].astype(np.float32), gaps[broken].astype(np.float32)
    return totals[donors, None] - values[:, donors].T @ gaps, totals - gaps[:, donors].T @ values


def related_pairs(calls: np.ndarray, ranks: np.ndarray) -> pd.DataFrame:
    """`donor other kinship excess` of the pairs that are closer than the study's pairs by chance.

    All donors of a cross are siblings, so `excess` is the kinship beyond the typical pair's.
    `ranks` is any order of the donors, whose first show what is typical.
    """
    count, found = calls.shape[1], [np.empty((0, 3))]
    typical = 0.0
    if len(calls) >= FEWEST_VARIANTS and count >= FEWEST_DONORS:
        kinship, some = Kinship(calls), np.flatnonzero(ranks < TYPICAL_DONORS)
        sample = kinship.of(some)[some[:, None] != np.arange(count)]
        low, high = np.nanquantile(sample, SPREAD_QUANTILES)
        spread = (high - low) / np.diff(special.ndtri(SPREAD_QUANTILES))[0]
        centre = low - spread * special.ndtri(SPREAD_QUANTILES[0])
        chance = centre - spread * special.ndtri(2 * FALSE_PAIRS / count**2)
        typical = max(centre, 0)
        least = max(chance, typical + CLOSE * (1 - 2 * typical))
        for donors in np.array_split(np.arange(count), 1 + count**2 // BLOCK_VALUES):
            values = kinship.of(donors)
            rows, others = np.nonzero((values > least) & (donors[:, None] < np.arange(count)))
            found.append(np.column_stack([donors[rows], others, values[rows, others]]))
    pairs = pd.DataFrame(np.vstack(found), columns=["donor", "other", "kinship"])
    pairs["excess"] = (pairs["kinship"] - typical) / (1 - 2 * typical)
    return pairs.astype({"donor": int, "other": int})


def pairs_to_part(pairs: pd.DataFrame, donors: int, relatives: str) -> pd.DataFrame:
    """Those of which one must go, under the setting `relatives`. The scans allow for the rest."""
    if relatives == "drop":
        return pairs
    families = len(np.union1d(pairs["donor"], pairs["other"])) > FAMILY_SHARE * donors
    return pairs[(pairs["excess"] > FIRST_DEGREE) & (relatives == "auto" and not families)]


def to_leave_out(pairs: pd.DataFrame, worth: np.ndarray) -> np.ndarray:
    """By donor, until no pair is left: first by most relatives, then by least `worth`."""
    dropped, left = np.zeros(len(worth), bool), pairs[["donor", "other"]].to_numpy()
    while len(left):
        relatives = np.bincount(left.ravel(), minlength=len(worth))
        donor = np.lexsort([worth, -relatives])[0]
        dropped[donor] = True
        left = left[(left != donor).all(axis=1)]
    return dropped


def genotype_correlations(pairs: pd.DataFrame, donors: int) -> sparse.csr_array | None:
    """Donors x donors without the diagonal, or None if no two are related."""
    if pairs.empty:
        return None
    half = sparse.csr_array((2 * pairs["excess"], (pairs["donor"], pairs["other"])), (donors,) * 2)
    return half + half.T
