"""The covariates of every model: numeric, standardised, and of full rank with an intercept."""

import logging
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from surgepic.components import most_pcs
from surgepic.errors import InputError, examples
from surgepic.ledger import Ledger
from surgepic.limits import COVARIATES, refuse_beyond
from surgepic.matrices import RANK_TOLERANCE, standardise
from surgepic.values import is_missing, is_number, parse_numbers, refuse_unclear_quantity

# Beside the covariates, a test needs an intercept, a genotype and one residual.
SPARE_SAMPLES = 3

log = logging.getLogger(__name__)


def encode_covariates(
    table: pd.DataFrame, ledger: Ledger, *, labels: Collection[str | None] = ()
) -> pd.DataFrame:
    """Numbers as they are, and text, categories and `labels` as dummies named `column=label`.

    A missing number becomes the column's mean; a missing label is a label of its own.
    """
    parts = [pd.DataFrame(index=table.index)]
    for name, column in table.items():
        values = column.astype(object).mask(is_missing(column))
        if gaps := int(values.isna().sum()):
            log.warning("Covariate '%s' is missing for %d of %d samples.", name, gaps, len(values))
            reason = f"missing values of {name} were filled in, and their samples kept"
            ledger.record("covariate values", "missing", len(values), gaps, reason)
        numbers = None if name in labels else _as_numbers(values, str(name))
        if numbers is not None and isinstance(column.dtype, pd.CategoricalDtype):
            log.warning(
                "Covariate '%s' is stored as categories, so each of %s is a group. If it is a "
                "quantity, store it as numbers.",
                *(name, examples(values.dropna().unique())),
            )
            numbers = None
        if numbers is None:
            parts.append(_dummies(values, str(name)))
        else:
            parts.append(numbers.fillna(numbers.mean() if gaps < len(values) else 0).to_frame())
    encoded = pd.concat(parts, axis=1)
    refuse_beyond(COVARIATES, encoded.shape[1], "The covariates")
    return encoded


def leading_pcs(
    pcs: pd.DataFrame, wanted: int, shape: tuple[int, ...], kind: str, ledger: Ledger
) -> pd.DataFrame:
    """The first `wanted` PCs of a matrix of this `shape`, or as many as it can bear."""
    count = min(wanted, pcs.shape[1], most_pcs(*shape))
    sides = "genes or the samples" if kind == "expression" else "unlinked variants or the donors"
    reason = f"more than a quarter of the {sides}"
    ledger.record(f"{kind} PCs", "size of the study", wanted, wanted - count, reason)
    if count < wanted:
        log.warning("Using %d %s PCs: %d would be %s.", count, kind, wanted, reason)
    return pcs.iloc[:, :count]


def build_design(
    given: pd.DataFrame, pcs: pd.DataFrame, donors: pd.Series, ledger: Ledger
) -> pd.DataFrame:
    """The user's encoded covariates, then the PCs, less each column that earlier ones span."""
    names = [*_distinct_names(given.columns), *pcs.columns]
    columns = np.vstack([given.to_numpy(float).T, pcs.to_numpy(float).T])
    standardise(columns)
    kept = independent_rows(columns)
    dropped = [name for name, keep in zip(names, kept, strict=True) if not keep]
    design = pd.DataFrame(columns[kept].T, columns=[name for name in names if name not in dropped])
    _require_room(design, len(names))
    _require_free_donors(design, donors)
    reason = "constant, or collinear with earlier covariates"
    ledger.record("covariates", "collinearity", len(names), len(dropped), reason, dropped)
    if dropped:
        log.warning("Dropped covariates (%s): %s", reason, ", ".join(dropped))
    return design


def _require_room(design: pd.DataFrame, given: int) -> None:
    samples, independent = design.shape
    if independent > samples - SPARE_SAMPLES:
        raise InputError(
            f"There are {given} covariate columns for {samples} samples, which "
            "leaves nothing to test. Each label of a text covariate and each PC is a column. "
            "Remove covariates, or lower `expression_pcs` and `genotype_pcs`."
        )


def independent_rows(standardised: np.ndarray) -> np.ndarray:
    """Which rows add a direction to those before them, by Gram-Schmidt."""
    basis = np.zeros_like(standardised)
    kept = np.zeros(len(standardised), bool)
    for at, row in enumerate(standardised / np.sqrt(standardised.shape[1])):
        for _ in range(2):  # the second pass removes what rounding left of the first
            row = row - basis[:at].T @ (basis[:at] @ row)
        length = np.linalg.norm(row)
        kept[at] = length > RANK_TOLERANCE
        basis[at] = row / length if kept[at] else 0
    return kept


def _as_numbers(values: pd.Series, name: str) -> pd.Series | None:
    """None for a column of labels."""
    text = values.map(str, na_action="ignore").astype(object)
    distinct = text.dropna().drop_duplicates()
    refuse_unclear_quantity(text, f"Covariate '{name}'")
    if not is_number(distinct).all() or distinct.str.match(r"0\d+$").any():
        return None
    numbers = parse_numbers(text, f"Covariate '{name}'")
    if np.isinf(numbers).any():
        raise InputError(f"Covariate '{name}' has an infinite value. Write NA where it is unknown.")
    return pd.Series(numbers, values.index, name=name)


def _dummies(values: pd.Series, name: str) -> pd.DataFrame:
    levels = values.astype(str).where(values.notna(), "NA")
    refuse_beyond(COVARIATES, levels.nunique(), f"Covariate '{name}'")
    if levels.is_unique:
        raise InputError(
            f"Covariate '{name}' is text that differs for every sample ({examples(levels)}), "
            "which makes as many covariates as samples. Remove it, or write plain numbers."
        )
    return pd.get_dummies(levels, prefix=name, prefix_sep="=", drop_first=True, dtype=float)


def _distinct_names(names: pd.Index) -> list[str]:
    """Later stages know the workflow's own PCs by their names."""
    distinct: list[str] = []
    for name in names:
        while name in distinct or re.fullmatch(r"(genotype_)?pc_\d+|sample_id", name):
            name = f"given_{name}"
        distinct.append(name)
    return distinct


def _require_free_donors(design: pd.DataFrame, donors: pd.Series) -> None:
    by_donor = design.groupby(donors.to_numpy())
    fixed = design.columns[((by_donor.max() - by_donor.min()) < RANK_TOLERANCE).all()]
    if len(fixed) >= by_donor.ngroups - 1:
        raise InputError(
            f"{len(fixed)} covariate columns ({examples(fixed)}) are constant within each of the "
            f"{by_donor.ngroups} donors, so they explain every genotype. Remove some; repeated "
            "samples are modelled by `donor_effects`."
        )
