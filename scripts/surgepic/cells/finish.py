"""From pseudocells to a prepared cohort, by the same last steps as a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from surgepic.blocks import lazy
from surgepic.cells.annotations import summarise
from surgepic.cells.normalise import NOT_VARIABLE, TOO_RARE, Normalisation
from surgepic.cells.pseudocells import Pseudocells
from surgepic.cohort.finish import Cohort, Counted, finish_cohort
from surgepic.cohort.gene_status import place_genes, set_status
from surgepic.cohort.normalise import standardised
from surgepic.errors import FilePath
from surgepic.ledger import REPEATED, UNSHARED, Ledger


def place_counted_genes(
    genes: pd.DataFrame,
    unused: pd.DataFrame,
    annotation: pd.DataFrame,
    chromosomes: Sequence[str],
    ledger: Ledger,
    where: str,
) -> pd.DataFrame:
    """As `place_genes`, for `gene_id symbol` of the counts' columns, then of the unused genes."""
    listed = pd.concat([genes, unused], ignore_index=True)
    placed = place_genes(listed["gene_id"], annotation, chromosomes, ledger, where)
    placed["symbol"] = placed["symbol"].mask(placed["symbol"] == "", listed["symbol"])
    for reason in (REPEATED, UNSHARED):
        set_status(placed, (listed["reason"] == reason).to_numpy(), "count files", reason, ledger)
    return placed


def mark_filtered_genes(
    placed: pd.DataFrame, normalisation: Normalisation, ledger: Ledger
) -> pd.DataFrame:
    """Add the gene filters' reasons, `mean_expression`, `in_pseudocells` and `summed`."""
    status = pd.Series(normalisation.gene_status).reindex(placed.index)
    genes = placed.assign(
        mean_expression=pd.Series(normalisation.mean_expression), in_pseudocells=status == ""
    )
    genes["summed"] = genes.index.isin(np.flatnonzero(normalisation.summed))
    for step, reason in (("detection", TOO_RARE), ("variable genes", NOT_VARIABLE)):
        set_status(genes, ((status == reason) & ~genes["summed"]).to_numpy(), step, reason, ledger)
    return genes


def cohort_from_pseudocells(
    pseudocells: Pseudocells,
    cells: pd.DataFrame,
    annotations: pd.DataFrame,
    genes: pd.DataFrame,
    *,
    scale_cap: float,
    outlier_z: float,
    expression_pcs: int,
    max_contexts: int,
    batch: str | None,
    ledger: Ledger,
    scratch: FilePath | None = None,
) -> tuple[Cohort, pd.DataFrame]:
    """The cohort, and `cell_id sample_id size_factor` of its cells.

    `cells` and `annotations` have a row per normalised cell.
    """
    cells = cells.iloc[pseudocells.rows]
    # Where cells have nothing but a donor, Parquet keeps no rows of their annotations.
    samples = summarise(annotations.reindex(pseudocells.rows), pseudocells.pseudocell)
    samples["sample_id"] = pseudocells.sample_ids
    samples["donor_id"] = cells["donor_id"].groupby(pseudocells.pseudocell).first()
    variable = genes["gene_id"][genes["in_pseudocells"]]
    means = lazy(pseudocells.means)
    counted = None
    if genes["summed"].any():
        sizes = summed_sizes(cells, pseudocells.pseudocell, batch)
        counted = Counted(pseudocells.counts, genes["gene_id"][genes["summed"]], sizes)
    cohort = finish_cohort(
        means.map(lambda block: standardised(block).clip(-scale_cap, scale_cap)),
        variable,
        samples,
        genes.drop(columns=["in_pseudocells", "summed"]),
        outlier_z=outlier_z,
        outlier_pcs=expression_pcs,
        n_pcs=max(expression_pcs, max_contexts),
        ledger=ledger,
        counted=counted,
        scratch=scratch,
    )
    ids, kept_samples = variable.reset_index(drop=True).sort_values(), cohort.samples["sample_id"]
    columns = pd.Index(pseudocells.sample_ids).get_indexer(kept_samples)
    scaled = means.select(ids.index.to_numpy(), columns).kept()
    cohort = replace(cohort, scaled=pd.DataFrame(scaled, ids, kept_samples, copy=False))
    cells = cells.assign(sample_id=samples["sample_id"].to_numpy()[pseudocells.pseudocell])
    kept = cells["sample_id"].isin(cohort.samples["sample_id"])
    reason = "in an outlying pseudocell"
    ledger.record("cells", "outliers", len(cells), (~kept).sum(), reason, cells["cell_id"][~kept])
    return cohort, cells.loc[kept, ["cell_id", "sample_id", "size_factor"]]


def summed_sizes(cells: pd.DataFrame, pseudocell: np.ndarray, batch: str | None) -> pd.DataFrame:
    """Each pseudocell's summed size factor and counts, and the first's share from each batch."""
    sizes = cells[["size_factor", "total"]].groupby(pseudocell).sum()
    if not batch:
        return sizes
    labels = f"{batch}=" + cells["batch"].astype(str).to_numpy(object)
    by_batch = cells["size_factor"].groupby([pseudocell, labels]).sum().unstack(fill_value=0)
    return sizes.join(by_batch.div(sizes["size_factor"], axis=0))
