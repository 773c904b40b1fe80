"""An atlas from counts of cells, in two passes over pieces of the matrix."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.atlas.profiles import Atlas
from surgepic.cells.moments import Moments, cell_totals, divide_cells, most_variable, power_sums
from surgepic.errors import InputError
from surgepic.ledger import Ledger

Pieces = Iterable[tuple[int, sparse.csr_array]]
DEPTH = 1e4  # cells are normalised to this many counts, as in Seurat
FEW_CELLS = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TypeSums:
    """All that an atlas needs of the counts. Groups are cell types."""

    seen: np.ndarray  # by gene: the cells with a count
    counts: np.ndarray  # cell types x genes
    normalised: Moments
    logged: Moments
    sample: sparse.csr_array  # log-normalised values of the cells to embed


def cell_quality(pieces: Pieces, n_cells: int, mitochondrial: np.ndarray) -> pd.DataFrame:
    """Each cell's `total` count, the `genes` seen in it, and its `mitochondrial` count."""
    sums = np.zeros((n_cells, 3))
    for start, piece in pieces:
        parts = cell_totals(piece), np.diff(piece.indptr), piece @ mitochondrial.astype(float)
        sums[start : start + piece.shape[0]] += np.column_stack(parts)
    return pd.DataFrame(sums, columns=["total", "genes", "mitochondrial"])


def good_cells(
    cells: pd.DataFrame,
    *,
    min_genes_per_cell: int,
    max_mitochondrial: float,
    ledger: Ledger,
    where: str,
) -> pd.DataFrame:
    """The rows of `cell_id` and `cell_quality` that pass the filters."""
    filters = {
        "too few genes seen (min_genes_per_cell)": cells["genes"] < max(1, min_genes_per_cell),
        "too many mitochondrial counts (max_mitochondrial)": (
            cells["mitochondrial"] > max_mitochondrial * cells["total"]
        ),
    }
    passes = {reason: ~fails for reason, fails in filters.items()}
    kept = cells[ledger.sift("cells", "cell quality", cells["cell_id"], passes)]

    if kept.empty or (
        "cell_type" in kept and kept["cell_type"].nunique() < 2 <= cells["cell_type"].nunique()
    ):
        failing = "; ".join(f"{reason}: {fails.sum()}" for reason, fails in filters.items())
        raise InputError(
            f"{where}: {len(kept)} of {len(cells)} cells are left ({failing}), and an atlas needs "
            "two cell types. Relax the setting named here."
        )
    return kept


def typed_cells(
    cells: pd.DataFrame, *, clustered: bool, ledger: Ledger, where: str
) -> pd.DataFrame:
    """The good cells, once their types are checked. Only those with one make the profiles."""
    labelled = {"no cell type label": cells["cell_type"].notna()}
    kept = cells[ledger.sift("cells", "cell types", cells["cell_id"], labelled)]
    sizes = kept["cell_type"].value_counts(sort=False)
    if (sizes > 0).sum() < 2:
        fix = "Raise `resolution`, or give `cell_type`" if clustered else "Check `cell_type`"
        raise InputError(
            f"{where}: its {len(cells)} good cells have {(sizes > 0).sum()} cell types, and an "
            f"atlas needs two. {fix}."
        )
    lost = sizes.index[sizes == 0]
    ledger.record("cell types", "cell quality", len(sizes), len(lost), "no cell passed", lost)
    if len(few := sizes[sizes < FEW_CELLS]):
        shown = ", ".join(f"{name} ({size})" for name, size in few.items())
        log.warning("%s: too few cells for a reliable profile of %s.", where, shown)
    return cells.assign(cell_type=cells["cell_type"].cat.remove_unused_categories())


def sum_by_type(pieces: Pieces, cells: pd.DataFrame, sample: pd.Index, n_genes: int) -> TypeSums:
    """`cells` are the good cells, indexed by their row in the matrix, and `sample` some of them.

    Those without a `cell_type` count only in the sample.
    """
    rows, totals = cells.index.to_numpy(), cells["total"].to_numpy()
    types = cells["cell_type"].cat.codes.to_numpy()
    sizes = np.bincount(types[types >= 0])[:, None]
    seen, sums = np.zeros(n_genes, int), np.zeros((3, 2, len(sizes), n_genes))
    choose = sparse.eye_array(len(rows), format="csr")[cells.index.get_indexer(sample)].tocsc()
    sampled = sparse.csr_array((len(sample), n_genes))
    for start, piece in pieces:
        span = slice(*np.searchsorted(rows, [start, start + piece.shape[0]]))
        counts = piece[rows[span] - start]
        normalised = divide_cells(counts, totals[span] / DEPTH)
        logged = normalised.log1p()
        sampled += choose[:, span].tocsr() @ logged
        forms, typed = [counts, normalised, logged], types[span] >= 0
        if not typed.all():
            forms = [values[typed] for values in forms]
        seen += np.bincount(forms[0].indices, minlength=n_genes)
        for total, values in zip(sums, forms, strict=True):
            total += power_sums(values, types[span][typed], len(sizes))
    return TypeSums(seen, sums[0, 0], Moments(sizes, *sums[1]), Moments(sizes, *sums[2]), sampled)


def choose_genes(
    sums: TypeSums,
    gene_ids: pd.Series,
    kilobases: np.ndarray,
    *,
    min_cells_per_gene: int,
    variable_genes: int,
    ledger: Ledger,
    where: str,
) -> np.ndarray:
    """The places of the genes to keep."""

    def keep(genes: np.ndarray, passes: np.ndarray, step: str, reason: str) -> np.ndarray:
        if not ledger.sift("genes", step, gene_ids.iloc[genes], {reason: passes}).any():
            raise InputError(f"{where}: no gene is left. The last {len(genes)} were {reason}.")
        return genes[passes]

    common = sums.seen >= max(1, min_cells_per_gene)
    reason = "seen in too few cells (min_cells_per_gene)"
    genes = keep(np.arange(len(gene_ids)), common, "gene quality", reason)
    genes = keep(genes, kilobases[genes] > 0, "gene length", "of unknown length (genes)")
    variable = most_variable(sums.normalised.of_genes(genes), variable_genes)
    return keep(genes, variable, "variable genes", "not among the most variable (variable_genes)")


def atlas_from_sums(
    sums: TypeSums,
    genes: pd.DataFrame,
    cell_types: pd.Index,
    kilobases: np.ndarray,
    *,
    pooled_counts: bool,
    pseudocount: float,
) -> Atlas:
    """`genes` are the chosen ones, indexed by column. Lengths of 1 give CPM, and real ones RPKM."""
    if pooled_counts:
        shares = sums.counts / sums.counts.sum(axis=1, keepdims=True)
    else:
        shares = sums.normalised.means / DEPTH
    profiles = np.log2(1e6 * shares / kilobases + pseudocount)

    def table(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values.T[genes.index], pd.Index(genes["gene_id"]), list(cell_types))

    return Atlas(table(profiles), table(t_statistics(sums.logged)), genes.reset_index(drop=True))


def t_statistics(groups: Moments) -> np.ndarray:
    """Groups x genes: Student's t of each group against all other cells, as LDSC-SEG ranks by."""
    everyone = groups.pooled()
    others = everyone.cells - groups.cells
    contrast = (groups.means - everyone.means) * np.sqrt(groups.cells * everyone.cells / others)
    variance = (everyone.scatter - contrast**2) / np.maximum(everyone.cells - 2, 1)
    return contrast / np.sqrt(np.maximum(variance, np.finfo(np.float32).eps))
