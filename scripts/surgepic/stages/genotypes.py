"""Streaming one chromosome of a user's genotypes through the filters into a store."""

import json
import logging
import shutil
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from surgepic.cohort.same_genome import Extent, require_listed_variants
from surgepic.cohort.variants import ROUNDING, VariantFilter, arrange, summarise
from surgepic.errors import FilePath, Files, InputError, Settings, examples
from surgepic.file_names import PSEUDOAUTOSOMAL, genotypes_of
from surgepic.genome.chromosomes import ALIASED, as_listed, chromosome_name
from surgepic.genome.variants import minor_frequency
from surgepic.io.genotypes.open import open_genotypes
from surgepic.io.genotypes.source import VARIANTS, GenotypeSource
from surgepic.io.results import atomic, read_parquet, write_parquet
from surgepic.ledger import Ledger
from surgepic.limits import PEOPLE, refuse_beyond
from surgepic.progress import progress
from surgepic.work.dosages import STEPS, open_dosages, spool_dosages

_SUMMARISED = pa.schema(
    [*VARIANTS, ("effect_allele_frequency", pa.float64()), ("call_rate", pa.float64())]
)
VALUES_AT_ONCE = 2**22
_NOTES = b"surgepic"  # the key of the variant table's metadata

log = logging.getLogger(__name__)


def store_chromosome(
    paths: Sequence[FilePath], people: Sequence[str], outputs: Files, settings: Settings, chrom: str
) -> None:
    """Write the `variants`, `dosages` and `ledger` of a chromosome, whose files are `paths`."""
    path, *more_paths = (file for file in paths if not genotypes_of(str(file)))
    refuse_beyond(PEOPLE, len(people), str(path))
    listed, field = settings["chromosomes"], settings["genotype_field"]
    # Of several jobs that share a file, one counts its unlisted chromosomes.
    count_unlisted = "{chrom}" in settings["genotypes"] or chrom == listed[0]
    sources = {file: open_genotypes(file) for file in [path, *more_paths]}
    blocks = chain.from_iterable(
        source.blocks(_own_names(source, chrom, listed), _positions(people, source, file), field)
        for file, source in sources.items()
    )
    filters = VariantFilter(
        min_call_rate=settings["min_call_rate"],
        min_maf=settings.get("min_maf", 0),
        min_imputation_r2=settings["min_imputation_r2"],
    )
    parts, last, ledger = [_SUMMARISED.empty_table()], 0, Ledger()
    with spool_dosages(len(people), outputs["dosages"]) as spool:
        for block in progress(blocks, f"blocks of chromosome {chrom}"):
            values = _as_stored(block.values, block.ploidy)
            summary = summarise(values, block.ploidy)
            kept = filters.keep(block.variants, summary, block.passed, block.imputation_r2)
            spool.add(values[kept], summary.mean[kept])
            columns = [*block.variants.columns, summary.frequency, summary.call_rate]
            parts.append(pa.table(columns, schema=_SUMMARISED).filter(kept))
            last = max(last, int(block.variants["pos"].to_numpy().max()))
        counts = sources[path].record_counts() if count_unlisted else Counter()
        unlisted = _record_unlisted(counts, listed, filters.seen, ledger)
        filters.record(ledger)
        variants, order = arrange(pa.concat_tables(parts).combine_chunks(), chrom, ledger)
        spool.write(order, outputs["dosages"])
    loss = ""
    if filters.seen and not len(variants):
        loss = f"{path}: no variant of chromosome {chrom} passes the filters. {filters.losses()}"
        log.warning(loss)
    elif not filters.seen and chromosome_name(chrom) not in PSEUDOAUTOSOMAL:
        log.warning("%s: no variant of chromosome %s is in the file.", path, chrom)
    notes = {
        "chrom": chromosome_name(chrom),
        "last": last,
        "lengths": sources[path].contig_lengths,
        "unlisted": unlisted,
        "loss": loss,
    }
    with atomic(outputs["variants"]) as partial:
        pq.write_table(variants.replace_schema_metadata({_NOTES: json.dumps(notes)}), partial)
    write_parquet(ledger.table(), outputs["ledger"])


