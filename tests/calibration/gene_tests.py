"""How often null genes are called, on the real LD of 1000 Genomes Europeans.

A null GWAS has z = X e, with X the GWAS people's standardised genotypes and e standard normal, so
each statistic is ||A e||² for some matrix A. Its chance of passing the value at which the test
reports p = alpha is estimated by importance sampling, which does not use the test's own tail.
"""

from collections import defaultdict

import numpy as np
from scipy import interpolate, optimize, special, stats

from surgepic.epic.tails import log10_acat
from surgepic.matrices import unit_rows
from tests.support.epic_panels import CHROMOSOMES, prepare_chromosome
from tests.support.rates import Estimate, Rate

LEVELS = np.array([0.05, 1e-3, 1e-5])
LARGE = 50  # genes with more pruned variants, as in the paper
DRAWS = 500
ACAT_DRAWS = 1000
# The panels hold hardly any variant below 1%, so the burden tests call those below 5% rare.
RARE_MAF = 0.05


def critical_values(log10_p, mean):
    """Where a falling function of a statistic with this mean reaches each of `LEVELS`."""
    grid = mean * np.geomspace(1.1, 22, 16)
    return interpolate.CubicSpline(np.sqrt(-log10_p(grid)), grid)(np.sqrt(-np.log10(LEVELS)))


def exceedance(matrix, thresholds, rng):
    """Estimates of P(||matrix e||² > threshold), by exponential tilting."""
    scales = np.linalg.eigvalsh(matrix @ matrix.T).clip(0)
    squares = np.square(rng.standard_normal((len(scales), DRAWS)))
    estimates = []
    for threshold in thresholds:

        def excess(tilt, threshold=threshold):
            return (scales / (1 - 2 * tilt * scales)).sum() - threshold

        tilt = optimize.brentq(excess, 0, 0.49999 / scales.max()) if excess(0) < 0 else 0
        shrink = 1 - 2 * tilt * scales
        statistic = (scales / shrink) @ squares
        weighted = (statistic > threshold) * np.exp(-tilt * statistic - np.log(shrink).sum() / 2)
        estimates.append(weighted.mean())
    return np.array(estimates)


def chisq_rates(test, rows, rng):
    """Methods (calibrated, published) x levels."""
    exact = critical_values(lambda q: test.log10_p(q, exact_tail=True), test.weights.sum())
    thresholds = [*exact, *special.chdtri(test.df, LEVELS)]
    return exceedance(test.whitening @ rows[test.variants], thresholds, rng).reshape(2, -1)


def mean_rates(test, rows, rng):
    matrix = rows[test.variants] / np.sqrt(len(test.variants))
    return exceedance(matrix, critical_values(test.log10_p, 1), rng)[None]


def burden_rates(test, rows, rng):
    return exceedance(test.z(rows)[None], special.chdtri(1, LEVELS), rng)[None]


def acat_rates(test, rows, rng):
    """By plain simulation, as ACAT is no quadratic form."""
    root = np.linalg.qr(rows[test.variants].T, mode="r").T
    log10_p = log10_acat(root @ rng.standard_normal((root.shape[1], ACAT_DRAWS)))
    return (log10_p < np.log10(LEVELS)[:, None]).mean(axis=1)[None]


def collect(chromosomes, other_people, n_genes, rng):
    """For each test and kind of gene, the rates of its genes."""
    found = defaultdict(list)
    for chrom in chromosomes:
        chromosome = prepare_chromosome(chrom, other_people=other_people, n_genes=n_genes)
        prepared, rows = chromosome.prepared, unit_rows(chromosome.gwas_dosages)
        for gene, test in prepared.common.items():
            size = "large" if len(test.variants) > LARGE else "small"
            if size == "large" or gene % 4 == 0:
                mean = prepared.snp_mean[gene]
                found[f"EPIC, {size} genes"].append(chisq_rates(test, rows, rng))
                found[f"SNP-wise mean, {size} genes"].append(mean_rates(mean, rows, rng))
                found[f"ACAT, {size} genes"].append(acat_rates(mean, rows, rng))
    chromosome = prepare_chromosome(
        chromosomes[-1], other_people=other_people, rare_maf=RARE_MAF, n_genes=n_genes
    )
    prepared, rows = chromosome.prepared, unit_rows(chromosome.gwas_dosages)
    extended = prepared.with_burdens(rows)
    for gene, burden in prepared.rare.items():
        found["EPIC, burden"].append(burden_rates(burden, rows, rng))
        found["EPIC, joint with a burden"].append(chisq_rates(prepared.joint[gene], extended, rng))
    return found


def pooled(rates):
    """The mean of genes' rates. The interval covers both the draws and the choice of genes."""
    mean, margin = rates.mean(), stats.t.isf(0.025, len(rates) - 1) * stats.sem(rates)
    return Estimate(mean, max(mean - margin, 0), mean + margin)


def table_rows(name, rates, other_people):
    people, factor = ("other people", 2.5) if other_people else ("the panel's people", 1.5)
    approximate = name.startswith("ACAT")
    # Plain simulation does not reach the last level.
    for index, level in enumerate(LEVELS[:-1] if approximate else LEVELS):
        ours = pooled(rates[:, 0, index])
        yield Rate(
            f"{name} ({len(rates)}); GWAS of {people}",
            f"p < {level:g}",
            ours,
            pooled(rates[:, 1, index]) if rates.shape[1] > 1 else None,
            goal="" if approximate else f"within {factor}x",
            met=approximate or 1 / factor <= ours.value / level <= factor,
        )


def run(quick=False):
    rng = np.random.default_rng(1)
    chromosomes, n_genes = (("21",), 120) if quick else (CHROMOSOMES, None)
    return [
        row
        for other_people in (False, True)
        for name, rates in sorted(collect(chromosomes, other_people, n_genes, rng).items())
        for row in table_rows(name, np.array(rates), other_people)
    ]
