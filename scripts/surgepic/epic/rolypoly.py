"""RolyPoly (Calderon et al. 2017): effect sizes that vary more near a cell type's genes.

Each variant j of each gene g's window is a row of one least-squares fit,

    beta_j² - se_j² = intercept + L_jg * sum over cell types k of gamma_k * a_gk,

where L_jg is the variant's sum of r² over that window and a_gk the gene's value in the cell type.
A gene's rows share a_gk, so five sums a gene give the cross-products for any atlas.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special, stats

from surgepic.genome.ld import ReadRows, smaller_gram
from surgepic.genome.regions import joined_blocks
from surgepic.ledger import TESTED
from surgepic.matrices import RANK_TOLERANCE, unit_rows, varies
from surgepic.progress import progress
from surgepic.pvalues import LN_10

DRAWS = 100
LEAST_BLOCKS, MOST_BLOCKS = 10, 100
# Shorter blocks would share LD, and their bootstrap errors be too small.
STRETCH_BASES = 2_000_000
SUMS = ["n_variants", "ld", "ld_squared", "outcome", "ld_outcome"]

NO_GENES = "no gene with a common variant differs between cell types"
FEW_BLOCKS = f"the genes lie in fewer than {LEAST_BLOCKS} blocks"
COLLINEAR = "its values are a combination of other cell types'"
UNSTABLE = "too few genes to estimate it in every bootstrap draw"


def window_ld_scores(dosages: np.ndarray) -> np.ndarray:
    """Each variant's sum of r² with all of them, itself included, from variants x people."""
    rows = unit_rows(dosages)
    gram = smaller_gram(rows)
    return np.vecdot(gram, gram) if len(gram) == len(rows) else np.vecdot(rows @ gram, rows)


def window_sums(
    genotypes: ReadRows, windows: Sequence[np.ndarray], z: np.ndarray, se: np.ndarray
) -> pd.DataFrame:
    """The `SUMS` of each window, which is an array of variant numbers."""
    outcome = se**2 * (z**2 - 1)
    sums = np.zeros((len(windows), len(SUMS)))
    for number, window in enumerate(progress(windows, "summing LD in genes")):
        if len(window):
            ld, y = window_ld_scores(genotypes(window)), outcome[window]
            sums[number] = len(window), ld.sum(), ld @ ld, y.sum(), ld @ y
    return pd.DataFrame(sums, columns=SUMS)


def genome_blocks(genes: pd.DataFrame) -> np.ndarray:
    """Each gene's block, from 0: runs of whole stretches, with about equal numbers of genes."""
    places = np.column_stack([genes["chrom"].astype(int), genes["start"] // STRETCH_BASES])
    _, stretch, sizes = np.unique(places, axis=0, return_inverse=True, return_counts=True)
    return joined_blocks(sizes.cumsum() - sizes, len(genes), MOST_BLOCKS)[stretch]


def rolypoly_table(
    genes: pd.DataFrame, profiles: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """A row per cell type, best first.

    `genes` (`chrom start` and the `SUMS`) and `profiles` (genes x cell types) have the same rows.
    """
    expression = profiles.to_numpy(float)
    used = (genes["n_variants"].to_numpy() > 0) & varies(expression)
    genes, expression = genes[used], expression[used]
    blocks = genome_blocks(genes)
    n_blocks = len(np.unique(blocks))
    beta, se = np.full((2, profiles.shape[1]), np.nan)
    if n_blocks >= LEAST_BLOCKS:
        values = np.abs(stats.zscore(expression, axis=1, ddof=1))
        beta, se = _bootstrap(genes, values, blocks, rng)
    reasons = {
        NO_GENES: np.full(len(beta), not len(genes)),
        FEW_BLOCKS: np.full(len(beta), n_blocks < LEAST_BLOCKS),
        COLLINEAR: np.isnan(beta),
        UNSTABLE: np.isnan(se),
    }
    log10_p = special.log_ndtr(-beta / se) / LN_10
    table = pd.DataFrame(
        {
            "cell_type": profiles.columns,
            "status": np.select(list(reasons.values()), list(reasons), TESTED),
            "n_genes": len(genes),
            "n_blocks": n_blocks,
            "beta": np.where(np.isnan(se), np.nan, beta),
            "se": np.where(np.isnan(beta), np.nan, se),
            "p": 10**log10_p,
            "log10_p": log10_p,
        }
    )
    table["p_bonferroni"] = np.minimum(table["p"] * table["p"].count(), 1)
    return table.sort_values(["log10_p", "cell_type"], ignore_index=True)


def _bootstrap(
    genes: pd.DataFrame, values: np.ndarray, blocks: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell type's coefficient, and its standard deviation over draws of whole blocks."""
    sums, count = genes[SUMS].to_numpy(float), blocks.max() + 1
    products = np.array(
        [_cross_products(sums[blocks == block], values[blocks == block]) for block in range(count)]
    )
    times_drawn = rng.multinomial(count, np.full(count, 1 / count), DRAWS)
    draws = [_coefficients(np.tensordot(times, products, 1)) for times in times_drawn]
    return _coefficients(products.sum(axis=0))[1:], np.std(draws, axis=0, ddof=1)[1:]


def _cross_products(sums: np.ndarray, values: np.ndarray) -> np.ndarray:
    """X'X with X'y as a last column, over some genes' rows. The intercept comes first."""
    n_variants, ld, ld_squared, outcome, ld_outcome = sums.T
    edge = ld @ values
    first = np.r_[n_variants.sum(), edge, outcome.sum()]
    rest = np.column_stack([edge, (values.T * ld_squared) @ values, ld_outcome @ values])
    return np.vstack([first, rest])


def _coefficients(products: np.ndarray) -> np.ndarray:
    """Least squares, with NaN for each coefficient that the data leave open.

    Dropping one of two equal columns would credit the other with the signal of both.
    """
    lengths = np.sqrt(products.diagonal())
    lengths[lengths == 0] = 1
    sizes, directions = np.linalg.eigh(products[:, :-1] / np.outer(lengths, lengths))
    kept = sizes > RANK_TOLERANCE**2 * sizes[-1]
    spanned = directions[:, kept]
    solution = spanned @ ((products[:, -1] / lengths) @ spanned / sizes[kept]) / lengths
    undetermined = np.square(directions[:, ~kept]).sum(axis=1) > RANK_TOLERANCE
    return np.where(undetermined, np.nan, solution)
