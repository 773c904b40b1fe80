"""One scan's pairs, from all chromosomes, as a file for other tools."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.eqtl.catalogue import COLUMNS, MISSING, allele_counts, as_text, lines, variant_fields
from surgepic.errors import Files, Settings
from surgepic.io.results import one_field, read_parquet
from surgepic.io.tabix import write_indexed
from surgepic.progress import progress
from surgepic.work.cohort import read_donors
from surgepic.work.dosages import Dosages, open_dosages
from surgepic.work.pairs import by_position

DIGITS, ROWS_AT_ONCE = 6, 2**17
LABEL_OF = {"standard": [], "cell_types": ["cell_type"]}

Donors = Callable[[str], np.ndarray]  # those in the tests of a cell type or context


def export_pairs(files: Files, outputs: Files, settings: Settings, *, kind: str) -> None:
    """`files` has `pairs`, `variants` and `dosages` by chromosome."""
    labels = LABEL_OF.get(kind, ["context"])
    header = [*COLUMNS, "n", "log10_p", "beta_unit", *labels]
    donors, unit = (
        cache(_donors(files, settings, kind)),
        read_parquet(files["model"])["beta_unit"][0],
    )

    def blocks() -> Iterator[bytes]:
        for at, path in enumerate(progress(files["pairs"], "chromosomes")):
            variants, store = (
                read_parquet(files["variants"][at]),
                open_dosages(files["dosages"][at]),
            )
            for pairs in by_position(path):
                for start in range(0, len(pairs), ROWS_AT_ONCE):
                    fields = _fields(
                        pairs[start : start + ROWS_AT_ONCE], variants, store, labels, donors
                    )
                    yield lines(
                        [(fields | {"beta_unit": unit}).get(name, MISSING) for name in header]
                    )

    write_indexed(header, blocks(), outputs["table"], outputs["index_file"])


def _donors(files: Files, settings: Settings, kind: str) -> Donors:
    if kind == "cell_types":
        sums = read_parquet(files["summed"])
        return lambda label: sums["donor"][sums["cell_type"] == label].to_numpy()
    samples, donors = read_parquet(files["samples"]), read_donors(files["samples"])

    def of_context(label: str) -> np.ndarray:
        columns = settings["known_contexts"] if kind == "known" else []
        own = [name for name in columns if f"{label}=".startswith(f"{name}=")]
        return np.unique(donors[samples[max(own, key=len)].notna()] if own else donors)

    return of_context


def _fields(
    pairs: pa.Table, variants: pd.DataFrame, store: Dosages, labels: list[str], donors: Donors
) -> dict[str, pa.Array | str]:
    positions = pairs["pos"].to_numpy()
    span = slice(*variants["pos"].searchsorted([positions[0], positions[-1] + 1]))
    ids = pa.array(variants["variant_id"].iloc[span], pa.string())
    rows, places = np.unique(pc.index_in(pairs["variant_id"], ids).to_numpy(), return_inverse=True)
    near = variants.iloc[rows := rows + span.start]
    fields = {name: values.take(places) for name, values in variant_fields(near).items()}

    codes = np.zeros(len(pairs), int)
    names = [""]
    for name in ["gene_id", *labels]:
        column = pairs[name].combine_chunks().dictionary_encode()
        fields[name] = pa.array(one_field(column.dictionary.to_pylist())).take(column.indices)
        if name in labels:
            codes, names = column.indices.to_numpy(), column.dictionary.to_pylist()
    calls, ploidy = (
        store.called(rows),
        store.ploidy(rows, near["effect_allele_frequency"].to_numpy()),
    )
    counts = np.vstack([allele_counts(calls[:, donors(name)], ploidy) for name in names])
    for name, values in zip(("ma_samples", "maf", "ac", "an"), counts.T, strict=True):
        fields[name] = as_text(values, DIGITS * (name == "maf")).take(codes * len(rows) + places)
    fields["n"] = as_text(np.array([len(donors(name)) for name in names])).take(codes)
    for name, own in {"pvalue": "p", "beta": "beta", "se": "se", "log10_p": "log10_p"}.items():
        fields[name] = as_text(pairs[own].to_numpy(), DIGITS)
    return fields | dict.fromkeys(
        ["molecular_trait_id", "molecular_trait_object_id"], fields["gene_id"]
    )
