"""Scans of counts: against weighted least squares, and with constant or changing effects."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from surgepic.count_model.exposure import Exposure, log_rates
from surgepic.eqtl import scans
from surgepic.eqtl.ambient import Eqtls, estimate_ambient, most_ambient
from surgepic.eqtl.analyses import Study
from surgepic.eqtl.cis import Analysis, Chromosome
from surgepic.eqtl.model import refit
from surgepic.eqtl.scans import InteractionScan, StandardScan
from surgepic.eqtl.trends import expression_trends, follows_expression
from surgepic.matrices import covariate_basis
from surgepic.surge.data import prepare
from surgepic.surge.fit import fit_contexts
from surgepic.surge.replication import replication_z
from surgepic.surge.weighted.training import weigh
from tests.support.eqtl import standardise

GENES = 120


class Markers:
    """Genes that are 50 times higher in one of two types, each with an eQTL."""

    def __init__(self, donors=60, each=6, ambient=0.0, change=0.0):
        rng = np.random.default_rng(0)
        self.donors = np.repeat(np.arange(donors), each)
        self.high = rng.random(len(self.donors)) < 0.4
        self.context, self.sizes = (
            standardise(self.high * 1.0)[:, None],
            rng.lognormal(0, 0.4, len(self.donors)),
        )
        self.dosages = rng.binomial(2, 0.3, (GENES, donors)).astype(float)
        self.effects = rng.choice([-1, 1], GENES) * rng.uniform(0.2, 0.6, GENES)
        slopes = self.effects[:, None] + change * self.context.T
        logs = (
            self.dosages[:, self.donors] * slopes
            + rng.normal(0, 0.1, (GENES, donors))[:, self.donors]
        )
        own = self.sizes * np.where(self.high, 100, 2) * np.exp(logs)
        mu = (1 - ambient) * own + ambient * Exposure(self.sizes).pooled(own)
        self.counts = rng.poisson(mu * rng.gamma(20, 1 / 20, mu.shape)).astype(float)

    def test(self, scan, values=None):
        sums = scan.design.gene_sums(self.counts if values is None else values)
        tests = [scan.test(gene, row[None]) for gene, row in zip(sums, self.dosages, strict=True)]
        return (np.vstack([getattr(t, name) for t in tests]) for name in ("beta", "statistic"))

    def interactions(self, exposure, values=None):
        options = {"donor_effects": True, "donor_slopes": True, "exposure": exposure}
        return self.test(
            InteractionScan(self.donors, self.context, self.context, **options), values
        )


def test_weights_are_the_only_difference_from_least_squares():
    study = Markers(donors=150, each=1)
    options = {"donor_effects": False, "donor_slopes": False, "exposure": Exposure(study.sizes)}
    covariates = np.random.default_rng(1).normal(size=(150, 2))
    scan = InteractionScan(study.donors, covariates, study.context, **options)
    working = scan.design.fitter.fit(study.counts[:3])
    for gene, sums in enumerate(scan.design.weighted_sums(replace(working, shortfall=0))):
        g, u = study.dosages[gene] - study.dosages[gene].mean(), study.context[:, 0]
        columns = sm.add_constant(np.column_stack([covariates, u, g, g * u]))
        theirs = sm.WLS(working.response[gene], columns, working.weights[gene]).fit()
        ours = scan.test(sums, study.dosages[[gene]])
        assert_allclose(
            [ours.beta[0], ours.se[0]], [theirs.params[-2:], theirs.bse[-2:]], rtol=1e-6
        )


@pytest.mark.parametrize(("donors", "each"), [(60, 6), (200, 2), (400, 1)])
def test_a_constant_fold_change_is_no_interaction_as_it_is_in_logarithms(donors, each):
    study = Markers(donors, each)
    _, z = study.interactions(Exposure(study.sizes))
    towards_high = z[:, 1] * np.sign(study.effects)
    assert abs(towards_high.mean()) < 0.3
    assert 0.75 < towards_high.std() < 1.2
    _, z = study.interactions(None, log_rates(study.counts, study.sizes))
    assert (z[:, 1] * np.sign(study.effects)).mean() > 1


@pytest.mark.parametrize(("donors", "each"), [(60, 6), (400, 1)])
def test_effects_are_log_fold_changes(donors, each):
    study = Markers(donors, each)
    options = {"donor_effects": True, "donor_df": True, "exposure": Exposure(study.sizes)}
    beta, _ = study.test(StandardScan(study.donors, study.context, **options))
    assert np.polyfit(study.effects, beta[:, 0], 1)[0] == pytest.approx(1, abs=0.05)
    beta, _ = Markers(donors, each, change=0.15).interactions(Exposure(study.sizes))
    assert beta[:, 1].mean() == pytest.approx(0.15, rel=0.15)


def test_the_noise_is_never_taken_for_less_than_the_models():
    """A gene seen in one type alone has residuals of almost 0 everywhere else."""
    study = Markers(donors=400, each=1)
    counts = np.random.default_rng(1).poisson(
        5 * study.sizes * (study.high & (study.donors < 150)), (GENES, 400)
    )
    covariates = (study.high & (study.donors < 150))[:, None] * 1.0
    options = {"donor_effects": True, "donor_df": True, "exposure": Exposure(study.sizes)}
    _, z = study.test(StandardScan(study.donors, covariates, **options), counts)
    assert 0.75 < z.std() < 1.2


@pytest.mark.parametrize(("donors", "each"), [(60, 6), (400, 1)])
def test_missing_counts_leave_null_tests_calibrated(donors, each):
    study, rng = Markers(donors, each), np.random.default_rng(1)
    counts = np.where(rng.random(study.counts.shape) < 0.2, np.nan, study.counts)
    options = {"donor_effects": True, "donor_df": True, "exposure": Exposure(study.sizes)}
    scan = StandardScan(study.donors, study.context, **options)
    unlinked = rng.binomial(2, 0.3, (200, donors)).astype(float)
    z = [scan.test(gene, unlinked).statistic for gene in scan.design.gene_sums(counts)]
    assert np.var(z) == pytest.approx(1, abs=0.07)


@pytest.mark.parametrize("share", [0, 0.05, 0.15])
def test_ambient_rna_is_recovered_and_then_makes_no_interaction(share):
    study = Markers(ambient=share)
    exposure, basis = Exposure(study.sizes), covariate_basis(study.context)
    most = most_ambient(study.counts, np.tile(study.high * 1.0, (GENES, 1)), exposure)
    assert share < most < share + 0.07
    eqtls = Eqtls(study.counts, study.dosages, study.effects)
    found, _ = estimate_ambient(eqtls, exposure, study.donors, basis, most=0.4)
    assert found == pytest.approx(share, abs=0.012)
    for ambient, artefact in ((found, False), (0, share > 0)):
        _, z = study.interactions(replace(exposure, ambient=ambient))
        assert (abs(np.mean(z[:, 1] * np.sign(study.effects))) > 0.3) == artefact
    if share:
        assert estimate_ambient(eqtls, exposure, study.donors, basis, most=0.02)[0] == 0.02


@pytest.mark.parametrize("assumed", [0.07, 0.13])
def test_a_wrong_ambient_share_makes_no_interaction_or_context_in_a_large_study(assumed):
    study = Markers(donors=500, ambient=0.1)
    exposure = Exposure(study.sizes, ambient=assumed)
    assert np.abs(list(study.interactions(exposure))[1][:, 1]).max() < 3.5

    def pooled_z(dosages):
        arrays = np.arange(GENES), exposure, study.donors, study.context, dosages.T
        response, weights = weigh(study.counts, *arrays)
        data = prepare(response, study.dosages.T, study.donors, weights=weights)
        fit = fit_contexts(data, np.random.default_rng(1), max_contexts=1)
        return replication_z(data, fit, study.context[None], np.zeros(GENES, int))[0]

    assert pooled_z(study.dosages) < 2 < pooled_z(0 * study.dosages)


def test_ambient_rna_follows_the_totals_and_not_the_size_factors():
    study = Markers(ambient=0.1)
    sizes = study.sizes * np.where(study.high, 1, 0.4)
    eqtls, basis = Eqtls(study.counts, study.dosages, study.effects), covariate_basis(study.context)
    exposure = Exposure(sizes, totals=study.sizes)
    found, _ = estimate_ambient(eqtls, exposure, study.donors, basis, most=0.4)
    assert found == pytest.approx(0.1, abs=0.012)


def test_a_known_context_with_gaps_equals_a_scan_of_its_samples_alone():
    study = Markers()
    labels = pd.Series(
        np.where(study.high, "a", np.resize(["b", "c"], len(study.high))), name="type"
    )
    labels[study.donors < 5] = None
    options = {"donor_effects": True, "donor_slopes": True}
    whole = Study(
        study.donors, study.context, np.arange(60), exposure=Exposure(study.sizes), **options
    )
    kept = study.donors >= 5
    part = Study(
        study.donors[kept] - 5,
        study.context[kept],
        np.arange(55),
        exposure=Exposure(study.sizes[kept]),
        **options,
    )
    analyses = whole.known(labels.to_frame(), ""), part.known(labels[kept].to_frame(), "")
    for one, other in zip(*analyses, strict=True):
        (sums,) = one.scan.design.each_gene(study.counts[:1], one.samples)
        (theirs,) = other.scan.design.gene_sums(study.counts[:1, kept])
        assert_allclose(sums.by_term, theirs.by_term, atol=1e-8)


def test_an_eqtl_follows_expression_if_it_grows_where_the_gene_is_higher():
    study = Markers()
    noise = np.random.default_rng(1).normal(size=len(study.high))
    values = np.vstack(
        [
            study.context.T,
            -study.context.T,
            noise - study.context[:, 0] * np.mean(noise * study.context[:, 0]),
        ]
    )
    genes = pd.DataFrame({"gene_id": ["up", "down", "flat"], "row": range(3)})
    scan = InteractionScan(
        study.donors, study.context, study.context, donor_effects=True, donor_slopes=True
    )
    trends = expression_trends(
        Chromosome(genes, None, values.__getitem__, None), [Analysis(scan, ["u"])]
    )
    cases = [
        ("up", 1, 1),
        ("up", -1, -1),
        ("down", 1, -1),
        ("up", 1, -1),
        ("down", -1, -1),
        ("flat", 1, 1),
        ("up", np.nan, np.nan),
    ]
    leads = pd.DataFrame(cases, columns=["gene_id", "beta_main", "beta"]).assign(context="u")
    assert follows_expression(leads, trends).tolist() == [True] * 3 + [False] * 3 + [pd.NA]


@pytest.mark.parametrize("permuted", [False, True])
def test_a_gene_of_one_type_gets_the_full_fit_though_its_weights_tie_the_contexts(
    monkeypatch, permuted
):
    rng, donors = np.random.default_rng(0), np.repeat(np.arange(100), 16)
    types, dosages = rng.integers(4, size=len(donors)), rng.binomial(2, 0.3, (40, 100)) * 1.0
    contexts = np.column_stack([standardise(1.0 * (types == k)) for k in range(3)])
    logs = 0.3 * dosages[:20] + rng.normal(0, 0.1, (20, 100))
    counts = rng.poisson(np.where(types == 1, 20, 0.02) * np.exp(logs[:, donors])) * 1.0

    def z_scores():
        options = {"donor_effects": True, "donor_slopes": True}
        scan = InteractionScan(
            donors, contexts, contexts, exposure=Exposure(np.ones(len(donors))), **options
        )
        other = dosages[:, ::-1] if permuted else None
        return [scan.test(gene, dosages, other).statistic for gene in scan.design.gene_sums(counts)]

    quick = z_scores()
    monkeypatch.setattr(scans, "SLOPES_TOLERANCE", scans.SLOPES_TOLERANCE / 20)
    monkeypatch.setattr(refit, "quick_residual_sums", refit.residual_sums)
    assert_allclose(quick, z_scores(), rtol=0.05, atol=0.2)
