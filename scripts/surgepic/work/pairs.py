"""A scan's variant-gene pairs, streamed to and from Parquet without splitting a gene."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from surgepic.eqtl.cis import GeneTests
from surgepic.errors import FilePath
from surgepic.io.results import atomic, read_parquet
from surgepic.ledger import TESTED

GROUP_ROWS = 2**17
_TEXT = pa.dictionary(pa.int32(), pa.string())
VARIANT_TYPES = {
    "variant_id": _TEXT,
    "chrom": _TEXT,
    "pos": pa.int64(),
    "effect_allele": _TEXT,
    "other_allele": _TEXT,
    "effect_allele_frequency": pa.float64(),
}
LABELS = ("context", "cell_type")
ROWS_AT_ONCE = 500_000


class PairWriter:
    """Gathers genes into row groups. A gene is never split between two."""

    def __init__(self, parquet: pq.ParquetWriter, variants: pd.DataFrame) -> None:
        self._parquet, self._variants = parquet, variants
        self._waiting: list[GeneTests] = []
        self._rows = 0

    def add(self, tests: GeneTests) -> None:
        if tests.status != TESTED:
            return
        if self._rows >= GROUP_ROWS and tests.gene_id != self._waiting[-1].gene_id:
            self.flush()
        self._waiting.append(tests)
        self._rows += len(tests.variant_rows)

    def flush(self) -> None:
        if not self._waiting:
            return
        waiting, schema = self._waiting, self._parquet.schema
        rows = np.concatenate([tests.variant_rows for tests in waiting])
        near, rows = self._variants.iloc[rows.min() : rows.max() + 1], rows - rows.min()
        sizes = [len(tests.variant_rows) for tests in waiting]
        owners = np.repeat(np.arange(len(waiting)), sizes)

        def column(name: str) -> pa.Array:
            if name == "gene_id":
                return _repeated_text([tests.gene_id for tests in waiting], owners)
            if name in LABELS:
                return _repeated_text([tests.context for tests in waiting], owners)
            if name not in VARIANT_TYPES:
                return np.concatenate([tests.columns[name] for tests in waiting])
            if VARIANT_TYPES[name] == _TEXT:
                return _repeated_text(near[name], rows)
            return near[name].to_numpy()[rows]

        self._parquet.write_table(pa.table(list(map(column, schema.names)), schema=schema))
        self._waiting, self._rows = [], 0


@contextmanager
def write_pairs(
    path: FilePath, variants: pd.DataFrame, *, labels: list[str], statistics: list[str]
) -> Iterator[PairWriter]:
    """A writer of the columns `labels` (`gene_id`, perhaps of `LABELS`), variant, `statistics`."""
    types = dict.fromkeys(labels, _TEXT) | VARIANT_TYPES | dict.fromkeys(statistics, pa.float64())
    text = [name for name, kind in types.items() if kind == _TEXT]
    with (
        atomic(path) as partial,
        pq.ParquetWriter(
            partial,
            pa.schema([pa.field(name, kind, nullable=False) for name, kind in types.items()]),
            use_dictionary=text,
            write_statistics=["gene_id"],
            store_schema=False,  # so that readers get plain text, not categories
        ) as parquet,
    ):
        writer = PairWriter(parquet, variants)
        yield writer
        writer.flush()


def pair_batches(
    path: FilePath, variant_ids: pd.Series, columns: Sequence[str]
) -> Iterator[pd.DataFrame]:
    """`gene_id context variant_row` and the columns, in at least one batch.

    `variant_row` counts along `variant_ids`. Standard eQTLs have the context "standard", or their
    cell type.
    """
    known = pa.array(variant_ids, pa.string())
    with pq.ParquetFile(path) as file:
        keys = [key for key in ("gene_id", *LABELS) if key in file.schema_arrow.names]
        wanted = [*keys, "variant_id", *columns]
        held = file.schema_arrow.empty_table().select(wanted)
        for batch in file.iter_batches(ROWS_AT_ONCE, columns=wanted):
            held = pa.concat_tables([held, pa.Table.from_batches([batch])])
            genes = held["gene_id"].cast(pa.string())
            if last_gene := pc.index(genes, genes[-1]).as_py():
                yield _frame(held[:last_gene], known)
                held = held[last_gene:]
        yield _frame(held, known)


def by_position(path: FilePath) -> Iterator[pa.Table]:
    """A chromosome's pairs in order of position, a few genes' windows at a time."""
    with pq.ParquetFile(path) as file:
        groups = range(file.num_row_groups)
        firsts = [pc.min(file.read_row_group(n, ["pos"])["pos"]).as_py() for n in groups]
        later = np.minimum.accumulate([np.iinfo(np.int64).max, *firsts[:0:-1]])[::-1]
        held: list[pa.Table] = []
        for group, first in zip(groups, later, strict=False):
            pairs = pa.concat_tables([*held, file.read_row_group(group)])
            done = pc.less(pairs["pos"], first)
            held = [pairs.filter(pc.invert(done))]
            if pc.any(done).as_py():
                yield pairs.filter(done).combine_chunks().sort_by("pos")


def read_shards(paths: Iterable[FilePath]) -> pd.DataFrame:
    """The rows of all shards. Empty ones are left out, as their columns may have no type."""
    shards = [read_parquet(path) for path in paths]
    return pd.concat([shard for shard in shards if len(shard)] or shards[:1], ignore_index=True)


def _repeated_text(values: list[str] | pd.Series, indices: np.ndarray) -> pa.DictionaryArray:
    return pa.array(values, pa.string()).dictionary_encode().take(indices)


def _frame(pairs: pa.Table, known: pa.Array) -> pd.DataFrame:
    rows = pc.index_in(pairs["variant_id"].cast(pa.string()), known)
    frame = pairs.drop_columns("variant_id").to_pandas(strings_to_categorical=True)
    frame = frame.rename(columns=dict.fromkeys(LABELS, "context"))
    if "context" not in frame:
        frame["context"] = pd.Series("standard", frame.index, "category")
    return frame.assign(variant_row=rows.to_numpy())