def keep_donors(files: Files, outputs: Files, settings: Settings) -> None:
    """A chromosome's store for the donors of `samples`, from that of the `prepared` ones."""
    before, after = (
        read_parquet(files[key])["donor_id"].unique() for key in ("prepared", "samples")
    )
    variants, store, ledger = (
        pq.read_table(files["variants"]),
        open_dosages(files["dosages"]),
        Ledger(),
    )
    if len(after) == len(before):
        with atomic(outputs["dosages"]) as partial:
            shutil.copyfile(files["dosages"], partial)
    else:
        columns = pd.Index(before).get_indexer(after)
        frequency, kept = (
            variants["effect_allele_frequency"].to_numpy().copy(),
            np.ones(len(variants), bool),
        )
        with spool_dosages(len(after), outputs["dosages"]) as spool:
            blocks = 1 + len(variants) * len(before) // VALUES_AT_ONCE
            for rows in np.array_split(np.arange(len(variants)), blocks):
                values = store.called(rows)[:, columns]
                summary = summarise(values, store.ploidy(rows, frequency[rows]))
                frequency[rows] = summary.frequency
                common = minor_frequency(summary.frequency) >= settings["min_maf"] - ROUNDING
                kept[rows] = summary.varies & common
                spool.add(values[kept[rows]], summary.mean[kept[rows]])
            spool.write(np.arange(kept.sum()), outputs["dosages"])
        reason, lost = "too rare without the donors left out", variants["variant_id"].filter(~kept)
        ledger.record("variants", "donor checks", len(kept), len(lost), reason, lost)
        at = variants.column_names.index("effect_allele_frequency")
        variants = variants.set_column(at, variants.field(at), [frequency]).filter(kept)
    with atomic(outputs["variants"]) as partial:
        pq.write_table(variants, partial)
    write_parquet(ledger.table(), outputs["ledger"])


def read_extent(variant_paths: Sequence[FilePath], settings: Settings) -> Extent:
    """What the jobs of a data set's chromosomes saw of its files. Stops if they kept nothing."""
    stores = [pq.read_metadata(path) for path in variant_paths]
    notes = [json.loads(store.metadata[_NOTES]) for store in stores]
    filled = {note["chrom"] for note, store in zip(notes, stores, strict=True) if store.num_rows}
    losses = [note["loss"] for note in notes if note["loss"]]
    if losses and not filled:
        raise InputError(f"No variant is left on any chromosome. {losses[0]}")
    extent = Extent(
        chromosomes=filled,
        unlisted={name for note in notes for name in note["unlisted"]},
        last={note["chrom"]: note["last"] for note in notes},
        lengths={name: length for note in notes for name, length in note["lengths"].items()},
    )
    require_listed_variants(extent, settings)
    return extent


def _own_names(source: GenotypeSource, chrom: str, listed: Collection[str]) -> set[str]:
    """What the file calls a chromosome. Finding out may take a pass over it, so few ask."""
    if chromosome_name(chrom) not in ALIASED:
        return {chromosome_name(chrom)}
    names = as_listed(source.chromosomes() or source.record_counts(), listed)
    return {own for own, name in names.items() if name == chrom}


def _positions(people: Sequence[str], source: GenotypeSource, path: FilePath) -> np.ndarray:
    positions = pd.Index(source.people).get_indexer(people)
    if (positions < 0).any():
        absent = np.asarray(people)[positions < 0]
        raise InputError(f"{path} lacks {examples(absent)}. Give each file the same people.")
    return positions


def _as_stored(values: np.ndarray, ploidy: np.ndarray) -> np.ndarray:
    """Dosages rounded as the store holds them, so that filters decide alike for every format."""
    if values.dtype.kind != "f":
        return values
    calls = values.astype(np.int8)
    if (calls == values).all():
        return calls
    return np.minimum(np.rint(values.astype(float) * STEPS) / STEPS, ploidy[:, None])


def _record_unlisted(
    counts: Counter[str], listed: Collection[str], seen: int, ledger: Ledger
) -> list[str]:
    covered = as_listed(counts, listed)
    unlisted = [name for name in counts if name not in covered]
    removed = sum(counts[name] for name in unlisted)
    reason = "on a chromosome that `chromosomes` does not list"
    ledger.record("variants", "chromosomes", seen + removed, removed, reason, unlisted)
    return unlisted
