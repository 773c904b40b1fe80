"""The parts of the human genome that LD-based analyses use, and the windows around genes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

AUTOSOMES = tuple(str(number) for number in range(1, 23))
# Wide enough to cover the MHC on both GRCh37 and GRCh38.
MHC_CHROM, MHC_START, MHC_END = "6", 25_000_000, 34_000_000


def is_autosome(chrom: ArrayLike) -> np.ndarray:
    """Whether each chromosome name (without "chr") is one of 1 to 22."""
    return _is_among(chrom, AUTOSOMES)


def in_mhc(chrom: ArrayLike, start: ArrayLike, end: ArrayLike | None = None) -> np.ndarray:
    """Whether each position, or each interval from `start` to `end`, touches the MHC."""
    last = np.asarray(start if end is None else end)
    return _is_among(chrom, (MHC_CHROM,)) & (last >= MHC_START) & (np.asarray(start) <= MHC_END)


def analysable(chrom: ArrayLike, pos: ArrayLike) -> np.ndarray:
    """Whether each position is on an autosome and outside the MHC."""
    return is_autosome(chrom) & ~in_mhc(chrom, pos)


def gene_windows(
    start: ArrayLike, end: ArrayLike, strand: ArrayLike, *, upstream: int, downstream: int
) -> tuple[np.ndarray, np.ndarray]:
    """The first and last base of each gene's window. Upstream is to the right on the - strand."""
    reverse = _is_among(strand, ("-",))
    low = np.asarray(start) - np.where(reverse, downstream, upstream)
    high = np.asarray(end) + np.where(reverse, upstream, downstream)
    return low, high


def _is_among(labels: ArrayLike, wanted: tuple[str, ...]) -> np.ndarray:
    return pd.Series(labels).isin(wanted).to_numpy()


def joined_blocks(starts: np.ndarray, n_genes: int, most: int) -> np.ndarray:
    """Number blocks from 0, in at most so many runs of about as many genes.

    `starts` has each block's first gene, with the genes in order along the genome.
    """
    return np.unique(starts * most // max(n_genes, 1), return_inverse=True)[1]
