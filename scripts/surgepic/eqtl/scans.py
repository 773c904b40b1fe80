"""The standard and the interaction test, and which model each uses for a study's design."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from surgepic.count_model.columns import Columns
from surgepic.count_model.exposure import Exposure
from surgepic.count_model.fit import CountFitter
from surgepic.eqtl.model.carriers import donors_at_ends, has_carriers
from surgepic.eqtl.model.clustered import clustered_effects
from surgepic.eqtl.model.design import Design, GeneSums
from surgepic.eqtl.model.donor_level import DonorRegression, donor_directions
from surgepic.eqtl.model.effects import Effects
from surgepic.eqtl.model.full_fit import sized_alone
from surgepic.eqtl.model.genotypes import Genotypes
from surgepic.eqtl.model.inversion import LARGEST_INFLATION, RIDGE
from surgepic.eqtl.model.mixed_model import (
    LEAST_RESIDUAL_SHARE,
    Regression,
    WeightedGene,
)
from surgepic.eqtl.model.refit import MixedModel
from surgepic.eqtl.model.relatives import inflation, term_inflation
from surgepic.eqtl.model.scoring import NullFitter
from surgepic.eqtl.model.shuffles import shuffled_p

# For 100 donors, these keep z within 1% (intercept) and 5% (slopes) of each variant's full fit.
INTERCEPT_TOLERANCE = 0.02
SLOPES_TOLERANCE = 0.1
LEAST_SAMPLES_FOR_SLOPES = 3


class StandardScan:
    """Tests of each variant's effect on a gene.

    Args:
        donors: for each sample, its donor's column in the dosages.
        covariates: samples x L.
        donor_effects: fit a random intercept, if donors have repeated samples.
        donor_df: with that intercept, use REML and Student's t rather than ML and a Wald z.
        exposure: given this, expression is counts, and effects are log fold changes.
        samples: the samples of `exposure` that are in use, if not all.
        relatives: donors x donors, twice the kinship of related pairs. It widens the errors.
        need_carriers: leave out variants with few, for donors that no filter of frequency saw.
    """

    def __init__(
        self,
        donors: np.ndarray,
        covariates: np.ndarray,
        *,
        donor_effects: bool,
        donor_df: bool,
        exposure: Exposure | None = None,
        samples: np.ndarray | None = None,
        relatives: sparse.csr_array | None = None,
        need_carriers: bool = False,
    ) -> None:
        self._relatives, self._need_carriers = relatives, need_carriers
        self.design = Design(donors, covariates, np.empty((len(donors), 0)))
        self._model = None
        self._directions: tuple[np.ndarray, np.ndarray] | None = None
        self.name = "least squares"
        if donor_effects and self.design.within_donor_df() > 0:
            self._model = MixedModel(
                self.design, random=1, tolerance=INTERCEPT_TOLERANCE, reml=donor_df
            )
            self.name = "donor intercepts"
        if exposure:
            self.design.fitter = CountFitter(
                exposure, donors, self.design.basis, "donor" if self._model else "sample", samples
            )
            self.name += ", on counts"

    @property
    def shares_work(self) -> bool:
        """Whether `test_genes` is quicker than a `test` of each gene."""
        return not (self._model or self.design.fitter)

    def test(self, gene: GeneSums, dosages: np.ndarray) -> Effects:
        """The effects (variants x 1) of variants x donors dosages."""
        genotypes = self.prepare(dosages)
        return sized_alone(self, gene, genotypes, self.test_prepared(gene, genotypes))

    def test_prepared(self, gene: GeneSums, genotypes: Genotypes) -> Effects:
        return self.test_genes([gene], genotypes)

    def prepare(self, dosages: np.ndarray) -> Genotypes:
        centred = _centre(dosages, self.design)
        if self._need_carriers:
            centred[~has_carriers(dosages, np.ones((dosages.shape[1], 2), np.float32))[:, 0]] = 0
        return Genotypes(centred, centred)

    def test_genes(self, genes: Sequence[GeneSums], genotypes: Genotypes) -> Effects:
        """The effects, as variants x genes."""
        if self.shares_work:
            effects = _simple_regression(self.design, genes, genotypes)
        else:
            effects = Effects.joined([self._test_alone(gene, genotypes) for gene in genes], axis=1)
        if self._relatives is None:
            return effects
        return effects.widened(np.array([self._inflation(gene) for gene in genes]))

    def donor_regression(self, gene: GeneSums) -> DonorRegression:
        weights, loadings, scores = self._by_donor(gene)
        scales = np.sqrt(weights)
        directions = self._directions or donor_directions(loadings / scales[:, None])
        if self.shares_work:
            self._directions = directions
        squares = gene.squares if self.design.n_samples == len(scales) else None
        doubt = 0.0 if gene.doubt is None else gene.doubt[0]
        return DonorRegression(
            scales, *directions, scores / scales, squares, self._inflation(gene), doubt
        )

    def _test_alone(self, gene: GeneSums, genotypes: Genotypes) -> Effects:
        if self._model:
            return self._model.test(gene, genotypes)
        return _simple_regression(self.design, [gene], genotypes)

    def _by_donor(self, gene: GeneSums) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """G, F and Z'Py."""
        if not self._model:
            return gene.gram[:, 0, 0], gene.summed_covariates(), gene.by_term[:, 0]
        null = self._model.null.fit(gene).gene
        return null.gram[:, 0, 0], null.loadings[0], null.scores[0]

    def _inflation(self, gene: GeneSums) -> float:
        if self._relatives is None:
            return 1.0
        return float(inflation(self._by_donor(gene)[2][None], self._relatives)[0])


