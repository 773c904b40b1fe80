"""How often null genes are called, on the real LD of 1000 Genomes Europeans.

A null GWAS has z = X e, with X the GWAS people's standardised genotypes and e standard normal. The
chance that a test reports p < alpha is estimated by importance sampling: e is drawn from a mixture
that makes each of the tests' statistics large in turn, and weighted back. The tests' own tails only
aim the draws, so an error in them cannot hide.
"""

from collections import defaultdict

import numpy as np
from scipy import optimize, special, stats

from surgepic.epic.gene_tests import gene_results
from surgepic.matrices import unit_rows
from tests.support.epic_gwas import quickened
from tests.support.epic_panels import CHROMOSOMES, prepare_chromosome
from tests.support.rates import Estimate, Rate

LEVELS = np.array([0.05, 1e-3, 1e-5])
FACTOR = 1.5
LARGE = 50  # genes with more pruned variants, as in the paper
DRAWS = 120  # from each part of the mixture
# The panels hold hardly any variant below 1%, so the burden tests call those below 5% rare.
RARE_MAF = 0.05
WRONG_SIGNS, GENOME, MOST_FALSE_GENES = 0.005, 20_000, 0.2
PARTS = {"Q": "log10_p_q", "SNP-wise mean": "log10_p_snp_mean", "ACAT": "log10_p_acat"}


def tilted(matrix, log10_p, level, rng):
    """Draws under which ||matrix e||² is about where p = level, and their log density ratio."""
    scales, axes = np.linalg.eigh(matrix.T @ matrix)
    grid = scales.sum() * np.geomspace(1, 60, 200)
    target = grid[np.argmax(log10_p(grid) < np.log10(level))] + 1e-6

    def excess(tilt):
        return (scales / (1 - 2 * tilt * scales)).sum() - target

    tilt = optimize.brentq(excess, 0, 0.49999 / scales.max())
    shrink = 1 - 2 * tilt * scales
    draws = axes / np.sqrt(shrink) @ rng.standard_normal((len(scales), DRAWS))
    return draws, lambda e: tilt * np.square(matrix @ e).sum(axis=0) + np.log(shrink).sum() / 2


def shifted(rows, level, rng):
    """The same for draws under which a random one of the unit rows has a large z."""
    shift = stats.norm.isf(level / len(rows) / 2)
    draws = rng.standard_normal((rows.shape[1], DRAWS))
    draws += shift * rng.choice([-1, 1], DRAWS) * rows[rng.integers(len(rows), size=DRAWS)].T
    both = np.vstack([rows, -rows])
    return draws, lambda e: special.logsumexp(shift * both @ e, 0, 1 / len(both)) - shift**2 / 2


def null_draws(prepared, gene, rows, rng):
    """A gene's variants, their z-scores (variants x draws) and the draws' weights."""
    joint, mean, burden = prepared.joint[gene], prepared.snp_mean[gene], prepared.rare.get(gene)
    variants = np.union1d(
        np.union1d(joint.variants, mean.variants), burden.variants if burden else joint.variants
    )
    basis = np.linalg.qr(rows[variants].T)[0]
    of_mean = rows[mean.variants] @ basis / np.sqrt(len(mean.variants))
    of_q = joint.whitening @ rows[joint.variants] @ basis
    singles = unit_length(rows[np.union1d(joint.variants, mean.variants)] @ basis)
    parts = [(rng.standard_normal((basis.shape[1], DRAWS)), lambda e: np.zeros(e.shape[1]))]
    for level in LEVELS[1:]:
        parts += [
            tilted(of_q, lambda q: joint.log10_p(q, exact_tail=True), level, rng),
            tilted(of_mean, mean.log10_p, level, rng),
            shifted(singles, level, rng),
        ]
    draws = np.hstack([part[0] for part in parts])
    weights = np.exp(-special.logsumexp([ratio(draws) for _, ratio in parts], axis=0)) / DRAWS
    return variants, rows[variants] @ basis @ draws, weights


