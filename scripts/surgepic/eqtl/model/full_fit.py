"""Counts fitted again around a lead variant, since one step from no effect misjudges its size.

If a sample's true log fold change is b and its counts were fitted around c, its response has the
mean c + exp(b - c) - 1, or about b + (b - c)² / 2. A scan starts from c = 0, so a rise looks larger
than it is and a fall smaller. Testing again around the estimates is a step of Fisher scoring.

Any c gives a valid step. It is taken as the posterior mean under a wide prior, because a context in
which the gene is silent has wild estimates, and the fit would follow them to infinity.

The full fit gives sizes, not tests. Its weights hold for the lead alone, and would make unlinked
variants significant; and Wald's test loses its power where carriers have hardly any count. So every
statistic stays the scan's. If the full fit multiplies the lead's effect by f, each variant's effect
and error are multiplied by 1 + (f - 1) r², for its correlation r with the lead.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from surgepic.eqtl.model.design import Design, GeneSums
from surgepic.eqtl.model.effects import Effects
from surgepic.eqtl.model.genotypes import Genotypes, Window
from surgepic.pvalues import SIGNIFICANCE, log10_p_of_t

SETTLED = 1.0  # in standard errors; the step after one of this length is about a tenth of it
FULL_STEPS, MOST_STEPS = 3, 6
PRIOR_SD = 2.0  # of each term's effect per allele, in the sample where that term is largest
# Of the full fit's own error. An effect that the fit takes to 0 must not take its error along.
LEAST_ERROR_SHARE = 0.5


class Scan(Protocol):
    design: Design

    def test_prepared(self, gene: GeneSums, genotypes: Genotypes) -> Effects: ...


@dataclass(frozen=True)
class Lead:
    """A gene's counts, and the variant to fit them around."""

    counts: np.ndarray
    variant: Genotypes
    start: np.ndarray  # its effects, by term


@dataclass(frozen=True)
class Scanned:
    """A gene's first step, and the terms whose sizes matter."""

    counts: np.ndarray
    window: Window
    effects: Effects
    leads: dict[int, int]  # each such term's lead, as a place in the window


def at_full_size(scan: Scan, genes: Sequence[Scanned]) -> list[Effects]:
    """Each gene's effects, with the sizes that full fits of its leads give."""
    leads = {
        (at, place): Lead(
            gene.counts,
            gene.window.at(np.array([place])),
            _shrunk(scan.design, gene.effects, place),
        )
        for at, gene in enumerate(genes)
        for place in gene.leads.values()
    }
    keys = list(leads)
    fits = {keys[at]: own for at, _, own in fit_in_full(scan, list(leads.values()))}
    return [
        _resized(scan.design, gene, {place: fits[at, place] for place in gene.leads.values()})
        for at, gene in enumerate(genes)
    ]


def sized_alone(scan: Scan, gene: GeneSums, genotypes: Genotypes, effects: Effects) -> Effects:
    """`at_full_size` for one gene, in the terms that pass Bonferroni's rule."""
    if gene.counts is None or genotypes.permuted:
        return effects
    leads = {}
    for term in range(1, scan.design.n_terms) or [0]:
        tested = np.flatnonzero(np.isfinite(effects.statistic[:, term]))
        log10_p = log10_p_of_t(effects.statistic[tested, term], effects.df[tested, term])
        if len(tested) and len(tested) * 10 ** log10_p.min() <= SIGNIFICANCE:
            leads[term] = tested[log10_p.argmin()]
    return at_full_size(scan, [Scanned(gene.counts, Window.of(genotypes), effects, leads)])[0]


def fit_in_full(
    scan: Scan, leads: Sequence[Lead], settled: float = SETTLED
) -> Iterator[tuple[int, GeneSums, Effects]]:
    """Each lead's place in `leads`, its gene and its test, in the order in which they settle."""
    design = scan.design
    points, steps = {at: lead.start for at, lead in enumerate(leads)}, Counter[int]()
    while block := list(points)[: design.block]:
        assert design.fitter
        counts = np.array([leads[at].counts for at in block])
        dosages = np.vstack([leads[at].variant.main for at in block])[:, design.donors]
        given = dosages * (np.array([points[at] for at in block]) @ design.terms.T)
        genes = design.weighted_sums(design.fitter.around(counts, given))
        steps.update(block)
        for at, gene in zip(block, genes, strict=True):
            effects = scan.test_prepared(gene, leads[at].variant)
            move = _shrunk(design, effects, 0) - points[at]
            if steps[at] < MOST_STEPS and (np.abs(move) > settled * effects.se[0]).any():
                # Where a few samples hold all the information, full steps swing.
                points[at] = points[at] + move * (1 if steps[at] < FULL_STEPS else 0.5)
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


def _resized(design: Design, gene: Scanned, fits: dict[int, Effects]) -> Effects:
    first = gene.effects
    sized = replace(first, beta=first.beta.copy(), se=first.se.copy())
    strength = {term: abs(first.statistic[place, term]) for term, place in gene.leads.items()}
    for term, place in gene.leads.items():
        full = fits[place]
        if np.isnan(full.se[0, term]):
            continue
        least = min(LEAST_ERROR_SHARE * full.se[0, term] / first.se[place, term], 1)
        factor = max(full.beta[0, term] / first.beta[place, term], least)
        slopes, r2 = _linkage(design, gene.window, place)
        for values in (sized.beta, sized.se):
            values[:, term] *= 1 + (factor - 1) * r2
        if term and term == max(strength, key=strength.__getitem__):
            sized = _with_main(sized, full, (place, term), slopes, r2)
    return sized


def _with_main(
    effects: Effects, full: Effects, lead: tuple[int, int], slopes: np.ndarray, r2: np.ndarray
) -> Effects:
    """The main effect beside the strongest interaction. It may be near 0, so it moves by a sum.

    Its error has a part that follows the interaction's, and one that does not. Only the first is
    scaled with that error, or the effect would seem uncertain where the samples know it best.
    """
    assert effects.correlations is not None and full.correlations is not None
    (place, term), beta, se = lead, effects.beta.copy(), effects.se.copy()
    if np.isnan(shift := full.beta[0, 0] - beta[place, 0]):
        return effects
    r = full.correlations[0, 0, term]
    shared = r * se[lead] / full.se[0, term]
    spread = np.sqrt(1 - r**2 + shared**2)
    beta[:, 0] += shift * slopes * r2
    se[:, 0] *= 1 + (spread * full.se[0, 0] / se[place, 0] - 1) * r2
    correlations = effects.correlations.copy()
    correlations[:, 0, term] += (shared / spread - correlations[:, 0, term]) * r2
    correlations[:, term, 0] = correlations[:, 0, term]
    return replace(effects, beta=beta, se=se, correlations=correlations)


def _linkage(design: Design, window: Window, place: int) -> tuple[np.ndarray, np.ndarray]:
    """The slope of the lead's dosage on each variant's, and their r²."""
    lead = window.at(np.array([place])).main[0] * design.counts
    parts = [(own.main @ lead, own.main_squared @ design.counts) for _, own in window.blocks()]
    products, squares = np.hstack(parts)
    slopes = products / squares.clip(1e-30)
    return slopes, slopes * products / squares[place]
