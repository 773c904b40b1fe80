"""Which variants are kept, in what order, and under which IDs."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import MOST_EXAMPLES
from surgepic.genome.variants import minor_frequency
from surgepic.ledger import Ledger

# A frequency exactly at its threshold must pass, whichever allele is counted.
ROUNDING = 1e-9
FIXES = {
    "position": "Give them positions",
    "FILTER": "To use them anyway, clear it, as `bcftools annotate -x FILTER` does",
    "imputation": "Lower `min_imputation_r2`",
    "call rate": "Lower `min_call_rate`",
    "variance": "Check which people are in use",
    "frequency": "Lower `min_maf`",
}


@dataclass(frozen=True)
class Summary:
    """One value for each variant, over the people in use."""

    call_rate: np.ndarray
    mean: np.ndarray
    frequency: np.ndarray
    varies: np.ndarray


def summarise(values: np.ndarray, ploidy: np.ndarray) -> Summary:
    """`values` is variants x people, negative where missing."""
    people = values.shape[1]
    lowest, highest = values.min(axis=1), values.max(axis=1)
    called = np.full(len(values), people)
    total = values.sum(axis=1, dtype=float if values.dtype.kind == "f" else np.int32).astype(float)
    gaps = np.flatnonzero(lowest < 0)
    present = values[gaps] >= 0
    called[gaps] = present.sum(axis=1)
    total[gaps] = (values[gaps] * present).sum(axis=1, dtype=float)
    lowest[gaps] = np.where(present, values[gaps], highest[gaps, None]).min(axis=1)
    mean = total / np.maximum(called, 1)
    return Summary(called / people, mean, mean / ploidy, highest > lowest)


class VariantFilter:
    """The filters of one chromosome, applied block by block and recorded once."""

    def __init__(self, *, min_call_rate: float, min_maf: float, min_imputation_r2: float) -> None:
        self._min_call_rate, self._min_maf = min_call_rate, min_maf
        self._min_r2 = min_imputation_r2 or -np.inf  # an info score can be negative
        self._reasons = {
            "position": "no position",
            "FILTER": "failed a filter in the file's FILTER column",
            "imputation": f"imputation quality under {min_imputation_r2:g}",
            "call rate": f"called in under {min_call_rate:g} of the people in use",
            "variance": "the same genotype in all the people in use",
            "frequency": f"minor allele frequency under {min_maf:g}",
        }
        self._removed = dict.fromkeys(self._reasons, 0)
        self._examples: dict[str, list[str]] = {step: [] for step in self._reasons}
        self.seen = 0

    def keep(
        self, variants: pa.Table, summary: Summary, passed: np.ndarray, imputation_r2: np.ndarray
    ) -> np.ndarray:
        """Which of a block's variants pass. One without an `imputation_r2` has NaN."""
        minor = minor_frequency(summary.frequency)
        passes = {
            "position": variants["pos"].to_numpy() > 0,
            "FILTER": passed,
            "imputation": ~(imputation_r2 < self._min_r2 - ROUNDING),
            "call rate": summary.call_rate >= self._min_call_rate - ROUNDING,
            "variance": summary.varies,
            "frequency": minor >= self._min_maf - ROUNDING,
        }
        self.seen += len(variants)
        kept = np.ones(len(variants), bool)
        for step, good in passes.items():
            failed = np.flatnonzero(kept & ~good)
            self._removed[step] += len(failed)
            if len(failed) and len(self._examples[step]) < MOST_EXAMPLES:
                self._examples[step] += _names(variants.take(failed[:MOST_EXAMPLES]))
            kept &= good
        return kept

    def losses(self) -> str:
        """What each filter has removed, and how to keep it."""
        return " ".join(
            f"{removed:,} of {self.seen:,}: {self._reasons[step]}. {FIXES[step]}."
            for step, removed in self._removed.items()
            if removed
        )

    def record(self, ledger: Ledger) -> None:
        left = self.seen
        for step, removed in self._removed.items():
            if step != "frequency" or self._min_maf:
                reason = self._reasons[step]
                ledger.record("variants", step, left, removed, reason, self._examples[step])
            left -= removed


def arrange(variants: pa.Table, chrom: str, ledger: Ledger) -> tuple[pa.Table, np.ndarray]:
    """Sort variants, drop repeats and make IDs unique. Also returns the rows that were taken.

    The order depends neither on the file's nor on which allele is counted. Of records with the
    same position and alleles, the one with the best `call_rate` stays.
    """
    effect, other = (pc.ascii_upper(variants[name]) for name in ("effect_allele", "other_allele"))
    site = pa.table(
        {
            "pos": variants["pos"],
            "first": pc.min_element_wise(effect, other),
            "second": pc.max_element_wise(effect, other),
            # A to AT and AT to A are an insertion and a deletion, not one variant swapped.
            "inserted": pc.subtract(pc.binary_length(effect), pc.binary_length(other)),
        }
    )
    keys = site.append_column("missing", pc.negate(variants["call_rate"]))
    keys = keys.append_column("unnamed", pc.equal(variants["variant_id"], "."))
    keys = keys.append_column("id", variants["variant_id"])
    order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names]).to_numpy()
    repeats = np.zeros(len(order), bool)
    repeats[1:] = True
    for values in site.take(order).columns:
        repeats[1:] &= pc.equal(values[1:], values[:-1]).to_numpy()
    reason = "the same position and alleles as another variant"
    shown = _names(variants.take(order[repeats][:MOST_EXAMPLES]))
    ledger.record("variants", "duplicates", len(order), repeats.sum(), reason, shown)
    columns = {
        "variant_id": variants["variant_id"],
        "chrom": pa.repeat(chrom, len(variants)),
        "pos": variants["pos"],
        "effect_allele": effect,
        "other_allele": other,
        "effect_allele_frequency": variants["effect_allele_frequency"],
    }
    order = order[~repeats].astype(np.int64)
    return _with_unique_ids(pa.table(columns).take(order)), order


def _with_unique_ids(variants: pa.Table) -> pa.Table:
    ids = variants["variant_id"].combine_chunks()
    codes = ids.dictionary_encode().indices.to_numpy()
    unusable = pc.or_(pc.is_in(ids, pa.array(["", "."])), pa.array(np.bincount(codes)[codes] > 1))
    return variants.set_column(0, "variant_id", pc.if_else(unusable, _site_ids(variants), ids))


def _site_ids(variants: pa.Table) -> pa.ChunkedArray:
    parts = ("chrom", "pos", "other_allele", "effect_allele")
    return pc.binary_join_element_wise(*(variants[name].cast(pa.string()) for name in parts), ":")


def _names(variants: pa.Table) -> list[str]:
    ids = variants["variant_id"]
    return pc.if_else(pc.equal(ids, "."), _site_ids(variants), ids).to_pylist()
