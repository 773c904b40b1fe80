"""What the reader of each genotype format provides."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa

VARIANTS = pa.schema(
    {
        "variant_id": pa.string(),
        "chrom": pa.string(),
        "pos": pa.int64(),
        "effect_allele": pa.string(),
        "other_allele": pa.string(),
    }
)
GENOTYPES_PER_BLOCK = 2**20


@dataclass(frozen=True)
class Block:
    """Some variants as the file has them, one for each alternative allele of a record."""

    variants: pa.Table  # VARIANTS
    values: np.ndarray  # variants x people: copies of the effect allele, negative where missing
    ploidy: np.ndarray  # for each variant, the most copies that a person can have
    passed: np.ndarray  # whether its FILTER names no failure
    imputation_r2: np.ndarray  # NaN where the file states none


class GenotypeSource(Protocol):
    """An open genotype file. Chromosomes are named as `chromosome_name` does."""

    people: list[str]
    contig_lengths: dict[str, int]  # as far as its header gives them

    def chromosomes(self) -> list[str] | None:
        """Those with variants, or None where only reading the whole file would tell."""

    def first_variants(self, most: int) -> pa.Table:
        """The first `most` VARIANTS."""

    def blocks(self, chroms: Collection[str], people: np.ndarray, field: str) -> Iterator[Block]:
        """These chromosomes' genotypes for the people at these positions, in any variant order."""

    def record_counts(self) -> Counter[str]:
        """The records on each chromosome. Quickest after `blocks`."""


def double_haploids(values: np.ndarray, haploid: np.ndarray) -> np.ndarray:
    """Among diploid people, as on X, count a haploid one as homozygous, which is PLINK's rule too.

    Changes `values` in place, and returns each variant's ploidy.
    """
    if not haploid.any():
        return np.full(len(values), 2)
    diploid = ((values >= 0) & ~haploid).any(axis=1)
    values[haploid & diploid[:, None]] *= 2
    return np.where(diploid, 2, 1)


def people_ids(people: pa.Table) -> list[str]:
    """The column IID, or FID_IID where IIDs are numbered within families."""
    ids = people["IID"].to_pylist()
    if len(set(ids)) == len(ids) or "FID" not in people.column_names:
        return ids
    return [f"{family}_{own}" for family, own in zip(people["FID"].to_pylist(), ids, strict=True)]
