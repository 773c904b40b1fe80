"""Whole simulated studies for the calibration of the interaction test, contexts included."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from surgepic.eqtl.analyses import shape_like
from surgepic.eqtl.scans import InteractionScan
from surgepic.plan.methods import METHODS
from surgepic.pvalues import log10_p_of_t
from surgepic.surge.data import prepare
from surgepic.surge.fit import fit_contexts, refit
from surgepic.surge.folds import Folds
from surgepic.surge.held_out import held_out_contexts
from surgepic.surge.selection import select_contexts
from tests.support.eqtl import simulate_columns, simulate_donors, standardise
from tests.support.rates import Estimate

FOLDS = 5
CONTEXTS = 2
COVARIATES = 10


@dataclass(frozen=True)
class Scenario:
    """Effects are in noise SDs; those of genotypes are per SD of the genotype."""

    name: str
    donors: int = 100
    per_donor: int = 10
    unbalanced: bool = False
    slope_sd: float = 0.0
    frequencies: tuple[float, float] = (0.1, 0.5)
    main_sd: float = 0.3
    noise_slope: float = 0.0  # the noise SD is exp(this x context 1)
    rare_share: float = 0.0  # if set, context 1 marks a cell type with this share of samples
    coexpression_sd: float = 0.0  # of the loadings on each of three factors that are no covariate
    linked: int = 3  # variants of a gene that are in LD with its eQTL


@dataclass(frozen=True)
class Study:
    donors: np.ndarray
    covariates: np.ndarray
    contexts: np.ndarray  # the true ones
    expression: np.ndarray  # genes x samples
    dosages: np.ndarray  # genes x variants x donors; variant 0 is the eQTL that trains SURGE
    interactions: np.ndarray  # genes x contexts


def simulate_study(rng, scenario, interactions, n_variants):
    """A study in which each gene's eQTL changes along the contexts by `interactions`."""
    genes = len(interactions)
    donors = simulate_donors(
        rng, scenario.donors, scenario.per_donor, unbalanced=scenario.unbalanced
    )
    contexts = simulate_columns(rng, donors, CONTEXTS)
    if scenario.rare_share:
        contexts[:, 0] = standardise(rng.random(len(donors)) < scenario.rare_share)
    covariates = simulate_columns(rng, donors, COVARIATES)
    dosages = _simulate_dosages(rng, scenario, genes, n_variants)

    def effects(sd, columns):
        return rng.normal(0, sd, (genes, columns.shape[1])) @ columns.T

    def by_donor(sd):
        return rng.normal(0, sd, (genes, scenario.donors))[:, donors]

    noise = rng.standard_normal((genes, len(donors))) * np.exp(
        scenario.noise_slope * contexts[:, 0]
    )
    expression = noise / noise.std() + by_donor(0.5)
    genotypes = standardise(dosages[:, 0].T).T[:, donors]
    expression += genotypes * (
        rng.normal(0, scenario.main_sd, (genes, 1)) + interactions @ contexts.T
    )
    expression += effects(0.1, covariates)
    expression += effects(scenario.coexpression_sd, simulate_columns(rng, donors, 3))
    for context in contexts.T:
        expression += by_donor(scenario.slope_sd) * context
    return Study(donors, covariates, contexts, standardise(expression.T).T, dosages, interactions)


def _simulate_dosages(rng, scenario, genes, n_variants):
    shape = (genes, n_variants, scenario.donors)
    frequencies = rng.uniform(*scenario.frequencies, (genes, n_variants, 1))
    frequencies[:, 1 : 1 + scenario.linked] = frequencies[:, :1]
    # Exact allele counts, so that no variant falls under the workflow's MAF filter.
    alleles = np.arange(2 * scenario.donors) < frequencies * 2 * scenario.donors
    dosages = rng.permuted(alleles, axis=2).reshape(*shape, 2).sum(axis=3).astype(float)
    linked = dosages[:, 1 : 1 + scenario.linked]
    np.copyto(linked, dosages[:, :1], where=rng.random(linked.shape) < 0.8)
    return dosages


def learn_contexts(rng, study, method, donor_order=None):
    """As the workflow does: the real run's sets x samples x K, then the permuted run's if asked."""
    switches = METHODS[method]
    arrays = (study.expression.T.copy(), study.dosages[:, 0].T, study.donors, study.covariates)
    data = prepare(*arrays, ratio_scaling=switches.ratio_scaling)
    fold = np.arange(len(study.expression)) % FOLDS
    fit = fit_contexts(data, rng, max_contexts=CONTEXTS + 1)
    chosen = select_contexts(
        data, [fit], Folds.from_labels(fold) if switches.held_out else None, rng
    )
    if donor_order is None:
        return chosen.sets
    data = prepare(*arrays, ratio_scaling=switches.ratio_scaling, donor_order=donor_order)
    null = refit(data, chosen.fit, rng)
    if not switches.held_out:
        return chosen.sets, null.contexts[None]
    sets = held_out_contexts(data, null, Folds.from_labels(fold).left_out, rng)
    return chosen.sets, shape_like(sets, chosen.sets)


def scan_study(study, context_sets, genes, *, donor_slopes, donor_order=None):
    """log10 p of the chosen genes, each against its fold's set: genes x variants x K."""
    log10_p = np.full((len(genes), study.dosages.shape[1], context_sets.shape[2]), np.nan)
    for index, contexts in enumerate(context_sets if log10_p.size else []):
        scan = InteractionScan(
            study.donors, study.covariates, contexts, donor_effects=True, donor_slopes=donor_slopes
        )
        own = np.flatnonzero(genes % len(context_sets) == index)
        sums = scan.design.gene_sums(study.expression[genes[own]])
        for place, gene in zip(own, sums, strict=True):
            dosages = study.dosages[genes[place]]
            effects = scan.test(
                gene, dosages, None if donor_order is None else dosages[:, donor_order]
            )
            log10_p[place] = log10_p_of_t(effects.statistic[:, 1:], effects.df[:, 1:])
    return log10_p


def ratio_over_studies(numerators, denominators):
    """A ratio of sums, with a t interval over whole studies, as only they are independent."""
    numerators, denominators = np.asarray(numerators, float), np.asarray(denominators, float)
    ratio = numerators.sum() / denominators.sum()
    error = stats.sem(numerators - ratio * denominators) / denominators.mean()
    half = stats.t.ppf(0.975, len(numerators) - 1) * error
    return Estimate(ratio, max(ratio - half, 0), ratio + half)
