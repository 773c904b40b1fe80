"""Counts of cells from one file or several, as one matrix with one table of annotations."""

import logging
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from surgepic.errors import InputError, examples, require_unique
from surgepic.io.counts.files import CountFile, Piece, naming_faults
from surgepic.io.counts.formats import open_count_file
from surgepic.io.counts.metadata import annotation_name, as_labels, join_metadata, typed_obs
from surgepic.io.counts.values import CountJudge
from surgepic.ledger import REPEATED, UNSHARED, Ledger
from surgepic.limits import overlaps

PIECE_VALUES = 2**23
PEEK_VALUES = 2**17

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Counts:
    """A cells x genes matrix that stays on disk."""

    files: list[CountFile]
    cells: pd.DataFrame  # `cell_id` and the annotations (categorical text or numbers), by row
    genes: pd.DataFrame  # `gene_id symbol` by column: the genes of every file, sorted by ID
    unused_genes: pd.DataFrame  # the same and `reason`, for those that a file lacks or repeats
    where: str  # the files' names, for messages

    def labels(self, column: str, key: str) -> pd.Series:
        """The annotation that the config's `key` names, as text."""
        column = annotation_name(column)
        if column not in self.cells:
            raise InputError(
                f"{self.where}: the cells have no column '{column}' (the setting `{key}`). They "
                f"have: {', '.join(self.cells.columns)}. Name one of these, or give `samples`."
            )
        return as_labels(self.cells[column])

    def pieces(self, size: int | None = None) -> Iterator[Piece]:
        """The first row of each piece, and its counts from there on. The pieces add up.

        Each has sorted indices, and stores no zero and no place twice. A cell may span pieces.
        """
        offset = 0
        for file in self.files:
            columns = _expression_features(file).reset_index().set_index("gene_id")["index"]
            columns = columns.loc[self.genes["gene_id"]].to_numpy()
            in_order = np.array_equal(columns, np.arange(len(file.features)))
            for start, piece in _checked_pieces(file, size or PIECE_VALUES, CountJudge(file)):
                piece = piece if in_order else piece[:, columns]
                piece.sort_indices()
                yield offset + start, piece
            offset += len(file.cells)

    def peek(self) -> None:
        """Refuse values that are not counts, from the start of each file."""
        for file in self.files:
            judge = CountJudge(file)
            next(_checked_pieces(file, PEEK_VALUES, judge), None)
            if judge.fractional:
                # Judged as the job does it, since a file's first cells or genes are not typical.
                deque(_checked_pieces(file, PIECE_VALUES, CountJudge(file)), maxlen=0)

    def record_unused_genes(self, ledger: Ledger) -> None:
        before = len(self.genes) + len(self.unused_genes)
        for reason in (REPEATED, UNSHARED):
            ids = self.unused_genes["gene_id"][self.unused_genes["reason"] == reason]
            ledger.record("genes", "count files", before, len(ids), reason, ids)
            before -= len(ids)


def open_counts(
    paths: Sequence[str],
    *,
    layer: str | None = None,
    samples: str | None = None,
    text: Collection[str | None] = (),
) -> Counts:
    """Read IDs and annotations only. The `text` columns are labels even if they look like numbers.

    With several files the cells gain the column `file`, and IDs that repeat become FILE_BARCODE.
    """
    files = [open_count_file(str(path), layer) for path in paths]
    where = examples([file.path for file in files])
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise InputError(f"{where}: two of these are the same file. List each file once.")
    for file in files:
        # Repeats are dealt with below, and only blanks refused here.
        require_unique(file.cells.index.unique(), "cell IDs", file.path)
        require_unique(_expression_features(file)["gene_id"].unique(), "gene IDs", file.path)
        if not len(file.cells) or _expression_features(file).empty:
            raise InputError(f"{file.path} has no cells or no genes. Give a file that has both.")

    labels = [annotation_name(name) for name in text if name]
    cells = pd.concat([_distinct_cells(file, samples) for file in files])
    barcodes = long_ids = cells.index.astype(str)
    if len(files) > 1:
        names = np.repeat(_short_names(files), [len(file.cells) for file in files])
        long_ids = pd.Index(names) + "_" + barcodes
        cells = cells.assign(file=cells.get("file", names))
    cells = typed_obs(cells.reset_index(drop=True).rename(columns=annotation_name), labels)
    if samples:
        cells = join_metadata(cells, barcodes, long_ids, samples, labels)
    cells = cells.drop(columns="cell_id", errors="ignore")
    cells.insert(0, "cell_id", barcodes if barcodes.is_unique else long_ids)
    return Counts(files, cells, *_split_genes(files, where), where)


