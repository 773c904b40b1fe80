"""Pairs in the columns of the eQTL Catalogue's summary statistics."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.genome.chromosomes import chromosome_name

COLUMNS = [
    *("molecular_trait_id", "chromosome", "position", "ref", "alt", "variant", "ma_samples", "maf"),
    *("pvalue", "beta", "se", "type", "ac", "an", "r2", "molecular_trait_object_id", "gene_id"),
    *("median_tpm", "rsid"),
]
MISSING = "NA"


def allele_counts(calls: np.ndarray, ploidy: np.ndarray) -> np.ndarray:
    """Variants x (`ma_samples maf ac an`), from variants x donors that are negative if missing."""
    called = calls >= 0
    alleles, alternative = called.sum(axis=1) * ploidy, np.sum(calls, axis=1, where=called)
    frequency = alternative / alleles.clip(1)
    minor = np.where((frequency > 0.5)[:, None], ploidy[:, None] - calls, calls)
    carriers = (called & (minor >= 0.5)).sum(axis=1)
    return np.column_stack([carriers, np.minimum(frequency, 1 - frequency), alternative, alleles])


def variant_fields(variants: pd.DataFrame) -> dict[str, pa.Array]:
    """One chromosome's variants as text. The effect allele is `alt`."""
    ref, alt, ids = (variants[name] for name in ("other_allele", "effect_allele", "variant_id"))
    chrom, position = variants["chrom"].map(chromosome_name), variants["pos"].astype(str)
    bases = (ref + alt).str.fullmatch("[ACGTN]+")
    single, uneven = (ref + alt).str.len() == 2, ref.str.len() != alt.str.len()
    fields = {"chromosome": chrom, "position": position, "ref": ref, "alt": alt}
    fields["variant"] = "chr" + chrom + "_" + position + "_" + ref + "_" + alt
    fields["type"] = np.select([bases & single, bases & uneven], ["SNP", "INDEL"], "OTHER")
    fields["rsid"] = ids.where(ids.str.fullmatch(r"rs\d+"), MISSING)
    return {name: pa.array(list(values), pa.string()) for name, values in fields.items()}


def as_text(values: np.ndarray, digits: int = 0) -> pa.Array:
    """Whole numbers, or so many significant `digits`, which print faster and compress better."""
    if not digits:
        return pa.array(np.rint(values).astype(np.int64)).cast(pa.string())
    sizes = np.floor(np.log10(np.abs(values).clip(1e-290)))
    # A power of ten is exact only so far. Beyond it, rounding would not shorten the text.
    near = (sizes > -15) & (sizes < digits)
    scale = 10.0 ** np.where(near, digits - 1 - sizes, 0)
    return pa.array(np.where(near, np.rint(values * scale) / scale, values)).cast(pa.string())


def lines(fields: list[pa.Array | str]) -> bytes:
    """Rows of tab-separated text."""
    last = pc.binary_join_element_wise(fields[-1], "", "\n")
    rows = pc.binary_join_element_wise(*fields[:-1], last, "\t")
    return rows.buffers()[2][: np.frombuffer(rows.buffers()[1], np.int32)[len(rows)]].to_pybytes()
