"""The EPIC paper's simulations of its gene test: case-control studies resampled from a panel."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np
from scipy.special import expit

from surgepic.epic.combined import log10_combined
from surgepic.epic.tails import log10_acat
from surgepic.simulate.logistic import genotype_counts, logistic_z
from surgepic.simulate.panel_genes import PanelGene

CASE_SHARES = (0.1, 0.2, 0.5)
NULL_LEVELS = (0.05, 0.01, 1e-3, 1e-4)
POWER_LEVEL = 1e-6
DIRECTIONS = ("same", "mixed")
REPLICATES_AT_ONCE = 100  # keeps the arrays in the cache

COUNT_COLUMNS = ["gene_id", "n_snps", "test", "alpha", "rejected", "trials"]
NULL_COLUMNS = [*COUNT_COLUMNS, "case_share"]
POWER_COLUMNS = [*COUNT_COLUMNS, "direction", "causal_share", "effect"]

# How often each of the panel's people is drawn as a case, and as a control: replicates x people.
Studies = tuple[np.ndarray, np.ndarray]


def null_studies(
    rng: np.random.Generator, calls: np.ndarray, replicates: int, *, people: int, case_share: float
) -> Studies:
    """Each person drawn is a case with chance `case_share`, whatever the genotypes."""
    evenly = np.full(calls.shape[1], 1 / calls.shape[1])
    cases = rng.binomial(people, case_share, replicates)
    return rng.multinomial(cases, evenly), rng.multinomial(people - cases, evenly)


def causal_studies(
    rng: np.random.Generator,
    calls: np.ndarray,
    replicates: int,
    *,
    people: int,
    direction: str,
    causal_share: float,
    effect: float,
) -> Studies:
    """Half cases and half controls, with logit P(case) = the sum of effect x minor alleles.

    Each replicate has its own causal variants, at least one. Under `mixed`, every other one of
    them protects.
    """
    effects = np.zeros(len(calls))
    effects[: max(round(causal_share * len(calls)), 1)] = effect
    if direction == "mixed":
        effects[1::2] *= -1
    log_odds = rng.permuted(np.tile(effects, (replicates, 1)), axis=1) @ calls
    cases, controls = (
        rng.multinomial(people // 2, chance / chance.sum(axis=1, keepdims=True))
        for chance in (expit(log_odds), expit(-log_odds))
    )
    return cases, controls


def log10_p_values(gene: PanelGene, studies: Studies) -> dict[str, np.ndarray]:
    """Of each gene test in each replicate, from logistic-regression z-scores."""
    z = logistic_z(*(genotype_counts(gene.calls, draws) for draws in studies)).T
    chisq = gene.chi_square.chisq(z)
    mean, acat = gene.snp_mean.log10_p(gene.snp_mean.statistic(z)), log10_acat(z)
    return {
        "calibrated": log10_combined(gene.chi_square.log10_p(chisq, exact_tail=True), mean, acat),
        "published": gene.chi_square.log10_p(chisq, exact_tail=False),
        "snp_mean": mean,
        "acat": acat,
    }


def null_counts(
    rng: np.random.Generator, gene: PanelGene, *, people: int, replicates: int
) -> list[dict]:
    """Rows with `NULL_COLUMNS`: how often each test rejects a true null."""
    rows = []
    for case_share in CASE_SHARES:
        draw = partial(null_studies, rng, gene.calls, people=people, case_share=case_share)
        counts = _rejections(gene, draw, replicates, NULL_LEVELS)
        rows += [row | {"case_share": case_share} for row in counts]
    return rows


def power_counts(
    rng: np.random.Generator,
    gene: PanelGene,
    *,
    people: int,
    replicates: int,
    causal_shares: Sequence[float],
    effects: Sequence[float],
) -> list[dict]:
    """Rows with `POWER_COLUMNS`: how often each test finds the gene."""
    rows = []
    for direction, share, effect in product(DIRECTIONS, causal_shares, effects):
        setting: dict = {"direction": direction, "causal_share": share, "effect": effect}
        draw = partial(causal_studies, rng, gene.calls, people=people, **setting)
        rows += [row | setting for row in _rejections(gene, draw, replicates, [POWER_LEVEL])]
    return rows


def _rejections(
    gene: PanelGene,
    draw: Callable[[int], Studies],
    replicates: int,
    levels: Sequence[float],
) -> list[dict]:
    rejected: Counter[tuple[str, float]] = Counter()
    for done in range(0, replicates, REPLICATES_AT_ONCE):
        found = log10_p_values(gene, draw(min(REPLICATES_AT_ONCE, replicates - done)))
        for test, level in product(found, levels):
            rejected[test, level] += int((found[test] < np.log10(level)).sum())
    return [
        {"gene_id": gene.gene_id, "n_snps": len(gene.calls), "test": test, "alpha": level}
        | {"rejected": count, "trials": replicates}
        for (test, level), count in rejected.items()
    ]
