"""Whole simulated studies for the calibration of the interaction test, contexts included."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from tests.support.eqtl import simulate_columns, simulate_donors, standardise
from tests.support.rates import Estimate
from tests.support.stages import staged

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
    sizes: np.ndarray | None = None  # by sample, if the expression is counts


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


def as_counts(rng, study):
    """Poisson counts whose log mean has the study's expression, so their noise is not the model's.

    Genes average 2 to 50 counts, and change by a log fold of SD 0.5 with each SD of a context, up
    to 20-fold. Noisy copies of the contexts join the covariates, as expression PCs would.
    """
    genes, samples = study.expression.shape
    sizes = rng.lognormal(0, 0.5, samples)
    levels = (rng.normal(0, 0.5, (genes, CONTEXTS)) @ study.contexts.T).clip(-3, 3)
    rates = np.exp(levels + 0.5 * study.expression)
    rates *= np.exp(rng.uniform(np.log(2), np.log(50), (genes, 1))) / rates.mean(1, keepdims=True)
    pcs = study.contexts + rng.normal(0, 0.3, study.contexts.shape)
    counts = rng.poisson(rates * sizes).astype(np.float32)
    return replace(study, expression=counts, sizes=sizes, covariates=np.c_[study.covariates, pcs])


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


def stage_study(rng, study, method):
    """A context manager of the study's work files, which the workflow's stages run on."""
    arrays = study.expression, study.dosages, study.donors, study.covariates
    settings = {"method": method, "max_contexts": CONTEXTS + 1, "sizes": study.sizes}
    return staged(*arrays, seed=int(rng.integers(2**31)), **settings)


def ratio_over_studies(numerators, denominators):
    """A ratio of sums, with a t interval over whole studies, as only they are independent."""
    numerators, denominators = np.asarray(numerators, float), np.asarray(denominators, float)
    ratio = numerators.sum() / denominators.sum()
    error = stats.sem(numerators - ratio * denominators) / denominators.mean()
    half = stats.t.ppf(0.975, len(numerators) - 1) * error
    return Estimate(ratio, max(ratio - half, 0), ratio + half)
