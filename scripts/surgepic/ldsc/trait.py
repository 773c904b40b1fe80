"""A trait's statistics on the baseline's variants, and whether they can bear a regression."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.ldsc.baseline import Baseline
from surgepic.ldsc.regression import Projection, project, regression_weights

LEAST_VARIANTS = 5000
ADVISED_VARIANTS = 200_000
LEAST_BLOCKS, MOST_BLOCKS = 10, 200
# Blocks shorter than LD reaches are not independent, and their jackknife errors too small.
BLOCK_BASES = 2_000_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TraitVariants:
    rows: np.ndarray  # among the baseline's variants
    chi_square: np.ndarray
    n: np.ndarray
    blocks: int
    outliers: int  # variants left out for their chi-square

    @property
    def obstacle(self) -> str:
        """Why no regression can be run, or an empty string."""
        if len(self.rows) < LEAST_VARIANTS:
            return f"fewer than {LEAST_VARIANTS} regression variants"
        if self.blocks < LEAST_BLOCKS:
            return f"the regression variants cover under {LEAST_BLOCKS * BLOCK_BASES // 10**6} Mb"
        return ""


def trait_variants(baseline: Baseline, aligned: pd.DataFrame) -> TraitVariants:
    """Join `chrom panel_row z n` to the baseline, and drop huge statistics as LDSC does."""
    wanted = pd.DataFrame({"chrom": baseline.chrom, "panel_row": baseline.panel_row})
    shared = wanted.reset_index(names="row").merge(aligned, on=["chrom", "panel_row"])
    kept = shared[shared["z"] ** 2 < max(80, 0.001 * shared["n"].max())].sort_values("row")
    rows = kept["row"].to_numpy()
    stretches = kept[["chrom"]].assign(stretch=baseline.pos[rows] // BLOCK_BASES)
    return TraitVariants(
        rows=rows,
        chi_square=kept["z"].to_numpy(float) ** 2,
        n=kept["n"].to_numpy(float),
        blocks=min(len(stretches.drop_duplicates()), MOST_BLOCKS),
        outliers=len(shared) - len(kept),
    )


def report(trait: TraitVariants, name: str) -> None:
    """Log what the regression rests on."""
    log.info("%d variants; %d more left out for a huge chi-square", len(trait.rows), trait.outliers)
    if trait.obstacle:
        log.warning("%s: LD-score regression is skipped: %s.", name, trait.obstacle)
    elif len(trait.rows) < ADVISED_VARIANTS:
        log.warning(
            "%s: LD-score regression has only %d variants, so expect wide intervals.",
            name,
            len(trait.rows),
        )


def trait_weights(baseline: Baseline, trait: TraitVariants) -> np.ndarray:
    total = baseline.scores.sum(axis=1, dtype=float)[trait.rows]
    return regression_weights(trait.chi_square, trait.n, total, baseline.weight_scores[trait.rows])


def project_trait(baseline: Baseline, trait: TraitVariants, further: np.ndarray) -> Projection:
    """Regress the trait, given `further` LD scores for each of the baseline's variants."""
    scores, weights = baseline.scores[trait.rows], trait_weights(baseline, trait)
    return project(
        trait.chi_square, trait.n, weights, scores, further[trait.rows], blocks=trait.blocks
    )