class InteractionScan:
    """Tests of each variant's interaction with each context, all contexts in one model.

    Args:
        donors: for each sample, its donor's column in the dosages.
        covariates: samples x L. They may include the contexts.
        contexts: samples x K, each with mean 0 and unit variance.
        donor_effects: fit a random intercept, if donors have repeated samples.
        donor_slopes: allow donors to follow each context differently, and check for carriers.
            This implies `donor_effects`.
        exposure: given this, expression is counts, and effects are log fold changes.
        columns: see `Design`.
        samples: the samples of `exposure` that are in use, if not all.
        relatives: as for `StandardScan`.
    """

    def __init__(
        self,
        donors: np.ndarray,
        covariates: np.ndarray,
        contexts: np.ndarray,
        *,
        donor_effects: bool,
        donor_slopes: bool,
        exposure: Exposure | None = None,
        columns: Columns | None = None,
        samples: np.ndarray | None = None,
        relatives: sparse.csr_array | None = None,
    ) -> None:
        self._relatives = relatives
        self.design = design = Design(donors, covariates, contexts, columns)
        self._ends = donors_at_ends(donors, contexts) if donor_slopes else None
        self._intercepts = (donor_effects or donor_slopes) and design.within_donor_df() > 0
        self._null = NullFitter(design, random=1, reml=True, tolerance=SLOPES_TOLERANCE)
        self._clustered = False
        self._model = None
        # Weighted by samples, so that a few large donors are never treated as small clusters.
        typical_count = np.average(design.counts, weights=design.counts)
        if donor_slopes and self._intercepts and typical_count >= LEAST_SAMPLES_FOR_SLOPES:
            self._model = MixedModel(
                design, random=design.n_terms, tolerance=SLOPES_TOLERANCE, reml=True
            )
            self.name = "donor slopes"
        elif donor_slopes:
            self._clustered = True
            self.name = "donor-clustered errors"
        elif self._intercepts:
            self._model = MixedModel(design, random=1, tolerance=INTERCEPT_TOLERANCE, reml=False)
            self.name = "donor intercepts"
        else:
            self.name = "least squares"
        if exposure:
            design.fitter = CountFitter(
                exposure, donors, design.basis, "donor" if self._intercepts else "none", samples
            )
            self.name += ", on counts"

    def test(
        self,
        gene: GeneSums,
        dosages: np.ndarray,
        permuted: np.ndarray | None = None,
        *,
        shuffles: np.ndarray | None = None,
    ) -> Effects:
        """The effects (variants x (1 + K)) of variants x donors dosages.

        `permuted` replaces the dosages in the interaction terms only. Each column of `shuffles`
        (donors x draws) is an order of the donors, for which to make a null draw.
        """
        genotypes = self.prepare(dosages, permuted, shuffles)
        return sized_alone(self, gene, genotypes, self.test_prepared(gene, genotypes, shuffles))

    def prepare(
        self,
        dosages: np.ndarray,
        permuted: np.ndarray | None = None,
        shuffles: np.ndarray | None = None,
    ) -> Genotypes:
        main, lacking, in_draws = _centre(dosages, self.design), None, None
        if self._ends is not None:
            lacking = ~has_carriers(dosages if permuted is None else permuted, self._ends)
            if shuffles is not None:
                ends = np.moveaxis(self._ends[shuffles], 1, -1)
                in_draws = ~has_carriers(dosages, ends).reshape(*lacking.shape, -1)
        interacting = main if permuted is None else _centre(permuted, self.design)
        return Genotypes(main, interacting, lacking, in_draws)

    def test_prepared(
        self, gene: GeneSums, genotypes: Genotypes, shuffles: np.ndarray | None = None
    ) -> Effects:
        effects, null = self._effects(gene, genotypes)
        if self._relatives is not None:
            effects = effects.widened(self._inflation(null, genotypes))
        if gene.doubt is not None and not genotypes.permuted:
            effects = _allow_for_ambient(effects, gene.gram, gene.doubt)
        if genotypes.lacking is not None:
            for values in (effects.beta, effects.se, effects.statistic):
                values[:, 1:][genotypes.lacking] = np.nan
        if shuffles is None:
            return effects
        draws = shuffled_p(null, genotypes, shuffles)
        if genotypes.lacking_in_draws is not None:
            draws[genotypes.lacking_in_draws] = np.nan
        return replace(effects, shuffled_p=draws)

    def _inflation(self, gene: WeightedGene, genotypes: Genotypes) -> np.ndarray:
        if self._relatives is None:
            return np.ones(self.design.n_terms)
        factors = term_inflation(gene, self._relatives)
        if genotypes.permuted:
            factors[1:] = 1  # those are not the genotypes of relatives
        return factors

    def _effects(self, gene: GeneSums, genotypes: Genotypes) -> tuple[Effects, WeightedGene]:
        """Also the gene's model without a variant."""
        design = self.design
        if self._model:
            return self._model.test(gene, genotypes), self._model.null.fit(gene).gene
        if self._intercepts:
            weighted = self._null.fit(gene).gene
        else:
            weighted = WeightedGene(design, gene, np.empty(0))
        fit = Regression(weighted, genotypes)
        if self._clustered:
            return clustered_effects(
                fit, self._inflation(weighted, genotypes)[1:].max(initial=1)
            ), weighted
        df = (design.residual_df - fit.rank)[:, None]
        noise = fit.squares[:, None] / np.maximum(df, 1)
        return Effects.of(fit.beta, fit.unscaled_variance * noise, df, fit.inverse), weighted


