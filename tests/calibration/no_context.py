"""How often a context is reported when none is planted."""

from dataclasses import dataclass

import numpy as np

from surgepic.seeds import generator
from tests.support.rates import Rate, share
from tests.support.stages import staged

PAIRS = 150
RUNS = 20


@dataclass(frozen=True)
class Scenario:
    """Effects are in noise SDs. One hidden state of the samples drives all of them."""

    donors: int
    samples_each: int
    coexpression: float = 0
    donor_slopes: float = 0
    log_noise_sd: float = 0


SCENARIOS = {
    "150 donors x 1": Scenario(150, 1),
    "150 x 1, unmodelled co-expression": Scenario(150, 1, coexpression=0.5),
    "150 x 1, noise that varies by sample": Scenario(150, 1, log_noise_sd=0.25),
    "24 donors x 25": Scenario(24, 25),
    "24 x 25, unmodelled co-expression": Scenario(24, 25, coexpression=0.5),
    "24 x 25, donor slopes of 0.2": Scenario(24, 25, donor_slopes=0.2),
    "24 x 25, all three": Scenario(24, 25, coexpression=0.5, donor_slopes=0.2, log_noise_sd=0.25),
}


def simulate(rng, scenario):
    """Expression with standard eQTLs but no interaction, dosages, and each sample's donor."""
    donors = np.repeat(np.arange(scenario.donors), scenario.samples_each)
    by_donor = (scenario.donors, PAIRS)
    dosages = rng.binomial(2, rng.uniform(0.05, 0.5, PAIRS), by_donor).astype(float)
    state = rng.standard_normal((len(donors), 1))
    values = rng.standard_normal((len(donors), PAIRS)) * np.exp(scenario.log_noise_sd * state)
    values += (dosages * rng.normal(0, 0.5, PAIRS) + rng.normal(0, 0.4, by_donor))[donors]
    values += state * rng.normal(0, scenario.coexpression, PAIRS)
    values += state * rng.normal(0, scenario.donor_slopes, by_donor)[donors]
    return (values - values.mean(axis=0)) / values.std(axis=0), dosages, donors


def reported(name, method, replicate):
    """The number of contexts that one run reports."""
    values, dosages, donors = simulate(generator(replicate, "no context", name), SCENARIOS[name])
    arrays = values.T, dosages.T[:, None], donors, np.empty((len(donors), 0))
    with staged(*arrays, seed=replicate, method=method, max_contexts=5) as cohort:
        return len(cohort.learn().names)


def run(quick=False):
    runs = 2 if quick else RUNS
    rows = []
    for name in SCENARIOS:
        calibrated, published = (
            sum(reported(name, method, replicate) > 0 for replicate in range(runs))
            for method in ("calibrated", "published")
        )
        rows.append(
            Rate(
                name,
                f"share of {runs} runs that report a context",
                share(calibrated, runs),
                share(published, runs),
                "at most 1 in 20",
                calibrated <= 1,
            )
        )
    return rows
