"""Large effects on counts, which one step from the fit without genotype misjudges."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal

from surgepic.count_model.exposure import Exposure
from surgepic.eqtl.cis import Analysis, Chromosome, scan_chromosome
from surgepic.eqtl.model import full_fit
from surgepic.eqtl.model.effects import Effects
from surgepic.eqtl.scans import InteractionScan, StandardScan
from surgepic.work.cohort import read_covariate_matrix, read_donors, read_sizes
from tests.support.eqtl import run_test, standardise
from tests.support.planted import Planting, Staged, plant

GENES = 40


class RareType:
    """eQTLs that differ by `change` in a seventh of the samples, which are not in donors' order."""

    def __init__(self, donors, each, change, main=0.2, level=10):
        rng = np.random.default_rng(0)
        self.donors = rng.permutation(np.repeat(np.arange(donors), each))
        self.rare = 1.0 * (rng.random(len(self.donors)) < 1 / 7)
        self.context = standardise(self.rare)[:, None]
        self.exposure = Exposure(rng.lognormal(0, 0.4, len(self.donors)))
        self.dosages = rng.binomial(2, 0.3, (GENES, donors)).astype(float)
        logs = (self.dosages[:, self.donors] - 0.6) * (main + np.outer(change, self.rare))
        logs += rng.normal(0, 0.15, (GENES, donors))[:, self.donors]
        means = level * self.exposure.sizes * np.exp(logs)
        self.counts = rng.poisson(means * rng.gamma(20, 1 / 20, means.shape)).astype(float)

    def interactions(self, mixed=True):
        options = {"donor_effects": mixed, "donor_slopes": mixed, "exposure": self.exposure}
        return InteractionScan(self.donors, self.context, self.context, **options)

    def standard(self):
        options = {"donor_effects": True, "donor_df": True, "exposure": self.exposure}
        return StandardScan(self.donors, self.context, **options)


def estimates(scan, counts, dosages):
    """The last term's beta and se by gene: as reported, and after one step."""
    reported, first = [], []
    for gene, row in zip(scan.design.gene_sums(counts), dosages[:, None], strict=True):
        reported.append(scan.test(gene, row))
        first.append(scan.test_prepared(gene, scan.prepare(row)))
    return (np.transpose([(e.beta[0, -1], e.se[0, -1]) for e in own]) for own in (reported, first))


def errors(scan, counts, dosages, truth):
    return ((beta - truth) / se for beta, se in estimates(scan, counts, dosages))


@pytest.mark.parametrize("change", [-1, 1])
@pytest.mark.parametrize(("donors", "each"), [(500, 10), (1000, 2), (2000, 1)])
def test_intervals_hold_a_large_interaction(donors, each, change):
    study = RareType(donors, each, change)
    truth = change * study.rare.std()
    z, first = errors(study.interactions(), study.counts, study.dosages, truth)
    assert abs(z.mean()) < 0.5
    assert change > 0 or first.mean() > 1  # one step errs most for a fall
    # A scan's error allows for the misfit of one step, which one sample a donor cannot absorb.
    assert (0.4 if each == 1 else 0.7) < z.std() < 1.3


@pytest.mark.parametrize("change", [-1, 1])
def test_intervals_along_the_context_hold_the_effect_in_both_types(change):
    study, z = RareType(300, 10, change), []
    scan, ends = study.interactions(), np.vander(np.unique(study.context), 2, increasing=True)
    for gene, row in zip(scan.design.gene_sums(study.counts), study.dosages, strict=True):
        found = scan.test(gene, row[None])
        covariance = found.correlations[0] * np.outer(found.se, found.se)
        misses = ends @ found.beta[0] - [0.2, 0.2 + change]
        z.append(misses / np.sqrt(np.diag(ends @ covariance @ ends.T)))
    assert_allclose(np.mean(z, axis=0), 0, atol=0.5)
    assert_allclose(np.std(z, axis=0), 1, atol=0.3)


def test_intervals_hold_a_large_effect_on_a_sparse_gene():
    study = RareType(2000, 10, change=0, main=1.2, level=0.3)
    z, first = errors(study.standard(), study.counts, study.dosages, 1.2)
    assert abs(z.mean()) < 0.5 < -first.mean()
    assert 0.7 < z.std() < 1.3


@pytest.mark.calibration
def test_intervals_hold_a_large_interaction_planted_in_real_counts(tmp_path):
    rng = np.random.default_rng(1)
    files = Staged(tmp_path, plant(tmp_path, "Kang", Planting(), rng)[0]).files
    donors, counts = read_donors(files["samples"]), np.load(files["counts"])
    types = pd.read_parquet(files["samples"])["cell_type"]
    inside = (types == types.value_counts().index[1]).to_numpy(float)
    counts = counts[np.argsort(-np.minimum(counts @ inside, counts @ (1 - inside)))[:GENES]]
    dosages = rng.binomial(2, 0.3, (GENES, donors.max() + 1)).astype(float)
    counts = rng.binomial(counts.astype(int), np.exp(-dosages[:, donors] * inside)).astype(float)
    scan = InteractionScan(
        donors,
        read_covariate_matrix(files["covariates"], len(donors)),
        standardise(inside)[:, None],
        donor_effects=True,
        donor_slopes=True,
        exposure=read_sizes(files["sizes"]),
    )
    z, first = errors(scan, counts, dosages, -inside.std())
    assert abs(z.mean()) < 0.5 < first.mean()
    assert 0.7 < z.std() < 1.3


