"""The workflow's own tables of variants, read and written without a Python string for each."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from surgepic.errors import FilePath
from surgepic.genome.variants import VARIANT_COLUMNS
from surgepic.io.results import atomic

LABELS = ["chrom", "effect_allele", "other_allele"]
SUMSTATS_COLUMNS = [*VARIANT_COLUMNS, "beta", "se", "z", "log10_p", "n", "case_fraction"]
ALIGNED_COLUMNS = [*VARIANT_COLUMNS, "panel_row", "panel_frequency", "z", "se", "n"]
ROWS_PER_GROUP = 2**20


def read_panel_variants(paths: Sequence[FilePath]) -> pd.DataFrame:
    """The variants of a genotype store's chromosomes, with each one's `panel_row` in its own."""
    parts = [pq.read_table(path, columns=VARIANT_COLUMNS, read_dictionary=LABELS) for path in paths]
    parts = [part.append_column("panel_row", pa.array(np.arange(len(part)))) for part in parts]
    return variant_frame(pa.concat_tables([part for part in parts if len(part)] or parts[:1]))


def variant_frame(table: pa.Table) -> pd.DataFrame:
    """IDs stay in Arrow's memory, and chromosomes and alleles become categories."""
    text = dict.fromkeys([pa.string(), pa.large_string()], pd.StringDtype("pyarrow"))
    return table.combine_chunks().to_pandas(
        categories=LABELS, types_mapper=text.get, ignore_metadata=True
    )


def write_variants(
    table: pd.DataFrame | Iterable[pd.DataFrame], columns: list[str], path: FilePath
) -> None:
    """Write a table, or its parts, in groups that let a reader skip other chromosomes."""
    with atomic(path) as partial, ExitStack() as stack:
        writer = None
        for part in [table] if isinstance(table, pd.DataFrame) else table:
            arrays = pa.table({name: pa.array(part[name], from_pandas=False) for name in columns})
            # Quicker to write.
            required = pa.schema(field.with_nullable(False) for field in arrays.schema)
            writer = writer or stack.enter_context(_plain_writer(partial, required))
            writer.write_table(pa.table(arrays.columns, schema=required), ROWS_PER_GROUP)


def _plain_writer(path: FilePath, schema: pa.Schema) -> pq.ParquetWriter:
    """Its files read back as plain text and numbers."""
    return pq.ParquetWriter(
        path,
        schema,
        use_dictionary=LABELS,
        write_statistics=["chrom"],
        compression="none",
        store_schema=False,
        write_batch_size=2**15,
    )
