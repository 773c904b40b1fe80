"""A GWAS's signals near a gene, fine-mapped on a panel's LD where that fits its z-scores.

LD that does not fit makes signals of its errors. It shows in two ways. A variant that the signals'
leads predict well has another z than they imply; or it has been explained by a second signal in
close LD with the first, as happens to a variant whose alleles are swapped.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from surgepic.genome.ld import ReadRows
from surgepic.genome.susie import Signal, fine_map
from surgepic.genome.variants import minor_frequency
from surgepic.gwas.effects import z_of_log10_p
from surgepic.matrices import unit_rows

FINE_MAPPED, ONE_SIGNAL = "fine-mapped", "one signal"
NO_PANEL = "one signal: no LD panel"
DISAGREES = "one signal: the panel's LD disagrees with the GWAS"
LACKS_LEAD = "one signal: the panel lacks the GWAS's lead"
LEAST_Z = 4.0  # under it, a locus cannot hold two credible sets
LEAST_MAF, LEAST_SIZE_SHARE = 0.01, 0.8
LARGEST_GAP = 15  # in z², which two imperfect tags of a missing lead could share as two signals
CLOSE_R2, OUTLYING_Z = 0.5, 5.0
LEAST_VARIANCE, Z_ERROR = 0.1, 0.03  # of a z given the leads; and its share that imputation moves


@dataclass(frozen=True)
class TraitFit:
    model: str
    variant_rows: np.ndarray = field(
        default_factory=lambda: np.empty(0, int)
    )  # the cohort's, or -1
    signals: list[Signal] = field(default_factory=list)  # none, or several


class TraitSignals:
    """One chromosome's fits, made as genes ask for them.

    Args:
        aligned: the trait's `panel_row panel_frequency z n`, with the cohort's
            `variant_row` or -1.
        variants: the cohort's `pos` and `gwas_log10_p`.
        starts: the genes' transcription start sites, by ID.
    """

    def __init__(
        self,
        aligned: pd.DataFrame,
        read_rows: ReadRows,
        variants: pd.DataFrame,
        starts: pd.Series,
        cis_window: int,
    ) -> None:
        self._variants, self._starts, self._window = variants, starts, cis_window
        common = minor_frequency(aligned["panel_frequency"]) >= LEAST_MAF
        self._aligned = aligned[common].sort_values("panel_row")
        self._rows, self._read_rows = self._aligned["variant_row"].to_numpy(), read_rows
        self._fits: dict[str, TraitFit] = {}

    def near(self, gene_id: str) -> TraitFit:
        """Over the gene's cis window."""
        if gene_id not in self._fits:
            ends = self._starts[gene_id] + np.array([-self._window, self._window + 1])
            self._fits[gene_id] = self._fit(*self._variants["pos"].searchsorted(ends))
        return self._fits[gene_id]

    def _fit(self, first: int, stop: int) -> TraitFit:
        least = self._variants["gwas_log10_p"].iloc[first:stop].min()
        if (largest_z := z_of_log10_p(np.array([least])).item()) < LEAST_Z:
            return TraitFit(ONE_SIGNAL)
        inside = np.flatnonzero((self._rows >= first) & (self._rows < stop))
        if not len(inside):
            return TraitFit(LACKS_LEAD)
        locus = self._aligned.iloc[inside[0] : inside[-1] + 1]
        # In a meta-analysis, a variant that some studies lack has a smaller z than LD implies.
        locus = locus[locus["n"] >= LEAST_SIZE_SHARE * locus["n"].median()]
        z = locus["z"].to_numpy(float)
        variants = unit_rows(self._read_rows(locus["panel_row"].to_numpy()))
        people, top = variants.shape[1], np.square(z).max()
        if largest_z**2 - top > LARGEST_GAP * (1 + top / people):
            return TraitFit(LACKS_LEAD)
        fit = fine_map(variants, z, panel=people)
        if len(fit.signals) < 2:
            return TraitFit(ONE_SIGNAL)
        leads = [signal.members[0] for signal in fit.signals]
        if not fit.converged or disagree(variants, z, leads):
            return TraitFit(DISAGREES)
        return TraitFit(FINE_MAPPED, locus["variant_row"].to_numpy(), fit.signals)


def disagree(variants: np.ndarray, z: np.ndarray, leads: list[int]) -> bool:
    """`variants` are the panel's, of length 1."""
    ld = variants @ variants[leads].T
    if np.square(ld[leads] - np.eye(len(leads))).max() > CLOSE_R2:
        return True
    weights = ld @ np.linalg.pinv(ld[leads], hermitian=True)
    r2, expected = np.vecdot(weights, ld), weights @ z[leads]
    noise = 1 + z[leads] @ z[leads] / variants.shape[1]
    variances = (1 - r2) * noise + LEAST_VARIANCE + (Z_ERROR * expected) ** 2
    return bool(((r2 > CLOSE_R2) & ((z - expected) ** 2 > OUTLYING_Z**2 * variances)).any())
