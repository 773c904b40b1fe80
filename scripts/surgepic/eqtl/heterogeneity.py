"""Whether an eQTL's effect differs between cell types that have donors in common.

In type t, let u be the variant, adjusted for covariates and of length 1, and e the residuals. A
donor who is high in one type is often high in another, by the correlation rho, so two estimates
have the correlation rho (u_t . u_s). Covariates take up part of e_t . e_s: its mean is rho s_t s_s
tr(P_t P_s), where P projects them out. With the estimates' precision W, the effect that fits all is
1'W b / 1'W 1, and Cochran's Q is what that leaves of b'W b. That mean is independent of Q, so it
may choose the variant. Where it is too weak to, the strongest test does, and Q's p pays for every
variant.

A scan of counts errs for a large effect unless it is an eGene's lead, and by more where counts
are low. That would pass for heterogeneity, so the chosen variant is fitted in full in every type.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from surgepic.eqtl.cis import Analysis, Chromosome, GeneTests
from surgepic.eqtl.leads import strongest
from surgepic.eqtl.model.full_fit import Lead, fit_in_full
from surgepic.eqtl.scans import StandardScan
from surgepic.pvalues import SIGNIFICANCE, log10_p_of_f, log10_p_of_t, log10_p_of_z

LEAST_EIGENVALUE = 0.05  # of correlations that were estimated pair by pair
FURTHER_TYPE_P = 0.01
GENES_AT_ONCE = 200
SETTLED = 0.1  # in standard errors


@dataclass(frozen=True)
class Estimates:
    """One variant's effects in some types."""

    beta: np.ndarray
    covariance: np.ndarray
    df: float

    def without(self, place: int) -> "Estimates":
        rest = np.delete(np.arange(len(self.beta)), place)
        return Estimates(self.beta[rest], self.covariance[np.ix_(rest, rest)], self.df)

    def squares(self) -> tuple[float, float]:
        """Q, and the common effect's squared z."""
        weighted, weights = np.linalg.solve(
            self.covariance, np.column_stack([self.beta, np.ones(len(self.beta))])
        ).T
        common = weighted.sum() ** 2 / weights.sum()
        return max(self.beta @ weighted - common, 0), common

    def log10_p(self) -> float:
        """Q is referred to Hotelling's distribution, as the covariance is estimated."""
        if not (terms := len(self.beta) - 1):
            return np.nan
        left = max(self.df - terms + 1, 1)
        f = self.squares()[0] * left / (self.df * terms)
        return float(log10_p_of_f(*np.array([[f], [terms], [left]], float))[0])

    def differing(self) -> list[int]:
        """The types to set aside, one by one, until the rest agree.

        Of two that would do as well, it is the one that leaves the rest nearer to no effect: the
        common effect's z has a Cauchy prior.
        """
        left, places = self, list(range(len(self.beta)))
        aside: list[int] = []
        while len(places) > 1 and (not aside or left.log10_p() < np.log10(FURTHER_TYPE_P)):
            q, common = np.transpose([left.without(at).squares() for at in range(len(places))])
            worst = int(np.argmin(q + 2 * np.log1p(common)))
            left = left.without(worst)
            aside.append(places.pop(worst))
        return aside


@dataclass(frozen=True)
class _Chosen:
    gene_id: str
    variant_row: int
    paid: int  # the number of variants that choosing it must pay for
    effects: dict[str, float]  # the scan's, in the types that tested it


@dataclass(frozen=True)
class _Fitted:
    beta: float
    se: float
    df: float
    # Of its `DonorRegression`, which is too large to keep for every gene and type.
    doubt: float
    variant: np.ndarray
    response: np.ndarray


