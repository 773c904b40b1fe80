"""Whether two pairs of alleles are the same variant, and which way round."""

import numpy as np
import pandas as pd

COMPLEMENTS = {"A": "T", "T": "A", "C": "G", "G": "C"}
# Further from 0.5 than this, two frequencies tell the strands of an A/T or C/G SNP apart.
STRAND_MAF = 0.4


def compare_alleles(query: pd.DataFrame, reference: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Compare `effect_allele` and `other_allele` row by row.

    Returns the sign (1 for the same effect allele, -1 for the other, 0 for another variant), and
    whether the SNP is palindromic (A/T or C/G), in which case the sign assumes the same strand.
    """
    columns = [
        pd.Categorical(table[name]).remove_unused_categories()
        for table in (query, reference)
        for name in ("effect_allele", "other_allele")
    ]
    fixed = [*COMPLEMENTS, "I", "D", ""]
    names = pd.Index(fixed).append([column.categories for column in columns]).unique()
    effect, other, first, second = (
        names.get_indexer(column.categories).astype(np.int32)[column.codes] for column in columns
    )
    complement = np.full(len(names), -1, dtype=np.int32)
    complement[: len(COMPLEMENTS)] = names.get_indexer(list(COMPLEMENTS.values()))

    # Without the other allele, the effect allele must be one of the reference's as it stands.
    lone = (other == names.get_loc("")) & ((effect == first) | (effect == second))
    other[lone] = (first + second - effect)[lone]

    sign = _orientation(effect, other, first, second)
    rest = np.flatnonzero(sign == 0)
    effects, others, firsts, seconds = effect[rest], other[rest], first[rest], second[rest]
    flipped = _orientation(complement[effects], complement[others], firsts, seconds)
    # Some studies write an indel's longer allele as I and its shorter as D.
    lengths = names.str.len().to_numpy()
    inserted = _orientation(effects, others, *names.get_indexer(["I", "D"]))
    sign[rest] = flipped + inserted * np.sign(lengths[firsts] - lengths[seconds])
    return sign, complement[effect] == other


def strand_sign(frequency: np.ndarray, reference_frequency: np.ndarray) -> np.ndarray:
    """For palindromic SNPs, 1 or -1 as the two effect alleles' frequencies say, or else 0."""
    leans = [
        (one > 1 - STRAND_MAF).astype(np.int8) - (one < STRAND_MAF)
        for one in (frequency, reference_frequency)
    ]
    return leans[0] * leans[1]


def _orientation(
    effect: np.ndarray, other: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    same = (effect == first) & (other == second)
    return same.astype(np.int8) - ((effect == second) & (other == first))
