"""A cohort as one sample for each donor and cell type, with each type's own covariates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.cohort.finish import LEAST_DONORS, numbered
from surgepic.cohort.normalise import mostly_zero
from surgepic.components import above_noise, most_pcs, principal_components
from surgepic.count_model.exposure import Exposure
from surgepic.count_model.fit import standard_residuals
from surgepic.ledger import TESTED
from surgepic.matrices import covariate_basis, standardise

FEWEST_CELLS, FEWEST_DONORS, SPARE_DONORS = 5, 20, 10
PC_GENES = 4000
FEW_DONORS = f"under {FEWEST_DONORS} donors"
MANY_COVARIATES = "too few donors for the covariates"


@dataclass(frozen=True)
class TypeSums:
    values: np.ndarray  # genes x sums: counts, or means under the Gaussian model
    samples: pd.DataFrame  # `cell_type donor`, and `n_cells` if they are of cells
    sizes: pd.DataFrame  # as a cohort's


def members(groups: np.ndarray, weights: np.ndarray | float = 1.0) -> sparse.csr_array:
    """Groups x samples, whose rows add up to 1. A sample of the group -1 is in none."""
    used = np.flatnonzero(groups >= 0)
    own = np.broadcast_to(weights, groups.shape)[used]
    shares = own / np.bincount(groups[used], own)[groups[used]]
    return sparse.csr_array((shares, (groups[used], used)), (groups.max() + 1, len(groups)))


def sum_samples(
    values: np.ndarray, sizes: pd.DataFrame, groups: np.ndarray
) -> tuple[np.ndarray, pd.DataFrame]:
    """The `values` and `sizes` of each group. Without sizes, values are averaged."""
    means = members(groups)
    weights = means if sizes.empty else means.sign()
    blocks = np.array_split(values, 1 + values.size // 2**22)
    summed = np.vstack([(weights @ block.T).T.astype(np.float32) for block in blocks])
    if sizes.empty:
        return summed, sizes
    by_size = members(groups, sizes["size_factor"].to_numpy()) @ sizes.to_numpy(float)
    totals = weights @ sizes[["size_factor", "total"]].to_numpy(float)
    return summed, pd.DataFrame(np.hstack([totals, by_size[:, 2:]]), columns=sizes.columns)


def type_covariates(
    sums: TypeSums, given: pd.DataFrame, *, unit: float, most: int, from_data: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sums' covariates, with 0 for PCs that a type lacks, and a row for each type."""
    pcs, rows = np.zeros((len(given), most)), []
    for name, own in sums.samples.groupby("cell_type").indices.items():
        room = len(own) - covariate_basis(given.to_numpy(float)[own]).shape[1] - SPARE_DONORS
        status = FEW_DONORS if len(own) < FEWEST_DONORS else MANY_COVARIATES if room < 0 else TESTED
        found = np.empty((len(own), 0))
        if status == TESTED and most:
            matrix = _for_pcs(sums, own, unit)
            found = principal_components(matrix, min(most, room, most_pcs(*matrix.shape)))
            found = found[
                :, : above_noise(matrix, found, np.arange(len(own))) if from_data else None
            ]
        pcs[own, : found.shape[1]] = found
        cells = sums.samples["n_cells"].iloc[own].sum(min_count=1)
        rows.append((name, status, len(own), cells, found.shape[1]))
    columns = ["cell_type", "status", "n_donors", "n_cells", "expression_pcs"]
    types = pd.DataFrame(rows, columns=columns).astype({"n_cells": "Int64"})
    return given.join(numbered(pcs, "pc")), types


def expressed(counts: np.ndarray) -> np.ndarray:
    """Which of one type's genes x donors are worth a test."""
    return (counts > 0).mean(axis=1) >= LEAST_DONORS


def _for_pcs(sums: TypeSums, own: np.ndarray, unit: float) -> np.ndarray:
    matrix = sums.values[:, own]
    if not sums.sizes.empty:
        totals = np.nansum(matrix, axis=1) * ~mostly_zero(matrix)
        matrix = matrix[(totals >= np.sort(totals)[-min(PC_GENES, len(totals))]) & (totals > 0)]
        exposure = Exposure(sums.sizes["size_factor"].to_numpy()[own], unit=unit)
        matrix = standard_residuals(matrix, exposure)
    return matrix[standardise(matrix)]