def test_a_lead_has_the_estimates_of_a_negative_binomial_regression():
    study = RareType(1000, 1, change=-1)
    scan, u = study.interactions(mixed=False), study.context[:, 0]
    for counts, dosages in zip(study.counts[:5], study.dosages, strict=False):
        g = (dosages - dosages.mean())[study.donors]
        columns = sm.add_constant(np.column_stack([u, g, g * u]))
        theirs = sm.NegativeBinomial(counts, columns, exposure=study.exposure.sizes).fit(disp=0)
        ours = run_test(scan, counts, dosages[None])
        assert (np.abs(ours.beta[0] - theirs.params[2:4]) < 0.25 * theirs.bse[2:4]).all()
        assert_allclose(ours.se[0, 0], theirs.bse[2], rtol=0.1)


@pytest.mark.parametrize("each", [1, 5])
@pytest.mark.parametrize("interactions", [False, True])
def test_other_variants_keep_their_tests_and_follow_the_lead_by_their_ld(interactions, each):
    """The lead's weights would make a quarter of the unlinked variants pass p < 0.05."""
    study, rng = (
        RareType(1000, each, change=-1.0 * interactions, main=1.5),
        np.random.default_rng(1),
    )
    scan = study.interactions() if interactions else study.standard()
    lead = study.dosages[0]
    dosages = np.vstack([lead, 2 - lead, rng.binomial(2, 0.3, (2000, 1000))])
    (gene,) = scan.design.gene_sums(study.counts[:1])
    found, first = scan.test(gene, dosages), scan.test_prepared(gene, scan.prepare(dosages))
    z = found.beta[:, -1] / found.se[:, -1]
    assert_allclose(z, first.statistic[:, -1])
    assert_array_equal(found.statistic, first.statistic)
    assert 0.03 < np.mean(np.abs(z[2:]) > 1.96) < 0.07
    assert_allclose(found.beta[0], -found.beta[1])
    change = np.abs(found.se[:, -1] / first.se[:, -1] - 1)
    assert change[2:].max() < 0.03 * change[0]


@pytest.mark.parametrize("fitted", [0.01, -0.01, np.nan])
def test_an_effect_that_the_full_fit_loses_does_not_become_precise(monkeypatch, fitted):
    study = RareType(100, 1, change=0, main=1)
    scan, dosages = study.standard(), study.dosages[:1]
    (gene,) = scan.design.gene_sums(study.counts[:1])
    first = scan.test_prepared(gene, scan.prepare(dosages))
    full = Effects.of(np.array([[fitted]]), first.se**2 + 0 * fitted, first.df)
    monkeypatch.setattr(full_fit, "fit_in_full", lambda *_: [(0, gene, full)])
    found = scan.test(gene, dosages)
    assert_allclose(found.se, first.se * (1 if np.isnan(fitted) else 0.5))
    assert_allclose(found.beta / found.se, first.statistic)


def test_a_large_fall_that_is_barely_significant_has_its_size():
    study = RareType(60, 1, change=0, main=-2, level=0.25)
    (beta, se), (first, _) = estimates(study.standard(), study.counts, study.dosages)
    assert np.median(beta / se) > -5
    assert np.median(beta) == pytest.approx(-2, abs=0.25)
    assert np.median(first) > -1.6


@pytest.mark.parametrize("each", [1, 5])
@pytest.mark.parametrize("silent", [0, 2])
def test_a_gene_that_one_genotype_silences_stays_a_discovery(each, silent):
    study = RareType(300, each, change=0, main=0)
    counts = study.counts * np.abs(study.dosages - silent)[:, study.donors]
    (beta, se), _ = estimates(study.standard(), counts, study.dosages)
    assert (beta / se * (1 - silent) > 5).all()
    assert np.abs(beta).max() < 4


@pytest.mark.parametrize("contexts", [[], ["rare"]])
def test_a_chromosome_keeps_its_order_and_each_gene_its_own_fit(contexts):
    strong = np.arange(GENES) % 3 == 0
    study = RareType(200, 5, change=-1.0 * strong, main=0.6 * strong[:, None])
    scan = study.interactions() if contexts else study.standard()
    rows = np.arange(GENES)
    genes = pd.DataFrame({"gene_id": rows, "tss": rows, "row": rows})
    chromosome = Chromosome(genes, rows, study.counts.__getitem__, study.dosages.__getitem__)
    found = list(scan_chromosome(chromosome, [Analysis(scan, contexts)], cis_window=3))
    assert [tests.gene_id for tests in found] == list(rows)
    for counts, tests in zip(study.counts, found, strict=True):
        alone = run_test(scan, counts, study.dosages[tests.variant_rows])
        for name, term in (("beta", -1), ("beta_main", 0)):
            assert_allclose(tests.columns[name], alone.beta[:, term], atol=1e-6)
        assert_allclose(tests.columns["se"], alone.se[:, -1], atol=1e-6)
    (beta, _), (first, _) = estimates(scan, study.counts, study.dosages)
    assert (beta != first)[strong].all()
