"""Fisher scoring of the variance ratios, by ML or REML, with the noise variance profiled out."""

from functools import cached_property

import numpy as np

from surgepic.eqtl.model.design import Design, GeneSums
from surgepic.eqtl.model.inversion import invert_information
from surgepic.eqtl.model.mixed_model import WeightedGene

LARGEST_RATIO = 1e5
FULL_STEPS = 10  # later steps are halved again and again, so that every fit ends
COORDINATE_SWEEPS = 4


class Anchor:
    """A gene's model at one set of ratios, and how its fit changes around them.

    Quantities that would differ a little between variants are those of a typical variant, whose
    genotypes are independent of everything else.
    """

    def __init__(self, design: Design, gene: GeneSums, ratios: np.ndarray, *, reml: bool) -> None:
        self.gene = WeightedGene(design, gene, ratios)
        self.ratios, self.reml = ratios, reml
        self.n_observations = design.residual_df if reml else design.n_samples
        self._random = random = len(ratios)

        gram = self.gene.gram[:, :random, :random]
        # The relative change in the variance of a donor's term, for a unit change in its ratio.
        self.reach = np.einsum("djj,djj->j", gram, gram) / np.einsum("djj->j", gram)
        if reml:
            projected = self.gene.projected_gram[:, :random, :random]
            loadings = self.gene.loadings[:random]
            overlap = (loadings.mT @ loadings).reshape(random, -1)
            # The squared Frobenius norm of each block of Z'PZ.
            norms = np.einsum("dij,dij->ij", gram, 2 * projected - gram) + overlap @ overlap.T
            self.trace = np.einsum("djj->j", projected)
        else:
            norms = np.einsum("dij,dij->ij", gram, gram)
            self.trace = np.einsum("djj->j", gram)
        self._information = norms - np.outer(self.trace, self.trace) / self.n_observations
        # Covariates can absorb a random effect whole; the floor then keeps its ratio still.
        self._information += 1e-9 * np.diag(self.reach**2)

    def step(self, gradients: np.ndarray) -> np.ndarray:
        """Scoring steps that keep the ratios within bounds, for n x random terms gradients."""
        information, steps = self._information, np.zeros(gradients.shape[::-1])
        for _ in range(COORDINATE_SWEEPS if self._random > 1 else 1):
            for j, ratio in enumerate(self.ratios):
                move = (gradients[:, j] - information[j] @ steps) / information[j, j]
                steps[j] = np.maximum(steps[j] + move, -ratio)
        # What the donors gain, the noise loses, which raises the ratios further.
        noise_left = np.clip(1 - self.trace @ steps / self.n_observations, 0.1, 1)
        return np.clip((steps / noise_left).T, -self.ratios, LARGEST_RATIO - self.ratios)

    def distance(self, steps: np.ndarray) -> np.ndarray:
        """The largest relative change that each step makes to the variance of a donor's term."""
        return np.max(np.abs(steps) * self.reach, axis=-1)

    @cached_property
    def sensitivity(self) -> np.ndarray:
        """d log(unscaled variance of effect k) / d ratio j: terms x random terms."""
        inverse, random = self._typical_inverse, self._random
        own, projected = (
            np.tensordot(blocks[:, :random], inverse, 1)
            for blocks in (self.gene.gram, self.gene.projected_gram)
        )
        return np.einsum("djk,djk->kj", own, projected) / np.diag(inverse)[:, None]

    @cached_property
    def trace_taken(self) -> np.ndarray:
        """By how much a variant's effects lower the trace of each Z_j'PZ_j."""
        own = np.tensordot(self.gene.gram[:, : self._random], self._typical_inverse, 1)
        return np.einsum("djk,djk->j", own, self.gene.projected_gram[:, : self._random])

    def effective_donors(self) -> np.ndarray:
        """Satterthwaite's degrees of freedom for each term's variance, without the variant."""
        slopes = self.sensitivity - self.trace / self.n_observations
        spread = np.vecdot(slopes, np.linalg.solve(self._information, slopes.T).T)
        return 1 / (spread + 1 / self.n_observations)

    @cached_property
    def _typical_inverse(self) -> np.ndarray:
        information = self.gene.projected_gram.sum(axis=0)
        raw = np.einsum("dkk->k", self.gene.gram)
        return invert_information(information[None], raw[None])[0][0]


class Pacer:
    """Secant step lengths for several fits at once.

    Scoring assumes normal data, and with outlying donors it swings back and forth or crawls.
    """

    def __init__(self, n_fits: int, random: int) -> None:
        self._last = np.zeros((n_fits, random))
        self._length, self._visits = np.ones(n_fits), np.zeros(n_fits)

    def pace(self, anchor: Anchor, steps: np.ndarray, fits: slice | np.ndarray) -> np.ndarray:
        """The steps of these fits, rescaled by how their previous ones turned out."""
        last, now = self._last[fits] * anchor.reach, steps * anchor.reach
        repeated = np.vecdot(last, now) / np.maximum(np.vecdot(last, last), 1e-12)
        length = np.clip(self._length[fits] / np.maximum(1 - repeated, 0.5), 0.1, 1.5)
        self._last[fits], self._length[fits] = steps, length
        self._visits[fits] += 1
        length *= 0.5 ** np.maximum(self._visits[fits] - FULL_STEPS, 0)
        return np.clip(steps * length[:, None], -anchor.ratios, LARGEST_RATIO - anchor.ratios)


class NullFitter:
    """Fits of genes without a variant, with random effects on the first `random` terms."""

    def __init__(self, design: Design, *, random: int, reml: bool, tolerance: float) -> None:
        self._design, self._random, self._reml, self._tolerance = design, random, reml, tolerance

    def fit(self, gene: GeneSums) -> Anchor:
        ratios = self._step(self._origin, gene.by_term.T, gene.squares)[0]
        pacer = Pacer(1, self._random)
        while True:
            anchor = Anchor(self._design, gene, ratios, reml=self._reml)
            step = self._step(anchor, anchor.gene.scores, anchor.gene.squares)
            step = pacer.pace(anchor, step, slice(None))[0]
            if not anchor.distance(step) > self._tolerance:
                return anchor
            ratios = ratios + step

    @cached_property
    def _origin(self) -> Anchor:
        """The anchor at ratios of zero, whose steps are the same function for every gene."""
        blank = GeneSums(np.zeros(self._design.gram.shape[:2]), 0.0)
        return Anchor(self._design, blank, np.zeros(self._random), reml=self._reml)

    def _step(self, anchor: Anchor, scores: np.ndarray, squares: float) -> np.ndarray:
        donor_squares = np.vecdot(scores, scores)[None, : self._random]
        return anchor.step(donor_squares * anchor.n_observations / squares - anchor.trace)
