"""Where each input gene lies, or why it cannot be tested."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from surgepic.errors import InputError, examples
from surgepic.genome.chromosomes import as_listed
from surgepic.genome.genes import AMBIGUOUS, UNMATCHED, match_genes
from surgepic.ledger import Ledger
from surgepic.limits import overlaps

UNLISTED = "on a chromosome that `chromosomes` does not list"
CONSTANT = "the same expression in every sample"


def place_genes(
    ids: Iterable[str],
    annotation: pd.DataFrame,
    chromosomes: Sequence[str],
    ledger: Ledger,
    where: str,
) -> pd.DataFrame:
    """A row for each ID: `gene_id symbol chrom start end strand tss status`.

    A gene without a place has the empty `chrom`, positions of 0, and the reason in `status`.
    """
    names = list(ids)
    rows = match_genes(names, annotation)
    listed = as_listed(annotation["chrom"].unique(), chromosomes)
    annotation = annotation.assign(chrom=annotation["chrom"].replace(listed))
    genes = annotation.reset_index(drop=True).reindex(rows).reset_index(drop=True)
    on_listed = genes["chrom"].isin(chromosomes).to_numpy()
    _require_overlap(names, rows, on_listed, annotation, chromosomes, where)

    text = genes[["symbol", "chrom", "strand"]].fillna("")
    placed = genes[["start", "end", "tss"]].fillna(0).astype(np.int64).join(text)
    placed = placed.assign(gene_id=names, status="")
    placed = placed[["gene_id", "symbol", "chrom", "start", "end", "strand", "tss", "status"]]
    set_status(placed, rows == UNMATCHED, "annotation", "not in the gene annotation", ledger)
    set_status(placed, rows == AMBIGUOUS, "annotation", "matches several annotated genes", ledger)
    set_status(placed, ~on_listed, "chromosomes", UNLISTED, ledger)
    return placed


def set_status(
    genes: pd.DataFrame, failed: np.ndarray, step: str, reason: str, ledger: Ledger
) -> None:
    """Give the reason to those failed genes that have none yet, in place, and record them."""
    open_ = genes["status"] == ""
    ids = genes["gene_id"][open_ & failed]
    ledger.record("genes", step, open_.sum(), len(ids), reason, sorted(ids))
    genes.loc[open_ & failed, "status"] = reason


def _require_overlap(
    ids: list[str],
    rows: np.ndarray,
    on_listed: np.ndarray,
    annotation: pd.DataFrame,
    chromosomes: Sequence[str],
    where: str,
) -> None:
    unmatched = [name for name, row in zip(ids, rows, strict=True) if row < 0]
    shared = int(on_listed.sum())
    annotated = annotation[annotation["chrom"].isin(chromosomes)]
    if overlaps(shared, shared + len(unmatched), len(annotated)):
        return
    if annotated.empty or len(unmatched) < len(ids) / 2:
        found = annotation["chrom"].iloc[rows[rows >= 0]] if len(annotated) else annotation["chrom"]
        raise InputError(
            f"{where}: {shared} genes are on the listed chromosomes ({examples(chromosomes)}); "
            f"the others are on {examples(found.unique())}. Correct `chromosomes`."
        )
    raise InputError(
        f"{where}: only {shared} of {len(ids)} genes match the annotation on the listed "
        f"chromosomes. Its genes look like {examples(unmatched)}, and the annotation's like "
        f"{examples(annotated['gene_id'])}. Give `genes` for the same species, with Ensembl IDs, "
        "Entrez IDs or symbols that match."
    )