def _distinct_cells(file: CountFile, samples: str | None) -> pd.DataFrame:
    """Pools that were joined into one file share barcodes by chance."""
    ids = file.cells.index
    if ids.is_unique:
        return file.cells
    problem = f"{file.path}: duplicate cell IDs: {examples(ids[ids.duplicated()].unique())}."
    if samples:
        raise InputError(
            f"{problem} {samples} cannot tell these cells apart: put the pool's name in each ID."
        )
    log.warning("%s Each repeat counts as another cell, named ID#2, ID#3 and so on.", problem)
    turn = pd.Series(ids).groupby(ids.to_numpy()).cumcount().to_numpy() + 1
    return file.cells.set_axis(ids.where(turn == 1, ids + "#" + turn.astype(str)))


def _expression_features(file: CountFile) -> pd.DataFrame:
    """The genes, without antibody or guide counts."""
    features = file.features
    kinds = features["feature_type"].str.lower().str.replace("[^a-z]", "", regex=True)
    is_gene = kinds.isin(["geneexpression", "gex", ""])
    return features[is_gene] if is_gene.any() else features


def _split_genes(files: list[CountFile], where: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The genes that every file has once, and the others. An absent gene is unknown, not zero."""
    listings = [_expression_features(file) for file in files]
    repeats = pd.concat(own["gene_id"][own["gene_id"].duplicated()] for own in listings)
    listings = [listing.drop_duplicates("gene_id") for listing in listings]
    listed = pd.concat(listings)[["gene_id", "symbol"]].sort_values(["gene_id", "symbol"])
    genes = listed.drop_duplicates("gene_id", keep="last")
    shared = listed.groupby("gene_id").size().to_numpy() == len(files)
    if not overlaps(shared.sum(), len(genes), min(map(len, listings))):
        shown = "; ".join(dict.fromkeys(listing["gene_id"].iloc[0] for listing in listings))
        raise InputError(
            f"{where}: the files share only {shared.sum()} genes (their IDs look like {shown}). "
            "Count all cells against one reference, with one kind of gene ID."
        )
    reasons = np.select([genes["gene_id"].isin(repeats), ~shared], [REPEATED, UNSHARED], "")
    unused = genes.assign(reason=reasons)[reasons != ""].reset_index(drop=True)
    for reason, ids in unused.groupby("reason")["gene_id"]:
        log.warning(
            "%s: %d genes are %s, and are left out: %s", where, len(ids), reason, examples(ids)
        )
    if len(unused) == len(genes):
        raise InputError(f"{where}: every gene is {REPEATED}. Give each gene one ID of its own.")
    return genes[reasons == ""].reset_index(drop=True), unused


def _short_names(files: list[CountFile]) -> list[str]:
    """What sets each path apart, as `pool1` does in runs/pool1/outs/matrix.h5."""
    ending = r"([._-]?matrix\.mtx|\.mtx|\.h5ad|\.h5|\.zarr/?)(\.gz)?$"
    parts = [Path(re.sub(ending, "", file.path)).parts for file in files]
    everywhere = set(parts[0]).intersection(*parts)
    names = ["_".join(part for part in own if part not in everywhere) for own in parts]
    return names if len(set(names) - {""}) == len(names) else [file.path for file in files]


def _checked_pieces(file: CountFile, size: int, judge: CountJudge) -> Iterator[Piece]:
    with naming_faults(file.path):
        for start, piece in file.pieces(size):
            if start < 0 or start + piece.shape[0] > len(file.cells):
                raise ValueError("it has counts for cells that it does not list")
            piece.sum_duplicates()
            piece.eliminate_zeros()
            piece.data = judge.add(start, piece)
            yield start, piece
    judge.refuse_transformed()
