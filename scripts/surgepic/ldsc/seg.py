"""LDSC-SEG (Finucane et al. 2018): heritability around each cell type's most specific genes."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtr

from surgepic.genome.genes import match_by_id_or_symbol, require_shared_genes
from surgepic.genome.regions import analysable
from surgepic.ldsc.baseline import Baseline
from surgepic.ldsc.regression import add_each, jackknife_error
from surgepic.ldsc.trait import TraitVariants, project_trait
from surgepic.ledger import TESTED

FLANK = 100_000
TOP_SHARE = 0.1


def specific_genes(
    specificity: pd.DataFrame,
    atlas_genes: pd.DataFrame,
    placed: pd.DataFrame,
    *,
    names: tuple[str, str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of `placed` that the atlas has, and for each cell type which are in its top tenth.

    `specificity` is genes x cell types, indexed by the atlas's IDs. Ties at the cutoff stay out.
    """
    rows = match_by_id_or_symbol(atlas_genes, placed)
    found = rows >= 0
    require_shared_genes(rows, atlas_genes["gene_id"], placed, names)
    scores = specificity.loc[atlas_genes["gene_id"][found]].groupby(rows[found]).mean()
    return placed.iloc[scores.index].set_axis(scores.index), scores > scores.quantile(1 - TOP_SHARE)


def near_genes(variants: pd.DataFrame, genes: pd.DataFrame, chosen: np.ndarray) -> np.ndarray:
    """Variants x (1 + cell types): within 100 kb of any gene, then of a chosen one.

    `variants` are one chromosome's, sorted; `genes` and `chosen` may cover the genome.
    """
    positions = variants["pos"].to_numpy()
    here = genes["chrom"].isin(variants["chrom"].iloc[:1]).to_numpy()
    members = np.column_stack([np.ones(here.sum()), chosen[here]]).astype(np.int32)
    steps = np.zeros((len(positions) + 1, members.shape[1]), np.int32)
    np.add.at(steps, np.searchsorted(positions, genes["start"][here] - FLANK), members)
    np.subtract.at(steps, np.searchsorted(positions, genes["end"][here] + FLANK, "right"), members)
    covered = steps.cumsum(axis=0, dtype=np.int32)[:-1] > 0
    return covered & analysable(variants["chrom"], positions)[:, None]


def seg_table(
    baseline: Baseline,
    trait: TraitVariants,
    scores: np.ndarray,
    cell_types: np.ndarray,
    gene_counts: np.ndarray,
) -> pd.DataFrame:
    """Test each cell type beside the baseline and all genes. `scores` follow `near_genes`."""
    table = pd.DataFrame(
        {
            "cell_type": cell_types,
            "baseline": baseline.label,
            "status": trait.obstacle,
            "n_genes": gene_counts,
            "n_variants": len(trait.rows),
        }
    )
    table[["coefficient", "coefficient_se", "df", "p"]] = np.nan
    if not trait.obstacle:
        controlled = replace(baseline, scores=np.column_stack([baseline.scores, scores[:, 0]]))
        projection = project_trait(controlled, trait, scores[:, 1:])
        fit = add_each(projection, np.eye(len(cell_types)))
        error = jackknife_error(fit.added)
        tested = ~np.isnan(error)
        table = table.assign(
            status=np.where(tested, TESTED, "the annotation lies in too few regions"),
            coefficient=fit.added[0],
            coefficient_se=error,
            df=fit.df,
            p=stdtr(fit.df, -fit.added[0] / error),
        )
    table["p_bonferroni"] = np.minimum(table["p"] * table["p"].count(), 1)
    return table.sort_values(["p", "cell_type"], ignore_index=True)
