"""Training data with planted contexts, and the simulation of the SURGE paper's Fig. 1."""

from dataclasses import dataclass

import numpy as np

from surgepic.matrices import standard_columns
from surgepic.surge.data import prepare, row_blocks, z_scores
from surgepic.surge.fit import fit_contexts

FREQUENCIES = (0.1, 0.9)
MAIN_EFFECT_SD = 0.1
INTERACTING_SHARE = 0.3


@dataclass(frozen=True)
class PlantedContexts:
    expression: np.ndarray  # N x T, standardised
    dosages: np.ndarray  # D x T
    donors: np.ndarray  # N
    covariates: np.ndarray  # N x L
    contexts: np.ndarray  # N x K


@dataclass(frozen=True)
class Recovery:
    r_squared: float  # NaN where no context was planted
    contexts: int


def fig1_replicate(
    rng: np.random.Generator,
    *,
    samples: int,
    effect_sd: float,
    contexts: int = 5,
    max_contexts: int = 10,
    tests: int = 1000,
) -> Recovery:
    """One replicate of Fig. 1C (the defaults) or 1D (`max_contexts=30`); gamma is `effect_sd`."""
    planted = plant_contexts(
        rng, np.ones(samples, dtype=int), pairs=tests, contexts=contexts, effect_sd=effect_sd
    )
    data = prepare(planted.expression, planted.dosages, planted.donors)
    found = fit_contexts(data, rng, max_contexts=max_contexts).contexts
    r_squared = explained(planted.contexts, found).mean() if contexts else np.nan
    return Recovery(float(r_squared), found.shape[1])


def explained(planted: np.ndarray, found: np.ndarray) -> np.ndarray:
    """R^2 of each planted context on all the found ones. Those are centred."""
    fitted = found @ np.linalg.lstsq(found, standard_columns(planted))[0]
    return (fitted**2).mean(axis=0)


def plant_contexts(
    rng: np.random.Generator,
    sizes: np.ndarray,
    *,
    pairs: int,
    contexts: int,
    effect_sd: float,
    donor_sd: float = 0,
    covariates: int = 0,
    dtype: type = np.float64,
) -> PlantedContexts:
    """Draw from the SURGE model with unit noise, for donors with `sizes` samples each.

    Covariates together explain a quarter as much as the noise, and partly follow the donor.
    """
    donors = np.repeat(np.arange(len(sizes)), sizes)
    dosages = rng.binomial(2, rng.uniform(*FREQUENCIES, pairs), (len(sizes), pairs)).astype(float)
    genotypes = z_scores(dosages, sizes)
    truth = rng.standard_normal((len(donors), contexts))
    truth = (truth - truth.mean(axis=0)) / truth.std(axis=0)
    loadings = rng.normal(0, effect_sd, (contexts, pairs))
    loadings *= rng.random(loadings.shape) < INTERACTING_SHARE
    offsets = genotypes * rng.normal(0, MAIN_EFFECT_SD, pairs)
    offsets += rng.normal(0, donor_sd, offsets.shape)
    known = rng.standard_normal((len(donors), covariates))
    known += rng.standard_normal((len(sizes), covariates))[donors]
    known_effects = rng.standard_normal((covariates, pairs)) / np.sqrt(8 * max(covariates, 1))

    expression: np.ndarray = np.empty((len(donors), pairs), dtype)
    sums, squares = np.zeros((2, pairs))
    for rows in row_blocks(0, len(donors), pairs):
        block = truth[rows] @ loadings * genotypes[donors[rows]]
        block += offsets[donors[rows]]
        block += known[rows] @ known_effects
        block += rng.standard_normal(block.shape, dtype=np.float32)
        expression[rows] = block
        sums += block.sum(axis=0)
        squares += np.einsum("nt,nt->t", block, block)
    means = sums / len(donors)
    expression -= means.astype(dtype)
    expression /= np.sqrt(squares / len(donors) - means**2).astype(dtype)
    return PlantedContexts(expression, dosages, donors, known, truth)
