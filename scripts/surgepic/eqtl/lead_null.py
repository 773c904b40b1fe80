"""The chance that a gene with no eQTL has so strong a lead variant: a permutation pass's p-value.

Let e be the donors' residuals and u[j] the variants, adjusted for covariates and of length 1. With
no eQTL and normal noise, e is uniform on a sphere, and each |u[j] e| passes the lead's correlation
with the lead's own p. Draw a variant at random, draw e given that it passes, and count the S
variants that do. The chance that any of M passes is M p E[1 / S] (Owen, Maximov and Chertkov 2019,
Electron J Stat 13:231). So a few hundred draws serve however small p is.

Outlying donors make that too small, up to a thousandfold. Genes that have them are permuted.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from surgepic.eqtl.model.donor_level import DonorRegression
from surgepic.eqtl.model.genotypes import Window
from surgepic.matrices import centred
from surgepic.pvalues import LN_10

DRAWS = 200
CACHED_VARIANTS = 512
RANKING_VARIANTS = 500  # enough for `donor_ranks`
SMALLEST_LOG10_P, LARGEST_CORRELATION = -250, 0.95  # beyond them, S hardly changes
# Permute where Edgeworth's terms for skew and kurtosis could change a tail by this share.
LARGEST_DEPARTURE, FURTHEST_Z = 0.3, 5
BATCH, MOST_PERMUTATIONS = 250, 2000
TAIL = 40  # permutations stop at so many hits; with under half as many, they give the tail's slope
FAR_LOG10_P = -5
EDGE = 0.04  # of the distance over which the tail falls by a factor of e


@dataclass(frozen=True)
class _View:
    """A permutable `DonorRegression`, in single precision."""

    scales: np.ndarray  # what a donor's dosage is multiplied by
    basis: np.ndarray  # donors x covariates, orthonormal
    residuals: np.ndarray

    @classmethod
    def of(cls, gene: DonorRegression) -> "_View":
        parts = gene.scales, gene.directions, gene.residuals
        return cls(*(part.astype(np.float32) for part in parts))

    @property
    def df(self) -> int:
        return len(self.basis) - self.basis.shape[1] - 1

    def adjusted(self, rows: np.ndarray) -> np.ndarray:
        """Without the covariates, and of length 1."""
        rows = rows - rows @ self.basis @ self.basis.T
        return rows / (np.sqrt(np.vecdot(rows, rows)) + 1e-20)[:, None]


class LeadNull:
    """Random draws that all genes share, so that a gene's result depends on no other."""

    def __init__(self, ranks: np.ndarray, rng: np.random.Generator) -> None:
        """`ranks` gives each donor's place among the draws."""
        self._ranks, self._rng = ranks, rng
        self._noise = rng.standard_normal((DRAWS, len(ranks)), np.float32).take(ranks, axis=1)
        self._depths = (rng.permutation(DRAWS) + 0.5) / DRAWS

    @cached_property
    def _permutations(self) -> np.ndarray:
        """From a copy of the generator, as two threads may each come here first."""
        return shuffles(self._ranks, MOST_PERMUTATIONS, copy.deepcopy(self._rng)).T

    def log10_p(
        self,
        lead: float,
        gene: DonorRegression,
        window: Window,
        tested: np.ndarray,
        information: np.ndarray,
    ) -> float:
        """From the lead's log10 p among the `tested` places, and the `information` of all.

        `gene` must be `permutable`. Draws are free of the covariates, so their correlations with
        the variants need only the variants' lengths after those, and not the adjusted variants.
        """
        view, count = _View.of(gene), len(tested)
        if view.df < 2:
            return min(lead + np.log10(count), 0)
        gains = np.zeros((len(information), 1), np.float32)
        gains[tested, 0] = information[tested] ** -0.5

        def correlations(draws: np.ndarray) -> Iterator[np.ndarray]:
            draws = (draws * view.scales).T
            for places, block in window.blocks():
                products = block.single @ draws
                for start in range(0, len(products), CACHED_VARIANTS):
                    part = products[start : start + CACHED_VARIANTS]
                    part *= gains[places][start : start + CACHED_VARIANTS]
                    yield np.abs(part, out=part)

        def reach(p: np.ndarray | float) -> np.ndarray:
            return np.sqrt(1 - special.betaincinv(view.df / 2, 0.5, p))

        p = 10 ** max(lead, SMALLEST_LOG10_P)
        p = max(p, special.betainc(view.df / 2, 0.5, 1 - LARGEST_CORRELATION**2))
        chosen = tested[((np.arange(DRAWS) + 0.5) * count / DRAWS).astype(int)]
        passing, least = view.adjusted(window.at(chosen).single * view.scales), float(reach(p))

        def if_normal() -> float:
            draws = _given(view.adjusted(self._noise), passing, reach(p * self._depths))
            counts = np.sum([_passing(r, least, view.df) for r in correlations(draws)], axis=0)
            return min(lead + np.log10(max(count * np.mean(1 / counts.clip(1)), 1)), 0)

        if _departure(passing, view.adjusted(view.residuals[None])[0], least) < LARGEST_DEPARTURE:
            return if_normal()

        maxima = np.empty(0)
        for orders in np.split(self._permutations, MOST_PERMUTATIONS // BATCH):
            blocks = correlations(view.adjusted(view.residuals[orders]))
            maxima = np.append(maxima, np.max([r.max(axis=0) for r in blocks], axis=0))
            hits, beyond = _passing(maxima.copy(), least, view.df), _tail(maxima, lead, view.df)
            if hits >= TAIL or (len(maxima) > BATCH and beyond < FAR_LOG10_P):
                break
        if hits >= TAIL / 2:
            return np.log10((hits + 1) / (len(maxima) + 1))
        return max(beyond, if_normal())


def donor_ranks(dosages: np.ndarray) -> np.ndarray:
    """An order of the donors of variants x donors that depends on neither names nor alleles."""
    squares = np.square(centred(dosages))
    # Whole dosages often give two donors one sum, which uneven weights tell apart.
    uneven = np.sqrt(np.arange(len(squares)) + np.pi) @ squares
    return np.lexsort([uneven, squares.sum(axis=0).round(6)]).argsort()


def shuffles(ranks: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Donors x `count`: each column is a random order of the donors."""
    by_rank = np.tile(ranks.argsort().astype(np.int32), (count, 1))
    return rng.permuted(by_rank, axis=1).T[ranks]


def _passing(correlations: np.ndarray, least: float, df: int) -> np.ndarray:
    """How many of each column reach `least`, with a soft edge so that rounding moves no count."""
    width = float(EDGE * (1 - least**2) / (least * df + np.sqrt(df)) + 1e-6)
    correlations -= least - width / 2
    return correlations.clip(0, width, out=correlations).sum(axis=0).astype(float) / width


def _given(noise: np.ndarray, variants: np.ndarray, correlations: np.ndarray) -> np.ndarray:
    """Each row of `noise`, turned to have that correlation with its variant, for either allele."""
    along = np.vecdot(noise, variants)
    across = np.sqrt((1 - correlations**2) / np.maximum(1 - along**2, 1e-12))
    along = np.copysign(correlations, along) - along * across
    across, along = (values.astype(np.float32)[:, None] for values in (across, along))
    return noise * across + variants * along


def _departure(variants: np.ndarray, residuals: np.ndarray, correlation: float) -> float:
    donors, squares = len(residuals), variants * variants
    z = min(correlation * np.sqrt(donors), FURTHEST_Z)
    third = donors * (np.vecdot(squares, variants) * np.sum(residuals**3)) ** 2
    fourth = (donors * np.vecdot(squares, squares) - 3) * (np.sum(residuals**4) - 3 / donors)
    return float(np.mean(np.abs(fourth) * z**4 / 24 + third * z**6 / 72))


def _tail(maxima: np.ndarray, lead: float, df: int) -> float:
    """The lead's log10 p, if the strongest permutations' -log p goes on falling exponentially."""
    top = np.sort(maxima)[-TAIL - 1 :].clip(max=1 - 1e-7)
    strengths = -np.log(special.betainc(df / 2, 0.5, 1 - top**2).clip(1e-300))
    excess = max(strengths[1:].mean() - strengths[0], 1)
    return np.log10(TAIL / len(maxima)) + min(lead + strengths[0] / LN_10, 0) / excess
