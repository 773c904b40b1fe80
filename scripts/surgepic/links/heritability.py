"""Heritability enrichment of squared eQTL effects, along each context.

At position u of context k, a variant's annotation is the sum over genes of (b + u c_k)², with b
the main effect and c_k the interaction. That is b² + 2u b c_k + u² c_k², and LD scores are linear
in the annotation, so 1 + 2K columns give every position of every context.

A squared estimate exceeds the squared effect by its sampling variance, se_b² + u² se_c², which
grows towards both ends. Further columns hold those variances, so that they can be taken off.

In SDs of expression, all genes have about the same standard errors. In log fold changes they do
not: a sparse gene's squared estimate is huge and almost all noise, and taking off the mean of that
noise leaves its spread. For effects of prior variance p² and errors s², a squared estimate has the
variance 2 (p² + s²)². So each gene of counts has the weight (p² / (p² + s²))², the inverse of that,
scaled to be 1 without noise. It is also the square of the factor by which the prior shrinks the
gene's effects. A gene's weighted noise is then at most p² / 4 a pair, however sparse it is.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.ldsc.baseline import Baseline
from surgepic.ldsc.enrichment import ScoredAnnotations, enrichments
from surgepic.ldsc.trait import TraitVariants, project_trait
from surgepic.links.effect_priors import LOG_FOLD_CHANGE_SD

STANDARD, STANDARD_NOISE, MAIN, MAIN_NOISE = range(4)
FIXED_COLUMNS = 4
# Then, for each context:
CROSS, SLOPE, SLOPE_NOISE = range(3)
COLUMNS_PER_CONTEXT = 3
# Beyond this share, a small error in the standard errors would decide what is left.
MOST_NOISE = 0.9

COLUMNS = [
    *("eqtl", "position", "baseline", "status", "enrichment", "se", "low", "high", "p"),
    *("coefficient", "coefficient_se", "noise_share", "raw_enrichment", "raw_low", "raw_high"),
    *("h2", "h2_se", "n_variants", "n_blocks"),
]


@dataclass(frozen=True)
class Curve:
    """Columns x (1 + all positions): the weights that make each annotation, standard first."""

    squares: np.ndarray
    noise: np.ndarray


def effect_annotations(
    standard: Iterable[pd.DataFrame],
    interactions: Iterable[pd.DataFrame],
    contexts: Sequence[str],
    variant_count: int,
    *,
    counts: bool = False,
) -> np.ndarray:
    """Variants x columns, for one chromosome, from batches of pairs that hold whole genes.

    A pair that was not tested for a context counts as having no interaction with it. With
    `counts`, effects are log fold changes, and genes are weighted.
    """
    sums = np.zeros((variant_count, column_count(len(contexts))))

    def weighted(pairs: pd.DataFrame, errors: list[str]) -> pd.DataFrame:
        return pairs.assign(weight=gene_weights(pairs, errors) if counts else 1.0)

    def add(pairs: pd.DataFrame, column: int | np.ndarray, values: pd.Series) -> None:
        cells = pairs["variant_row"].to_numpy(np.int64) * sums.shape[1] + column
        np.add.at(sums.ravel(), cells, (values * pairs["weight"]).to_numpy(float))

    for batch in standard:
        pairs = weighted(batch, ["se"])
        add(pairs, STANDARD, pairs["beta"] ** 2)
        add(pairs, STANDARD_NOISE, pairs["se"] ** 2)
    for batch in interactions:
        # One weight for all of a gene's columns, or they would not add up to a square.
        pairs = weighted(batch.dropna(subset=["beta_main", "se_main"]), ["se_main", "se"])
        once = pairs.drop_duplicates(["gene_id", "variant_row"])
        add(once, MAIN, once["beta_main"] ** 2)
        add(once, MAIN_NOISE, once["se_main"] ** 2)
        context = pd.Categorical(pairs["context"], categories=contexts).codes.astype(int)
        first = FIXED_COLUMNS + COLUMNS_PER_CONTEXT * context
        add(pairs, first + CROSS, pairs["beta_main"] * pairs["beta"])
        add(pairs, first + SLOPE, pairs["beta"] ** 2)
        add(pairs, first + SLOPE_NOISE, pairs["se"] ** 2)
    return sums


def gene_weights(pairs: pd.DataFrame, errors: list[str]) -> pd.Series:
    """For each pair, its gene's weight. s² is the gene's mean of the summed squared `errors`."""
    noise = (pairs[errors] ** 2).sum(axis=1)
    typical = noise.groupby(pairs["gene_id"], observed=True).transform("mean")
    return (LOG_FOLD_CHANGE_SD**2 / (LOG_FOLD_CHANGE_SD**2 + typical)) ** 2


def on_panel(annotations: np.ndarray, shared: pd.DataFrame, panel_size: int) -> np.ndarray:
    """The cohort's annotations, by the panel's variants. Squares need no orientation.

    `shared` has the `variant_row` and `panel_row` of one chromosome's shared variants.
    """
    moved = np.zeros((panel_size, annotations.shape[1]), np.float32)
    moved[shared["panel_row"]] = annotations[shared["variant_row"]]
    return moved


def column_count(contexts: int) -> int:
    return FIXED_COLUMNS + COLUMNS_PER_CONTEXT * contexts


def curve_weights(positions: np.ndarray) -> Curve:
    """`positions` is contexts x positions."""
    contexts, count = positions.shape
    squares = np.zeros((column_count(contexts), 1 + positions.size))
    noise = np.zeros_like(squares)
    squares[STANDARD, 0] = noise[STANDARD_NOISE, 0] = 1
    squares[MAIN, 1:] = noise[MAIN_NOISE, 1:] = 1
    points, u = 1 + np.arange(positions.size), positions.ravel()
    first = FIXED_COLUMNS + COLUMNS_PER_CONTEXT * np.repeat(np.arange(contexts), count)
    squares[first + CROSS, points] = 2 * u
    squares[first + SLOPE, points] = noise[first + SLOPE_NOISE, points] = u**2
    return Curve(squares, noise)


def heritability_table(
    baseline: Baseline,
    trait: TraitVariants,
    scored: ScoredAnnotations,
    contexts: Sequence[str],
    positions: np.ndarray,
    *,
    subtract_noise: bool = True,
) -> pd.DataFrame:
    """A row for standard eQTLs, then one for each position of each context.

    The `raw` columns are always those of the squared estimates, as in the paper.
    """
    table = pd.DataFrame(
        {
            "eqtl": ["standard", *np.repeat(contexts, positions.shape[1])],
            "position": np.append(np.nan, positions),
            "baseline": baseline.label,
            "n_variants": len(trait.rows),
            "n_blocks": trait.blocks,
        }
    )
    if trait.obstacle:
        return table.assign(status=trait.obstacle).reindex(columns=COLUMNS)

    curve = curve_weights(positions)
    projection = project_trait(baseline, trait, scored.scores)
    chosen = raw = enrichments(projection, baseline, trait, scored, curve.squares)
    sizes = scored.with_baseline[0]
    noise_share = pd.Series(sizes @ curve.noise) / (sizes @ curve.squares)
    if subtract_noise:
        chosen = enrichments(projection, baseline, trait, scored, curve.squares - curve.noise)
        chosen.loc[noise_share > MOST_NOISE] = np.nan
        chosen = chosen.fillna({"status": "the eQTL effects are almost all noise"})
    raw = raw[["enrichment", "low", "high"]].add_prefix("raw_")
    return table.join([chosen, raw]).assign(noise_share=noise_share)[COLUMNS]
