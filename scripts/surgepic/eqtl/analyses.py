"""The models behind each kind of context: learned by SURGE, expression PCs, or known."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.count_model.columns import Columns
from surgepic.count_model.exposure import Exposure
from surgepic.eqtl.cis import Analysis
from surgepic.eqtl.scans import InteractionScan
from surgepic.errors import InputError
from surgepic.matrices import covariate_basis, standard_columns
from surgepic.values import refuse_unclear_quantity

MOST_LEVELS = 60


class Study:
    """What a run's models share.

    Args:
        donors: for each sample, its donor's column in the dosages.
        covariates: samples x L.
        donor_order: in the interaction terms, donor d has the genotype of donor `donor_order[d]`.
        weighted: combine a gene's variants by their main effects, and not by Bonferroni's rule.
        shuffles: donors x null draws, each column an order of the donors.
        ancestry: samples x genotype PCs, whose products with the contexts become covariates.
        relatives: as for `StandardScan`.
    """

    def __init__(
        self,
        donors: np.ndarray,
        covariates: np.ndarray,
        donor_order: np.ndarray,
        *,
        donor_effects: bool,
        donor_slopes: bool,
        exposure: Exposure | None = None,
        weighted: bool = False,
        shuffles: np.ndarray | None = None,
        ancestry: np.ndarray | None = None,
        relatives: sparse.csr_array | None = None,
    ) -> None:
        self._ancestry = np.empty((len(donors), 0)) if ancestry is None else ancestry
        self._relatives = relatives
        self._weighted, self._shuffles = weighted, shuffles
        self._donors, self._covariates, self._donor_order = donors, covariates, donor_order
        self.donor_slopes = donor_slopes
        self._scan = partial(
            InteractionScan,
            donor_effects=donor_effects,
            donor_slopes=donor_slopes,
            exposure=exposure,
        )

    def scan(self, contexts: np.ndarray) -> InteractionScan:
        """Of all samples, with samples x K contexts on any scale."""
        contexts = standard_columns(contexts)
        covariates = np.column_stack([self._covariates, _products(self._ancestry, contexts)])
        return self._scan(self._donors, covariates, contexts, relatives=self._relatives)

    def joint(
        self, names: Sequence[str], context_sets: np.ndarray, gene_set: np.ndarray
    ) -> list[Analysis]:
        """All contexts in one model, for each of the sets x samples x K versions of them.

        `gene_set` gives each row of the expression its version, or -1 for none.
        """
        if not names:
            return []
        return [
            Analysis(
                self.scan(one),
                names,
                genes=np.flatnonzero(gene_set == index),
                **self._options(np.arange(len(self._donor_order))),
            )
            for index, one in enumerate(context_sets)
            if index in gene_set
        ]

    def known(self, columns: pd.DataFrame, where: str) -> list[Analysis]:
        """A model for each context of each column, on the samples that have a value there."""
        return [analysis for name in columns for analysis in self._column(columns[name], where)]

    def _column(self, column: pd.Series, where: str) -> Iterator[Analysis]:
        samples = np.flatnonzero(column.notna())
        coded = code_known_context(column.iloc[samples], where)
        donors, own_donors = np.unique(self._donors[samples], return_inverse=True)
        products = _products(self._ancestry[samples], standard_columns(coded.to_numpy()))
        covariates = np.column_stack([self._covariates[samples], coded, products])
        scan_of = partial(self._scan, samples=samples, relatives=among(self._relatives, donors))
        # It spans every label, and is too large to hold once for each.
        columns, fitter = Columns(covariate_basis(covariates), own_donors), None
        for name in coded:
            context = standard_columns(coded[[name]].to_numpy())
            scan = scan_of(own_donors, covariates, context, columns=columns)
            scan.design.fitter = fitter = fitter or scan.design.fitter
            yield Analysis(scan, [name], None, samples, donors, **self._options(donors))

    def _options(self, donors: np.ndarray) -> dict[str, Any]:
        """Those of an `Analysis` of some donors."""
        order, shuffles = self._donor_order[donors], self._shuffles
        if shuffles is not None:
            shuffles = shuffles[donors].argsort(axis=0).argsort(axis=0)
        real = np.array_equal(order, donors)
        return {
            "permuted_donors": None if real else order,
            "full_fits": real,
            "weighted": self._weighted,
            "shuffles": shuffles,
        }


def among(relatives: sparse.csr_array | None, donors: np.ndarray) -> sparse.csr_array | None:
    return None if relatives is None else relatives[donors][:, donors]


def _products(pcs: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    return (pcs[:, :, None] * contexts[:, None]).reshape(len(pcs), -1)


def shape_like(permuted: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Permuted contexts with the real ones' values, rank for rank: sets x samples x K.

    With no signal to follow, a permuted fit often settles on a few noisy samples. Hardly any
    variant has carriers among them, which would leave the real context without a null.
    """
    ranks = permuted.argsort(axis=1, kind="stable").argsort(axis=1)
    return np.take_along_axis(np.sort(real, axis=1), ranks, axis=1)


def code_known_context(column: pd.Series, where: str) -> pd.DataFrame:
    """A sample column without missing values, as one or more numeric contexts.

    Of two labels, the one that sorts last is high. With more, each is set against the rest.
    """
    refuse_unclear_quantity(column, f"{where}: the column '{column.name}'")
    name, levels = column.name, sorted(column.unique())
    if len(levels) < 2:
        found = f"only the value '{levels[0]}'" if levels else "no value"
        raise InputError(
            f"{where}: the column '{name}' has {found} among the samples in use, so it cannot "
            "be a context. Remove it from `known_contexts`."
        )
    if pd.api.types.is_numeric_dtype(column):
        if not np.isfinite(levels).all():
            raise InputError(f"{where}: the column '{name}' holds 'inf'. Leave those values blank.")
        return column.astype(float).to_frame()
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"{where}: the column '{name}' of `known_contexts` has {len(levels)} labels, over the "
            f"limit of {MOST_LEVELS}. Group the labels."
        )
    if len(levels) == 2:
        return (column == levels[1]).astype(float).to_frame()
    return pd.DataFrame({f"{name}={level}": column == level for level in levels}, dtype=float)