def _allow_for_ambient(effects: Effects, gram: np.ndarray, doubt: np.ndarray) -> Effects:
    """Widen each interaction's error by what a mistake in the ambient counts would make of it.

    That is in proportion to the variant's mean effect, and does not shrink with more donors.
    """
    mean_terms = gram[:, 0].sum(axis=0) / gram[:, 0, 0].sum()
    errors = np.outer(np.nan_to_num(effects.beta) @ mean_terms, np.append(0, doubt[1:]))
    covariances = effects.se[:, None] * effects.se[..., None] * effects.correlations
    covariances += errors[:, None] * errors[..., None]
    return Effects.of(effects.beta, effects.se**2 + errors**2, effects.df, covariances)


def _centre(dosages: np.ndarray, design: Design) -> np.ndarray:
    return dosages - (dosages @ design.counts / design.n_samples)[:, None]


def _simple_regression(design: Design, genes: Sequence[GeneSums], genotypes: Genotypes) -> Effects:
    """Least squares with one term, for genes of the same weights. It needs no `Regression`."""
    dosages = genotypes.main
    raw = genotypes.main_squared @ genes[0].gram[:, 0, 0] + RIDGE
    scores = np.hstack([gene.by_term for gene in genes])
    products = np.hstack([genes[0].summed_covariates(), scores]).T @ dosages.T
    overlap, scores = np.split(products, [design.columns.rank])
    information = raw - np.einsum("kv,kv->v", overlap, overlap)
    information[information < RIDGE + np.maximum(raw / LARGEST_INFLATION, RIDGE)] = np.nan
    information, totals = information[:, None], np.array([gene.squares for gene in genes])
    beta = scores.T / information
    squares = np.maximum(totals - beta**2 * information, LEAST_RESIDUAL_SHARE * totals)
    df = design.residual_df - 1
    effects = Effects.of(beta, squares / max(df, 1) / information, df)
    return replace(effects, information=np.broadcast_to(information, beta.shape))
