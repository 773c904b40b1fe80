"""Counts fitted again around a strong variant, since one step from no effect misjudges its size.

If a sample's true log fold change is b and its counts were fitted around c, its response has the
mean c + exp(b - c) - 1, or about b + (b - c)² / 2. A scan starts from c = 0, so a rise looks larger
than it is and a fall smaller. With c from the lead variant's estimates, the error is of the second
order in what they missed. Testing again is then a step of Fisher scoring for the lead, and as good
as one for the variants in LD with it. All variants keep one response, and so stay comparable.

Any c gives a valid step. It is taken as the posterior mean under a wide prior, because a context in
which the gene is silent has wild estimates, and the fit would follow them to infinity.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from surgepic.eqtl.model.design import Design, GeneSums
from surgepic.eqtl.model.effects import Effects
from surgepic.eqtl.model.genotypes import Genotypes, Window
from surgepic.pvalues import log10_p_of_t

# Few genes reach this by chance, so the tests that decide discoveries stay those of the first step.
STRONG_LOG10_P, STRONG_Z = -6, 4.89
SETTLED = 1.0  # in standard errors; the step after one of this length is about a tenth of it
FULL_STEPS, MOST_STEPS = 3, 6
PRIOR_SD = 2.0  # of each term's effect per allele, in the sample where that term is largest

Test = Callable[[GeneSums], Effects]


@dataclass(frozen=True)
class Lead:
    """A gene's counts, and the variant to fit them around."""

    counts: np.ndarray
    variant: Genotypes
    start: np.ndarray  # its effects, by term
    test: Test
    place: int = 0  # of the variant in what `test` gives

    @classmethod
    def if_strong(
        cls, design: Design, gene: GeneSums, effects: Effects, test: Test, window: Window
    ) -> Self | None:
        """From the first tests of a window. In a model with contexts, only interactions count."""
        if gene.counts is None:
            return None
        terms = slice(min(design.n_terms - 1, 1), None)
        statistic, df = effects.statistic[:, terms], effects.df[:, terms]
        large = np.nonzero(np.abs(statistic) > STRONG_Z)
        log10_p = log10_p_of_t(statistic[large], df[large])
        if log10_p.min(initial=0) > STRONG_LOG10_P:
            return None
        place = large[0][log10_p.argmin()]
        start = _shrunk(design, effects, place)
        return cls(gene.counts, window.at(np.array([place])), start, test, place)


def tested_in_full(design: Design, gene: GeneSums, test: Test, genotypes: Genotypes) -> Effects:
    """`test` of one gene on `genotypes`, fitted around the lead if that is strong."""
    effects = test(gene)
    if lead := Lead.if_strong(design, gene, effects, test, Window.of(genotypes)):
        ((_, _, effects),) = fit_in_full(design, [lead])
    return effects


def fit_in_full(
    design: Design, leads: Sequence[Lead], settled: float = SETTLED
) -> Iterator[tuple[int, GeneSums, Effects]]:
    """Each lead's place in `leads`, its gene and its tests, in the order in which they settle."""
    points = {at: lead.start for at, lead in enumerate(leads)}
    for step in range(1, MOST_STEPS + 1):
        if not points:
            return
        assert design.fitter
        counts = np.array([leads[at].counts for at in points])
        given = np.array([_by_sample(design, leads[at].variant, c) for at, c in points.items()])
        genes = design.weighted_sums(design.fitter.around(counts, given))
        for at, gene in zip(list(points), genes, strict=True):
            effects, place = leads[at].test(gene), leads[at].place
            move = _shrunk(design, effects, place) - points[at]
            if step < MOST_STEPS and (np.abs(move) > settled * effects.se[place]).any():
                # Where a few samples hold all the information, full steps swing.
                points[at] = points[at] + move * (1 if step < FULL_STEPS else 0.5)
            else:
                del points[at]
                yield at, gene, effects


def _shrunk(design: Design, effects: Effects, place: int) -> np.ndarray:
    """T inv(C + T) b, for estimates b of covariance C and the prior's T. Untested terms get 0."""
    known = np.isfinite(effects.se[place])
    beta, se = effects.beta[place, known], effects.se[place, known]
    covariance = np.outer(se, se)
    if effects.correlations is not None:
        covariance *= effects.correlations[place][np.ix_(known, known)]
    prior, point = (PRIOR_SD / design.largest_terms[known]) ** 2, np.zeros(design.n_terms)
    point[known] = prior * np.linalg.solve(covariance + np.diag(prior), beta)
    return point


def _by_sample(design: Design, variant: Genotypes, effects: np.ndarray) -> np.ndarray:
    changes = variant.interacting[0, design.donors] * (design.terms[:, 1:] @ effects[1:])
    return changes + variant.main[0, design.donors] * effects[0]
