"""A population with the real LD of the panels, its eQTLs, and GWAS of known heritability.

The population is the panel's people, drawn independently in each 1 Mb stretch. Its LD is then
known exactly, and a reference panel drawn from it has the sampling noise of a real one.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from surgepic.ldsc.baseline import is_common, join_chromosomes, maf_annotations, panel_baseline
from surgepic.ldsc.enrichment import join_scored, score_annotations
from surgepic.ldsc.trait import trait_variants
from surgepic.links.heritability import effect_annotations
from surgepic.matrices import unit_rows
from tests.support.epic_panels import annotated_genes, read_panel

WINDOW = 1_000_000
CIS = 100_000
GWAS_SIZE = 100_000


@dataclass(frozen=True)
class Chromosome:
    variants: pd.DataFrame
    population: np.ndarray  # unit rows
    stretches: list[slice]
    reference: np.ndarray  # the dosages of the LD reference

    def read_rows(self, rows):
        return self.reference[rows].astype(np.float32)


def real_chromosome(chrom, rng):
    variants, calls = read_panel(chrom)
    frequency = calls.mean(axis=1) / 2
    kept = np.minimum(frequency, 1 - frequency) > 0.03
    variants = variants[kept].assign(effect_allele_frequency=frequency[kept]).reset_index(drop=True)
    calls, people = calls[kept], calls.shape[1]
    drawn = [calls[rows][:, rng.integers(0, people, people)] for rows in _stretches(variants)]
    return with_population(variants, calls, reference=np.vstack(drawn))


def with_population(variants, calls, *, reference):
    population = unit_rows(calls.astype(float)).astype(np.float32)
    return Chromosome(variants, population, _stretches(variants), reference)


def _stretches(variants):
    starts = np.flatnonzero(~(variants["pos"] // WINDOW).duplicated())
    return [slice(*ends) for ends in pairwise([*starts, len(variants)])]


def marginal(chromosome, effects, rng):
    """R effects plus noise of covariance R, variants x columns."""
    values = np.empty(effects.shape, np.float32)
    for rows in chromosome.stretches:
        genotypes = chromosome.population[rows]
        people = genotypes.T @ effects[rows].astype(np.float32)
        values[rows] = genotypes @ (people + rng.standard_normal(people.shape, np.float32))
    return values


def simulate_pairs(chromosome, rng, *, contexts=1, main_se=0.0, interaction_se=0.0, genes=150):
    """The true and the estimated pairs of genes with one causal variant each.

    Half of the genes interact with each context. Errors are for a variant of frequency 0.5.
    """
    variants = chromosome.variants
    positions, frequency = (
        variants["pos"].to_numpy(),
        variants["effect_allele_frequency"].to_numpy(),
    )
    spread = np.sqrt(4 * frequency * (1 - frequency))[:, None]
    errors = np.array([main_se, *[interaction_se] * contexts])
    true, estimated = [], []
    for gene in annotated_genes(variants["chrom"][0]).sample(genes, random_state=rng).itertuples():
        rows = np.arange(*np.searchsorted(positions, [gene.start - CIS, gene.start + CIS]))
        if len(rows):
            genotypes = chromosome.population[rows]
            sizes = rng.normal(0, [0.3, *[0.15] * contexts]) * [1, *(rng.random(contexts) < 0.5)]
            effects = np.outer(genotypes @ genotypes[rng.integers(len(rows))], sizes) / spread[rows]
            se = errors / spread[rows]
            noise = se * (genotypes @ rng.standard_normal((genotypes.shape[1], 1 + contexts)))
            true += _pairs(gene.gene_id, rows, effects, 0 * se)
            estimated += _pairs(gene.gene_id, rows, effects + noise, se)
    return pd.concat(true), pd.concat(estimated)


def _pairs(gene, rows, effects, se):
    shared = {"gene_id": gene, "variant_row": rows, "beta_main": effects[:, 0], "se_main": se[:, 0]}
    return [
        pd.DataFrame(shared | {"context": f"context_{k}", "beta": effects[:, k], "se": se[:, k]})
        for k in range(1, effects.shape[1])
    ]


def context_names(pairs):
    return sorted(pairs["context"].unique())


def squared_effects(chromosome, pairs, context, position):
    """The annotation at one position, by its definition."""
    own = pairs[pairs["context"] == context]
    squares = (own["beta_main"] + position * own["beta"]) ** 2
    return np.bincount(own["variant_row"], squares, len(chromosome.variants))


def make_baseline(chromosomes):
    return join_chromosomes(
        [panel_baseline(one.variants, one.read_rows, window=WINDOW) for one in chromosomes]
    )


def score_pairs(chromosomes, pairs, baseline):
    """The LD scores of each chromosome's pairs, whose main effects serve as standard eQTLs."""
    parts = []
    for one, own in zip(chromosomes, pairs, strict=True):
        first = own[own["context"] == "context_1"]
        standard = first.assign(beta=first["beta_main"], se=first["se_main"])
        columns = effect_annotations([standard], [own], context_names(own), len(one.variants))
        targets = baseline.panel_row[baseline.chrom == one.variants["chrom"][0]]
        bins = maf_annotations(one.variants)
        parts.append(
            score_annotations(one.variants, one.read_rows, columns, bins, targets, window=WINDOW)
        )
    return join_scored(parts)


def simulate_traits(chromosomes, variances, replicates, rng, *, causal=0.1):
    """z, variants x replicates. `variances` are each chromosome's mean squared effects, in z²."""
    parts = []
    for one, variance in zip(chromosomes, variances, strict=True):
        shape = (len(variance), replicates)
        chosen = rng.random(shape, np.float32) < causal
        effects = chosen * rng.standard_normal(shape, np.float32)
        parts.append(marginal(one, effects * np.sqrt(variance / causal)[:, None], rng))
    return np.vstack(parts)


def as_traits(chromosomes, baseline, z):
    keys = pd.concat(one.variants[["chrom"]] for one in chromosomes).reset_index(names="panel_row")
    return (trait_variants(baseline, keys.assign(z=column, n=GWAS_SIZE)) for column in z.T)


def true_enrichment(chromosomes, variances, annotations):
    common = np.concatenate([is_common(one.variants) for one in chromosomes])
    variance, weights = np.concatenate(variances)[common], np.concatenate(annotations)[common]
    return np.average(variance, weights=weights) / variance.mean()
