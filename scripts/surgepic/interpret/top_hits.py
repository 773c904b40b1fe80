"""What an interaction looks like: mean expression by genotype, in bins along a context."""

import numpy as np
import pandas as pd

from surgepic.count_model.exposure import Exposure
from surgepic.count_model.fit import CountFitter
from surgepic.matrices import covariate_basis
from surgepic.positions import bins_along

BINS = 5
LEAST_DONORS = 2
LARGEST_SE = 1.0  # of a log fold change; a gene that is silent in a bin has no point there
FITS = 3  # each around the last, since the response of the first stretches a large rise
POINT = ["genotype", "position"]


def genotype_profile(
    expression: np.ndarray,
    dosages: np.ndarray,
    context: np.ndarray,
    donors: np.ndarray,
    covariates: np.ndarray,
) -> pd.DataFrame:
    """`genotype position mean se n_donors`, from one gene's per-sample arrays.

    Covariates (samples x L) and the context's main effect are taken out. Each donor counts once
    in a bin, however many samples it has there.
    """
    samples = _binned(dosages, context, donors)
    explained, _ = _fitted(expression, np.ones(len(context)), dosages, context, covariates)
    samples["residual"] = expression - explained
    donor_means = samples.groupby([*POINT, "donor"])["residual"].mean()
    profile = donor_means.groupby(POINT).agg(mean="mean", se="sem", n_donors="size")
    return profile[profile["n_donors"] >= LEAST_DONORS].reset_index()


def count_profile(
    counts: np.ndarray,
    dosages: np.ndarray,
    context: np.ndarray,
    donors: np.ndarray,
    covariates: np.ndarray,
    exposure: Exposure,
) -> pd.DataFrame:
    """As `genotype_profile`, in log fold changes over what the count model expects.

    These are weighted means of the response that the scan tests, so that a constant fold change
    gives parallel lines, even where the gene is low or mostly ambient.
    """
    basis = covariate_basis(np.column_stack([covariates, context]))
    repeated = len(donors) > donors.max() + 1
    fitter = CountFitter(exposure, donors, basis, "donor" if repeated else "sample")
    effects = np.zeros(len(donors))
    for _ in range(FITS):
        fit = fitter.around(counts[None], effects[None])
        weight = fit.weights[0]
        explained, effects = _fitted(fit.response[0], weight, dosages, context, covariates)
    response = fit.response[0] - explained
    samples = _binned(dosages, context, donors).assign(weight=weight, total=weight * response)
    sums = samples[~np.isnan(counts)].groupby([*POINT, "donor"]).sum()
    values, weights = sums["total"] / sums["weight"], sums["weight"]

    def deviations(weights: pd.Series) -> pd.Series:
        totals = (weights * values).groupby(POINT).transform("sum")
        return values - totals / weights.groupby(POINT).transform("sum")

    # Donors differ by more than their counts' noise, so a deep one must not decide a point.
    df = len(values) - values.groupby(POINT).ngroups
    between = max((weights * deviations(weights) ** 2).sum() - df, 0) / weights.sum()
    weights = 1 / (1 / weights + between)
    total, n = weights.groupby(POINT).sum(), weights.groupby(POINT).size()
    scatter = ((weights * deviations(weights)) ** 2).groupby(POINT).sum() * n / (n - 1).clip(1)
    profile = pd.DataFrame(
        {
            "mean": (weights * values).groupby(POINT).sum() / total,
            # Donors that all have no count agree, but say little.
            "se": np.sqrt(np.maximum(scatter, total)) / total,
            "n_donors": n,
        }
    )
    return profile[(n >= LEAST_DONORS) & (profile["se"] <= LARGEST_SE)].reset_index()


def _fitted(
    values: np.ndarray,
    weights: np.ndarray,
    dosages: np.ndarray,
    context: np.ndarray,
    covariates: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """What the covariates and the context explain, and what the genotype's terms do.

    Fitted without those terms, covariates would take up part of the eQTL, and flatten its picture.
    """
    genotype = dosages - np.average(dosages, weights=weights)
    others = np.column_stack([np.ones(len(context)), covariates, context])
    terms, roots = np.column_stack([genotype, genotype * context]), np.sqrt(weights)
    design = np.column_stack([others, terms]) * roots[:, None]
    # Contexts may be among the covariates too, in single precision.
    effects = np.linalg.lstsq(design, values * roots, rcond=1e-6)[0]
    return others @ effects[:-2], terms @ effects[-2:]


def _binned(dosages: np.ndarray, context: np.ndarray, donors: np.ndarray) -> pd.DataFrame:
    bins = bins_along(context, BINS)
    positions = pd.Series(context).groupby(bins).transform("mean")
    return pd.DataFrame(
        {"genotype": np.rint(dosages).astype(int), "position": positions, "donor": donors}
    )