class TypeComparison:
    """Takes each gene's tests, from one of `analyses` for each type, and then compares them."""

    def __init__(self, chromosome: Chromosome, analyses: Sequence[Analysis]) -> None:
        self._chromosome = chromosome
        self._analyses = {one.label: one for one in analyses}
        self._donors: dict[str, Any] = {one.label: one.donors for one in analyses}
        self._count = max((donors.max() + 1 for donors in self._donors.values()), default=0)
        bases = [one.scan.design.basis for one in analyses]
        self._traces = _traces(list(self._donors.values()), bases)
        self._chosen: list[_Chosen] = []

    def add(self, tests: Sequence[GeneTests]) -> None:
        """Choose a gene's variant."""
        responses = {one.context: one.response for one in tests if one.response is not None}
        if not (tests := [one for one in tests if one.context in responses]):
            return
        rows = np.unique(np.concatenate([one.variant_rows for one in tests]))
        z, weights, log10_p = np.zeros((3, len(tests), len(rows)))
        for at, one in enumerate(tests):
            own = np.searchsorted(rows, one.variant_rows)
            weights[at, own] = 1 / one.columns["se"]
            z[at, own] = one.columns["beta"] / one.columns["se"]
            log10_p[at, own] = one.columns["log10_p"]
        units = self._padded(
            {name: y / (np.linalg.norm(y) + 1e-30) for name, y in responses.items()}
        )
        solved = np.linalg.inv(_definite(units @ units.T)) @ weights
        mean = log10_p_of_z((solved * z).sum(axis=0) / np.sqrt((solved * weights).sum(axis=0)))
        by_mean = 10 ** mean.min() * len(rows) <= SIGNIFICANCE
        distances = np.abs(self._chromosome.positions[rows] - tests[0].tss)
        row = rows[strongest(mean if by_mean else log10_p.min(axis=0), distances)]
        effects = {one.context: found["beta"] for one in tests if (found := one.of_variant(row))}
        self._chosen.append(_Chosen(tests[0].gene_id, row, 1 if by_mean else len(rows), effects))

    def rows(self) -> Iterator[dict[str, Any]]:
        """One for each gene, and each type that has its variant."""
        row_of = self._chromosome.genes.set_index("gene_id")["row"]
        for start in range(0, len(self._chosen), GENES_AT_ONCE):
            genes = self._chosen[start : start + GENES_AT_ONCE]
            values = self._chromosome.expression(row_of[[one.gene_id for one in genes]].to_numpy())
            dosages = self._chromosome.dosages(np.array([one.variant_row for one in genes]))
            fits = {
                name: _fit_type(analysis, values, dosages, [g.effects.get(name) for g in genes])
                for name, analysis in self._analyses.items()
            }
            for at, gene in enumerate(genes):
                if own := {name: found[at] for name, found in fits.items() if at in found}:
                    yield from self._compared(gene, own)

    def _compared(self, gene: _Chosen, fits: dict[str, _Fitted]) -> Iterator[dict[str, Any]]:
        beta, se, df, doubts = np.transpose([(f.beta, f.se, f.df, f.doubt) for f in fits.values()])
        units = self._padded({name: fit.variant for name, fit in fits.items()})
        residuals = self._padded({name: fit.response for name, fit in fits.items()})
        residuals -= units * np.vecdot(units, residuals)[:, None]
        places, overlaps = np.isin(list(self._donors), list(fits)), units @ units.T
        traces = np.maximum(self._traces[np.ix_(places, places)] - overlaps, 1)
        residuals /= (np.sqrt(np.vecdot(residuals, residuals) / np.diag(traces)) + 1e-30)[:, None]
        correlations = _definite((residuals @ residuals.T / traces).clip(-1, 1) * overlaps)
        errors = doubts * np.average(beta, weights=se**-2)
        covariance = correlations * np.outer(se, se) + np.diag(errors**2)
        estimates = Estimates(beta, covariance, 1 / np.mean(1 / df))

        log10_p = np.minimum(estimates.log10_p() + np.log10(gene.paid), 0)
        aside = estimates.differing() if 10**log10_p <= SIGNIFICANCE else []
        shared = {"gene_id": gene.gene_id, "variant_row": gene.variant_row}
        shared |= {"log10_p_heterogeneity": log10_p}
        for at, (name, own) in enumerate(zip(fits, log10_p_of_t(beta / se, df), strict=True)):
            found = {"beta": beta[at], "se": se[at], "df": df[at], "p": 10**own, "log10_p": own}
            yield shared | found | {"cell_type": name, "differs": at in aside}

    def _padded(self, by_type: dict[str, np.ndarray]) -> np.ndarray:
        """Types x all donors, with 0 where a type lacks one."""
        padded = np.zeros((len(by_type), self._count))
        for at, (name, values) in enumerate(by_type.items()):
            padded[at, self._donors[name]] = values
        return padded


def _fit_type(
    analysis: Analysis, values: np.ndarray, dosages: np.ndarray, effects: list[float | None]
) -> dict[int, _Fitted]:
    """By its place, each gene on its own variant, from the scan's effect if it has one."""
    scan, design = analysis.scan, analysis.scan.design
    assert isinstance(scan, StandardScan)
    dosages, leads = dosages[:, analysis.donors], {}
    for at, beta in enumerate(effects):
        if beta is not None:
            leads[at] = Lead(values[at], scan.prepare(dosages[[at]]), np.array([beta]))
    places, fits = list(leads), {}
    if design.fitter:
        found = fit_in_full(scan, list(leads.values()), SETTLED)
    else:
        genes = enumerate(design.each_gene(values[places], analysis.samples))
        found = ((at, gene, scan.test(gene, dosages[[places[at]]])) for at, gene in genes)
    for at, gene, own in found:
        if np.isfinite(se := own.se.item()):
            model = scan.donor_regression(gene)
            shape = model.doubt, model.variants(dosages[[places[at]]])[0], model.response
            fits[places[at]] = _Fitted(own.beta.item(), se, own.df.item(), *shape)
    return fits


def _traces(donors: Sequence[np.ndarray], bases: Sequence[np.ndarray]) -> np.ndarray:
    """tr(P_t P_s) over the donors of both. A gene's weights hardly change it."""
    traces = np.zeros((len(donors), len(donors)))
    for t, s in combinations_with_replacement(range(len(donors)), 2):
        _, ours, theirs = np.intersect1d(donors[t], donors[s], return_indices=True)
        one, other = bases[t][ours], bases[s][theirs]
        taken = np.sum(one**2) + np.sum(other**2) - np.sum((one.T @ other) ** 2)
        traces[t, s] = traces[s, t] = len(ours) - taken
    return traces


def _definite(correlations: np.ndarray) -> np.ndarray:
    np.fill_diagonal(correlations, 1)
    values, vectors = np.linalg.eigh(correlations)
    return vectors * values.clip(LEAST_EIGENVALUE) @ vectors.T
