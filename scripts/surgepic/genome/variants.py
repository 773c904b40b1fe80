"""The columns of every table of variants, and keys and names for its rows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.errors import MOST_EXAMPLES
from surgepic.file_names import PSEUDOAUTOSOMAL, in_natural_order
from surgepic.genome.regions import AUTOSOMES

POSITION_BITS = 32
# PLINK's codes for the human X and its pseudo-autosomal regions, tried in order where a name is not
# found as written.
SYNONYMS = {"23": ["X"], "25": ["X", "23"], "X": ["23", "25"]}
SYNONYMS |= {name: ["X", "23"] for name in PSEUDOAUTOSOMAL}
LAST_HUMAN_CODE = 26
VARIANT_COLUMNS = [
    "variant_id",
    "chrom",
    "pos",
    "effect_allele",
    "other_allele",
    "effect_allele_frequency",
]


def chromosomes_of(variants: pd.DataFrame) -> pd.Index:
    """The chromosomes that occur, in natural order."""
    names = set(variants["chrom"].unique()) - {""}
    return pd.Index(in_natural_order(names), dtype=object)


def chromosomes_in_words(names: Iterable[str]) -> str:
    """As in "chromosome 4" and "chromosomes 1, 2, 10"."""
    ordered = in_natural_order(names)
    return f"chromosome{'s' * (len(ordered) > 1)} {', '.join(ordered)}"


def codes_in(column: pd.Series, names: pd.Index) -> np.ndarray:
    """Each chromosome's place among the names, or -1."""
    values = pd.Categorical(column)
    synonyms = _synonyms(set(values.categories), set(names))
    spelt = [
        next((one for one in [name, *synonyms.get(name, [])] if one in names), name)
        for name in values.categories
    ]
    return names.get_indexer(spelt).astype(np.int32)[values.codes]


@dataclass(frozen=True)
class VariantValues:
    """One of LDSC's tables for one chromosome."""

    source: str
    variants: pd.DataFrame  # variant_id pos
    names: list[str]
    values: np.ndarray  # variants x names


def _synonyms(*sides: set[str]) -> dict[str, list[str]]:
    """Those that hold, given that many species have a real chromosome 23 and 25."""
    names = set.union(*sides)
    beyond = any(name.isdigit() and int(name) > LAST_HUMAN_CODE for name in names)
    if beyond or any(side >= {"23", "24", "25", "X"} for side in sides):
        return {}
    # A species without an X may number its chromosomes up to 25, but 1 to 23 is a human genome.
    human = "24" not in names or {*AUTOSOMES, "23"} in sides
    return SYNONYMS if human else SYNONYMS | {"25": ["X"]}


def minor_frequency(frequency: np.ndarray) -> np.ndarray:
    return np.minimum(frequency, 1 - frequency)


def is_placed(variants: pd.DataFrame) -> np.ndarray:
    return ((variants["chrom"] != "") & (variants["pos"] > 0)).to_numpy(dtype=bool)


def site_keys(variants: pd.DataFrame, chromosomes: pd.Index) -> np.ndarray:
    """Chromosome and position as one sortable number: -1 if unknown or on another chromosome."""
    chrom = codes_in(variants["chrom"], chromosomes)
    keys = np.left_shift(chrom, POSITION_BITS, dtype=np.int64)
    keys += variants["pos"].to_numpy(dtype=np.int64)
    keys[(chrom < 0) | ~is_placed(variants)] = -1
    return keys


def labels(variants: pd.DataFrame, rows: np.ndarray) -> list[str]:
    """The first few of these rows, as in `rs12 (22:1605 A/G)`."""
    shown = []
    for one in variants.iloc[rows[:MOST_EXAMPLES]].itertuples():
        site = f"{one.chrom}:{one.pos} " if one.chrom and one.pos else ""
        alleles = f"{one.effect_allele[:12] or '?'}/{one.other_allele[:12] or '?'}"
        shown.append(f"{one.variant_id[:40]} ({site}{alleles})".strip())
    return shown