def unit_length(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def gene_rates(chromosome, chosen, rng):
    """For each `chosen` gene with common variants: its number, and its rates by measure."""
    prepared = quickened(chromosome.prepared)
    rows = prepared.with_burdens(unit_rows(chromosome.gwas_dosages))
    z = np.zeros((len(rows), DRAWS * (3 * len(LEVELS) - 2)))
    for gene in filter(chosen, prepared.snp_mean):
        variants, z[variants], weights = null_draws(prepared, gene, rows, rng)
        ours, theirs = (gene_results(prepared, gene, z, combined) for combined in (True, False))
        found = {name: [ours[column]] for name, column in PARTS.items()}
        found["Default"] = [ours["log10_p"], theirs["log10_p"]]
        if gene in prepared.rare:
            found["Burden"] = [ours["log10_p_rare"]]
        rates = {
            name: (np.array(log10_p)[:, None] < np.log10(LEVELS)[:, None]) @ weights
            for name, log10_p in found.items()
        }

        z[variants] *= np.where(rng.random(z[variants].shape) < WRONG_SIGNS, -1, 1)
        if gene in prepared.rare:
            z[prepared.joint[gene].variants[-1]] = prepared.rare[gene].z(z)
        flipped = [gene_results(prepared, gene, z, own)["log10_p"] for own in (True, False)]
        yield gene, rates, GENOME * (np.array(flipped) < np.log10(0.05 / GENOME)) @ weights


def collect(chromosomes, other_people, n_genes, rng):
    """For each test and kind of gene, the rates of its genes; and a sample's false genes."""
    found, false_genes = defaultdict(list), []
    for chrom in chromosomes:
        chromosome = prepare_chromosome(chrom, other_people=other_people, n_genes=n_genes)
        large = {g for g, test in chromosome.prepared.common.items() if len(test.variants) > LARGE}
        for gene, rates, false in gene_rates(
            chromosome, lambda g, own=large: g in own or g % 4 == 0, rng
        ):
            for name in ("Default", *PARTS):
                found[f"{name}, {'large' if gene in large else 'small'} genes"].append(rates[name])
            if gene % 4 == 0:
                false_genes.append(false)
    chromosome = prepare_chromosome(
        chromosomes[-1], other_people=other_people, rare_maf=RARE_MAF, n_genes=n_genes
    )
    for _, rates, _ in gene_rates(chromosome, chromosome.prepared.rare.__contains__, rng):
        found["Burden"].append(rates["Burden"])
        found["Default, with a burden"].append(rates["Default"])
    return found, np.array(false_genes)


def pooled(rates):
    """The mean of genes' rates. The interval covers both the draws and the choice of genes."""
    mean, margin = rates.mean(), stats.t.isf(0.025, len(rates) - 1) * stats.sem(rates)
    return Estimate(mean, max(mean - margin, 0), mean + margin)


def table_rows(name, rates, people):
    # Q alone is the test that leans most on the panel's LD.
    factor = 2.5 if name.startswith("Q") and people == "other people" else FACTOR
    for index, level in enumerate(LEVELS):
        ours = pooled(rates[:, 0, index])
        yield Rate(
            f"{name} ({len(rates)}); GWAS of {people}",
            f"p < {level:g}",
            ours,
            pooled(rates[:, 1, index]) if rates.shape[1] > 1 else None,
            goal=f"within {factor}x",
            met=1 / factor <= ours.value / level <= factor,
        )


def run(quick=False):
    rng = np.random.default_rng(1)
    chromosomes, n_genes = (("21",), 120) if quick else (CHROMOSOMES, None)
    rows = []
    for people in ("the panel's people", "other people"):
        found, false_genes = collect(chromosomes, people == "other people", n_genes, rng)
        for name, rates in sorted(found.items()):
            rows += table_rows(name, np.array(rates), people)
        ours, theirs = map(pooled, false_genes.T)
        scenario = f"Default, 0.5% wrong signs ({len(false_genes)}); GWAS of {people}"
        goal, met = f"at most {MOST_FALSE_GENES}", ours.value <= MOST_FALSE_GENES
        rows.append(Rate(scenario, f"false genes in {GENOME:,}", ours, theirs, goal, met))
    return rows
