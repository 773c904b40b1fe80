"""How much more heritability an annotation's variants carry than the average common variant."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from surgepic.genome.ld import ReadRows
from surgepic.ldsc.baseline import Baseline, is_common
from surgepic.ldsc.interval import ALPHA, RatioTest, interval_and_p
from surgepic.ldsc.regression import Projection, add_each, jackknife_error
from surgepic.ldsc.scores import ld_scores
from surgepic.ldsc.trait import TraitVariants
from surgepic.ldsc.variance import block_variances
from surgepic.ledger import TESTED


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
    projection: Projection,
    baseline: Baseline,
    trait: TraitVariants,
    scored: ScoredAnnotations,
    combinations: np.ndarray,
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

    variances = block_variances(baseline, trait, scored.scores, projection, combinations)
    low, high, p = interval_and_p(RatioTest(inside, overall, fit.added, variances), null=1)
    table = pd.DataFrame(
        {
            "enrichment": inside[0] / overall[0],
            "se": jackknife_error(inside / overall),
            "low": low,
            "high": high,
            "p": p,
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
    return h2[0] > stdtrit(len(h2) - 2, 1 - ALPHA / 2) * jackknife_error(h2)
