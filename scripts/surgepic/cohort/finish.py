"""The last steps of every cohort, from tables or from cells: order, outliers and PCs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from surgepic.blocks import Lazy, Matrix, by_row, lazy
from surgepic.cohort.gene_status import CONSTANT, set_status
from surgepic.cohort.normalise import filled, standardised
from surgepic.cohort.pcs import outlier_scores
from surgepic.cohort.selection import drop_rows, left_out
from surgepic.components import above_noise, most_pcs, principal_components
from surgepic.count_model.exposure import log_rates
from surgepic.errors import FilePath
from surgepic.ledger import Ledger
from surgepic.matrices import varies

ABOVE_NOISE = "above_noise"  # an attribute of the expression PCs
LEAST_DONORS = 0.2
UNSEEN = f"seen in under {LEAST_DONORS:.0%} of donors"


@dataclass(frozen=True)
class Cohort:
    expression: Matrix  # genes x samples, standardised
    samples: pd.DataFrame  # sorted by donor, then sample
    genes: pd.DataFrame  # every input gene, sorted, with its `row` in `expression` or -1
    expression_pcs: pd.DataFrame
    left_out: pd.DataFrame  # rows of left_out.tsv
    counts: Matrix  # like `expression`; empty under the Gaussian model
    sizes: pd.DataFrame  # as in `Counted`; without columns under the Gaussian model
    # Of cells only: the means of their scaled values, variable genes x samples, with their IDs.
    scaled: pd.DataFrame | None = None

    def after(self, left_out: pd.DataFrame) -> "Cohort":
        """With the rows of earlier filters."""
        return replace(self, left_out=pd.concat([left_out, self.left_out]))

    def of_samples(self, kept: np.ndarray) -> "Cohort":
        """Some samples, standardised anew. The PCs stay those of all."""
        if len(kept) == len(self.samples):
            return self

        def rows(table: pd.DataFrame) -> pd.DataFrame:
            return table if table.empty else table.iloc[kept].reset_index(drop=True)

        sizes = rows(self.sizes)
        return replace(
            self,
            expression=lazy(self.expression).select(columns=kept).map(standardised),
            samples=rows(self.samples),
            expression_pcs=rows(self.expression_pcs),
            counts=lazy(self.counts).select(columns=kept) if len(self.counts) else self.counts,
            sizes=sizes.loc[:, sizes.any()],
            scaled=None if self.scaled is None else self.scaled.iloc[:, kept],
        )


@dataclass(frozen=True)
class Counted:
    """What the count model tests. The samples are those of the expression, in its order."""

    counts: Matrix  # genes x samples
    gene_ids: Iterable[str]
    sizes: pd.DataFrame  # `size_factor total`, then the share of the first that is from each batch
    unit: float = 1.0  # about the value of one count


def finish_cohort(
    expression: Matrix,
    gene_ids: Iterable[str],
    samples: pd.DataFrame,
    genes: pd.DataFrame,
    *,
    outlier_z: float | None,
    outlier_pcs: int,
    n_pcs: int,
    ledger: Ledger,
    counted: Counted | None = None,
    scratch: FilePath | None = None,
) -> Cohort:
    """Sort `gene_ids` x `samples`, drop outliers in one pass, then standardise and take PCs.

    `genes` lists every input gene, in the matrix or not. With `outlier_z` None, all samples stay.
    Given `counted`, the expression serves only outliers and PCs. Both matrices are read a block of
    genes at a time. Those of the result are in files if these are, or given a `scratch` folder.
    """
    ids = pd.Series(list(gene_ids), dtype=object).sort_values()
    samples = samples.reset_index(drop=True).astype({"sample_id": str, "donor_id": str})
    samples = samples.sort_values(["donor_id", "sample_id"])
    expression = lazy(expression, scratch)
    matrix, ids = _select(expression, ids, samples)

    outliers, found = left_out("sample", [], ""), {}
    if outlier_z is not None:
        count = min(outlier_pcs, most_pcs(*matrix.shape))
        found[count] = principal_components(matrix, count)
        extreme = outlier_scores(found[count]) >= outlier_z
        reason = f"Mahalanobis distance with a z-score of {outlier_z:g} or more"
        samples, outliers = drop_rows(samples, extreme, "outliers", reason, ledger)
        if extreme.any():
            del matrix, found[count]
            matrix, ids = _select(expression, ids, samples)

    pcs = numbered(found[n_pcs] if n_pcs in found else principal_components(matrix, n_pcs), "pc")
    genes = genes.sort_values("gene_id", ignore_index=True)
    counts, sizes = np.empty((0, 0), np.float32), pd.DataFrame()
    pcs.attrs[ABOVE_NOISE] = above_noise(matrix, pcs.to_numpy(), samples["donor_id"].factorize()[0])
    if counted:
        sizes = counted.sizes.iloc[samples.index].reset_index(drop=True)
        sizes = sizes.loc[:, sizes.any()]
        del matrix
        tested, ids = _expressed(counted, samples, genes, ledger)
        counts = lazy(tested, scratch).kept()
        factors, unit = sizes["size_factor"].to_numpy(), counted.unit
        rates = lazy(counts).map(lambda block: log_rates(block, factors, unit))
        matrix = rates.map(filled).map(standardised).kept()
    genes["row"] = pd.Index(ids).get_indexer(genes["gene_id"])
    set_status(genes, genes["row"].to_numpy() < 0, "variance in kept samples", CONSTANT, ledger)
    first = ["sample_id", "donor_id"]
    samples = samples[first + [name for name in samples if name not in first]]
    return Cohort(matrix, samples.reset_index(drop=True), genes, pcs, outliers, counts, sizes)


def _expressed(
    counted: Counted, samples: pd.DataFrame, genes: pd.DataFrame, ledger: Ledger
) -> tuple[Lazy, pd.Series]:
    """The sorted counts of the genes that enough donors express. The others get their status."""
    ids = pd.Series(list(counted.gene_ids), dtype=object).sort_values()
    starts = np.flatnonzero(~samples["donor_id"].duplicated())
    counts = lazy(counted.counts).select(ids.index.to_numpy(), samples.index.to_numpy())
    seen = by_row(lambda block: np.logical_or.reduceat(block > 0, starts, axis=1).mean(1), counts)
    rare = seen < LEAST_DONORS
    set_status(genes, genes["gene_id"].isin(ids[rare]).to_numpy(), "expression", UNSEEN, ledger)
    return counts.select(~rare).map(np.asarray, np.float32), ids[~rare]


def numbered(columns: np.ndarray, prefix: str) -> pd.DataFrame:
    """The columns named `prefix`_1, `prefix`_2, ..., with a row for each row even if none."""
    return pd.DataFrame(columns, columns=[f"{prefix}_{k + 1}" for k in range(columns.shape[1])])


def _select(expression: Lazy, ids: pd.Series, samples: pd.DataFrame) -> tuple[Matrix, pd.Series]:
    """The rows and columns that the two indexes name, standardised, less the constant rows."""
    matrix = expression.select(ids.index.to_numpy(), samples.index.to_numpy())
    varying = by_row(varies, matrix)
    return matrix.select(varying).map(standardised).kept(), ids[varying]
