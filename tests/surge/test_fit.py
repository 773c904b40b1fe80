from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from surgepic.errors import InputError
from surgepic.simulate.contexts import explained
from surgepic.surge.climb import Effort
from surgepic.surge.data import prepare
from surgepic.surge.fit import best_fit, fit_contexts, refit
from tests.support.contexts import DESIGNS, planted_study, rng, training_data
from tests.support.needs import shared


def fitted(study, **options):
    return fit_contexts(training_data(study, **options), rng(), max_contexts=4)


def test_agrees_with_the_authors_code():
    def table(name):
        return pd.read_csv(shared(f"expected/surge/{name}"), sep="\t", index_col=0)

    samples, dosages = table("samples.tsv"), table("dosages.tsv.gz")
    donors = dosages.index.get_indexer(samples["donor_id"])
    data = prepare(table("expression.tsv.gz").values, dosages.values, donors, samples[["x1", "x2"]])
    fit = fit_contexts(data, rng(), max_contexts=8)

    assert len(fit.names) == 3
    expected, tests = table("expected_contexts.tsv"), table("expected_tests.tsv")
    bases = [np.linalg.qr(values - values.mean(0))[0] for values in (expected.values, fit.contexts)]
    assert np.linalg.svdvals(bases[0].T @ bases[1]).min() >= 0.999
    assert fit.pve.sum() == pytest.approx(table("expected_pve.tsv")["pve"].sum(), rel=0.02)
    np.testing.assert_allclose(fit.residual_variances, tests["residual_variance"], rtol=0.02)
    np.testing.assert_allclose(fit.donor_variances, tests["donor_variance"], atol=0.01)


@pytest.mark.parametrize("design", DESIGNS)
def test_planted_contexts_are_found(design):
    study = planted_study(design)
    fit = fitted(study)
    assert fit.names == ["context_1", "context_2"]
    assert explained(study.contexts, fit.contexts).min() > 0.8
    assert fit.pve[0] > fit.pve[1] and fit.psmve.sum() == pytest.approx(1)
    np.testing.assert_allclose(fit.contexts.mean(axis=0), 0, atol=1e-12)
    np.testing.assert_allclose(fit.contexts.std(axis=0), 1)
    assert ((fit.contexts**3).sum(axis=0) > 0).all()


@pytest.mark.parametrize("ratio_scaling", [False, True])
def test_effects_are_per_allele_and_per_sd_of_the_context(ratio_scaling):
    study = planted_study("one sample", contexts=1, donor_sd=0, covariates=0)
    fit = fitted(study, ratio_scaling=ratio_scaling)
    slopes = []
    for y, dosages in zip(study.expression.T, study.dosages.T, strict=True):
        g = dosages - dosages.mean()
        design = np.column_stack([g**0, g, g[:, None] * fit.contexts])
        slopes.append(np.linalg.lstsq(design, y)[0][1:3])
    for ours, theirs in zip(
        (fit.shared_effects, fit.loadings[:, 0]), np.transpose(slopes), strict=True
    ):
        assert ours @ theirs / (theirs @ theirs) == pytest.approx(1, abs=0.2)


def test_a_fit_ignores_the_counted_allele_the_order_of_pairs_and_covariate_coding():
    study = planted_study()
    flipped, order = rng().random(120) < 0.5, rng().permutation(120)
    recoded = replace(
        study,
        expression=study.expression[:, order],
        dosages=np.where(flipped, 2 - study.dosages, study.dosages)[:, order],
        covariates=study.covariates @ [[1e6, 1, 0], [0, 2, 3]] + 50,
    )
    first, second = fitted(study), fitted(recoded)
    np.testing.assert_allclose(second.contexts, first.contexts, atol=1e-6)
    signs = np.where(flipped, -1, 1)[:, None]
    np.testing.assert_allclose(second.loadings, (signs * first.loadings)[order], atol=1e-6)


def test_single_precision_storage_gives_the_same_contexts():
    study = planted_study("many samples")
    single = replace(study, expression=study.expression.astype(np.float32))
    np.testing.assert_allclose(fitted(single).contexts, fitted(study).contexts, atol=1e-4)


@pytest.mark.parametrize("precision", [None, 1e9])
def test_permuted_contexts_have_full_rank_even_when_they_collapse(precision):
    study = planted_study()
    real = fitted(study)
    if precision:
        real = replace(real, precisions=np.full(2, precision))
    null = refit(training_data(study, donor_order=rng().permutation(40)), real, rng())
    assert sorted(null.precisions) == sorted(real.precisions)
    np.testing.assert_allclose(np.cov(null.contexts.T, bias=True), np.eye(2), atol=1e-9)
    assert null.pve.sum() < real.pve.sum() / 3
    assert np.abs(null.contexts).max() < 8


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("pairs", [0, 1, 30])
def test_no_signal_gives_empty_results(design, pairs):
    study = planted_study(design, pairs, contexts=0)
    fit = fitted(study)
    assert fit.contexts.shape == (len(study.donors), 0)
    assert fit.loadings.shape == (pairs, 0)
    assert refit(training_data(study), fit, rng()).names == []
    assert best_fit([fit, fit]) == 0


def test_the_best_fit_has_the_highest_elbo_and_an_unfinished_one_warns(caplog):
    data = training_data(planted_study())
    fits = [fit_contexts(data, rng(), max_contexts=3, effort=Effort(n)) for n in (3, 99, 8)]
    assert best_fit(fits) == 1
    assert caplog.text.count("Raise `max_sweeps`") == 2


def test_bad_arrays_are_refused():
    study = planted_study()
    with pytest.raises(InputError, match="Sort the samples"):
        training_data(replace(study, donors=study.donors[::-1]))
    with pytest.raises(InputError, match="a row per sample"):
        training_data(replace(study, expression=study.expression.T))
    for name in ("expression", "dosages", "covariates"):
        broken = getattr(study, name).copy()
        broken[3, 1] = np.nan
        with pytest.raises(InputError, match="missing"):
            training_data(replace(study, **{name: broken}))
