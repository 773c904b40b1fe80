"""The prior on a causal variant's effect, put on the scale of each study's standard errors."""

import logging

import numpy as np

from surgepic.errors import InputError

QUANTITATIVE_SD = 0.15  # in SDs of the trait
LOG_ODDS_SD = 0.2
LOG_FOLD_CHANGE_SD = 0.2
PLAUSIBLE_SAMPLE_SIZES = (1e3, 1e7)

log = logging.getLogger(__name__)


def eqtl_variance_ratio(se: np.ndarray, *, counts: bool) -> np.ndarray:
    """Prior variance over se², for log fold changes of `counts` or else for SDs of expression."""
    return ((LOG_FOLD_CHANGE_SD if counts else QUANTITATIVE_SD) / se) ** 2


def trait_variance_ratio(
    se: np.ndarray, frequency: np.ndarray, n: np.ndarray, *, case_fraction: float | None, name: str
) -> np.ndarray:
    """Prior variance over se², per variant. Either `se` or `n` may be missing, but not both."""
    genotype_variance = 2 * frequency * (1 - frequency)
    information = genotype_variance * n  # 1 / se² for a trait of unit variance
    outcome_sd = _median(se * np.sqrt(information))
    if case_fraction is None:
        standard_prior = QUANTITATIVE_SD
        if np.isnan(outcome_sd) and np.isfinite(se).any():
            _require_standard_units(_median(1 / (genotype_variance * se**2)), name)
            outcome_sd = 1.0
        prior = QUANTITATIVE_SD * outcome_sd
    else:
        status_variance = case_fraction * (1 - case_fraction)
        standard_prior = LOG_ODDS_SD * np.sqrt(status_variance)
        # Log odds ratios imply an SD of at least 2, and a linear model of 0 and 1 at most 0.5.
        prior = LOG_ODDS_SD * (status_variance if outcome_sd < 1 else 1)
    return np.where(np.isnan(se), standard_prior**2 * information, (prior / se) ** 2)


def _median(values: np.ndarray) -> float:
    known = values[np.isfinite(values) & (values > 0)]
    return float(np.median(known)) if len(known) else np.nan


def _require_standard_units(implied_n: float, name: str) -> None:
    fix = "Give the trait `n`, or `case_fraction` if its effects are log odds ratios."
    least, most = PLAUSIBLE_SAMPLE_SIZES
    if not least <= implied_n <= most:
        raise InputError(
            f"{name} has no sample size, so the unit of its effects is unknown. They are not in "
            f"SDs of the trait, which would mean {implied_n:,.0f} people. {fix}"
        )
    log.warning(
        "%s has no sample size. Colocalisation takes its effects to be in SDs of the trait, as "
        "from about %.0f people. %s",
        name,
        implied_n,
        fix,
    )
