"""How much more heritability an annotation's variants carry than the average common variant."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from surgepic.genome.ld import ReadRows
from surgepic.ldsc.baseline import Baseline, is_common
from surgepic.ldsc.regression import (
    Projection,
    add_each,
    jackknife_covariance,
    jackknife_error,
)
from surgepic.ldsc.scores import ld_scores
from surgepic.ledger import TESTED

UPPER_QUANTILE = 0.975


@dataclass(frozen=True)
class ScoredAnnotations:
    """F annotations: their LD scores, and their sums of products over the common variants."""

    scores: np.ndarray  # the baseline's variants x F
    with_baseline: np.ndarray  # B x F; the first row is each annotation's own sum
    with_each_other: np.ndarray  # F x F


def score_annotations(
    variants: pd.DataFrame,
    read_rows: ReadRows,
    annotations: np.ndarray,
    baseline_annotations: np.ndarray,
    targets: np.ndarray,
    *,
    window: int,
) -> ScoredAnnotations:
    """One chromosome. Variants outside the baseline model lose their annotations."""
    annotations = annotations * baseline_annotations[:, :1]
    counted = is_common(variants) & annotations.any(axis=1)
    values = annotations[counted].astype(float)
    return ScoredAnnotations(
        scores=ld_scores(
            read_rows, variants["pos"].to_numpy(), annotations, targets, window=window
        ).astype(np.float32),
        with_baseline=baseline_annotations[counted].T @ values,
        with_each_other=values.T @ values,
    )


def join_scored(parts: list[ScoredAnnotations]) -> ScoredAnnotations:
    return ScoredAnnotations(
        scores=np.concatenate([part.scores for part in parts]),
        with_baseline=np.sum([part.with_baseline for part in parts], axis=0),
        with_each_other=np.sum([part.with_each_other for part in parts], axis=0),
    )


def enrichments(
    projection: Projection, baseline: Baseline, scored: ScoredAnnotations, combinations: np.ndarray
) -> pd.DataFrame:
    """A row for each of the annotations `scored @ combinations`, fitted with the baseline.

    The enrichment is the mean heritability per variant, weighted by the annotation, over the
    plain mean (Hormozdiari et al. 2018). The annotation's unit cancels.
    """
    fit = add_each(projection, combinations)
    overlaps = scored.with_baseline @ combinations
    size = np.where(overlaps[0] > 0, overlaps[0], np.nan)
    squares = np.einsum("fp,fp->p", combinations, scored.with_each_other @ combinations)
    inside = (np.einsum("jbp,bp->jp", fit.baseline, overlaps) + fit.added * squares) / size
    h2 = baseline.sizes @ fit.baseline + fit.added * size
    overall = h2 / baseline.sizes[0]

    low, high = fieller_interval(inside, overall, stdtrit(fit.df, UPPER_QUANTILE))
    excess = inside - overall
    table = pd.DataFrame(
        {
            "enrichment": inside[0] / overall[0],
            "se": jackknife_error(inside / overall),
            "low": low,
            "high": high,
            "p": 2 * stdtr(fit.df, -np.abs(excess[0]) / jackknife_error(excess)),
            "coefficient": fit.added[0],
            "coefficient_se": jackknife_error(fit.added),
            "h2": h2[0],
            "h2_se": jackknife_error(h2),
        }
    )
    status = np.select(
        [np.isnan(size), np.isnan(fit.added[0]), (h2[0] <= 0) | ~_heritable(projection, baseline)],
        [
            "the annotation is empty",
            "the annotation lies in too few regions",
            "heritability is not clearly above zero",
        ],
        TESTED,
    )
    table.loc[status != TESTED, ["enrichment", "se", "low", "high", "p"]] = np.nan
    return table.assign(status=status)


def _heritable(projection: Projection, baseline: Baseline) -> np.ndarray:
    """Whether, under the baseline alone, the interval of the trait's heritability is above zero."""
    h2 = projection.baseline @ baseline.sizes
    return h2[0] > stdtrit(len(h2) - 2, UPPER_QUANTILE) * jackknife_error(h2)


def fieller_interval(
    numerator: np.ndarray, denominator: np.ndarray, quantile: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The ratios r for which numerator - r * denominator is within `quantile` errors of 0.

    This allows for noise in the denominator. Where that might be zero, an end is infinite.
    """

    def term(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return first[0] * second[0] - quantile**2 * jackknife_covariance(first, second)

    square = term(denominator, denominator)
    centre = term(numerator, denominator) / square
    discriminant = centre**2 - term(numerator, numerator) / square
    half = np.sqrt(np.maximum(discriminant, 0))
    above = (discriminant > 0) & (numerator[0] / denominator[0] > centre)
    below = (discriminant > 0) & ~above
    return (
        np.select([square > 0, above], [centre - half, centre + half], -np.inf),
        np.select([square > 0, below], [centre + half, centre - half], np.inf),
    )
