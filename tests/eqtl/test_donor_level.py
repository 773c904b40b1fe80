"""The donor-level regression, fine-mapping on it, and the allowance for relatives."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from surgepic.eqtl.combining import InteractionGene
from surgepic.eqtl.model.genotypes import Window
from surgepic.eqtl.scans import InteractionScan, StandardScan
from surgepic.eqtl.signals import Signals, signal_posteriors
from surgepic.genome.susie import fine_map
from surgepic.matrices import covariate_basis, standard_columns, unit_rows
from surgepic.pvalues import log10_p_of_t
from tests.calibration.signals import scanned
from tests.support.eqtl import simulate_columns, simulate_donors, simulate_window


def test_its_products_are_those_of_the_mixed_model_written_out():
    rng = np.random.default_rng(1)
    donors = simulate_donors(rng, 40, 4)
    covariates = np.column_stack([simulate_columns(rng, donors, 2), rng.normal(size=40)[donors]])
    dosages, y = (
        simulate_window(rng, 6, 40),
        rng.normal(size=40)[donors] + rng.normal(size=len(donors)),
    )
    scan = StandardScan(donors, covariates, donor_effects=True, donor_df=True)
    gene = scan.design.gene_sums(y[None])[0]
    regression, x = scan.donor_regression(gene), covariate_basis(covariates)

    ratios = scan._model.null.fit(gene).ratios
    inverse = np.linalg.inv(np.eye(len(y)) + ratios * (donors[:, None] == donors))
    p = inverse - inverse @ x @ np.linalg.solve(x.T @ inverse @ x, x.T @ inverse)
    gram = dosages[:, donors] @ p @ dosages[:, donors].T
    lengths, units = np.sqrt(np.diag(gram)), regression.variants(dosages)
    np.testing.assert_allclose(regression.information(Window.of(scan.prepare(dosages))), lengths**2)
    np.testing.assert_allclose(units @ units.T, gram / np.outer(lengths, lengths), atol=1e-8)
    np.testing.assert_allclose(units @ regression.response, dosages[:, donors] @ p @ y / lengths)


def test_with_one_sample_a_donor_it_is_susie_on_residuals():
    rng = np.random.default_rng(1)
    dosages, covariates = simulate_window(rng, 80, 200), rng.normal(size=(200, 3))
    y = dosages[10] - 0.7 * dosages[60] + covariates[:, 0] + rng.normal(size=200)
    scan = StandardScan(np.arange(200), covariates, donor_effects=True, donor_df=True)
    regression = scan.donor_regression(scan.design.gene_sums(y[None])[0])
    p = np.eye(200) - (x := covariate_basis(covariates)) @ x.T
    units = unit_rows(dosages @ p)
    expected = fine_map(units, units @ y, squares=y @ p @ y, n=196)
    assert len(expected.signals) == 2
    window = Window.of(scan.prepare(dosages))
    found = regression.fine_map(window, np.arange(80), regression.information(window))
    np.testing.assert_allclose(found.pip, expected.pip, atol=1e-8)


def test_no_eqtl_gives_no_set_and_no_noise_gives_one():
    rng = np.random.default_rng(1)
    units = unit_rows(simulate_window(rng, 100, 150))
    fits = [
        fine_map(units, units @ y, squares=y @ y, n=150)
        for y in unit_rows(rng.normal(size=(200, 150)))
    ]
    assert sum(bool(fit.signals) for fit in fits) <= 4
    (signal,) = fine_map(units, units @ units[30], squares=1, n=150).signals
    assert 30 in signal.members


def test_an_interaction_on_a_weaker_signal_gains_weight():
    rng = np.random.default_rng(1)
    dosages, context = simulate_window(rng, 300, 300, block=1), rng.normal(size=(300, 1))
    y = 1.5 * dosages[10] + (0.8 + 0.7 * context[:, 0]) * dosages[200] + rng.normal(size=300)
    signals = Signals()
    signals.add(scanned(dosages, y, np.arange(300)))
    posterior = signal_posteriors(signals.bayes_factors())["gene"]
    assert posterior[[10, 200]].tolist() == pytest.approx([0.5, 0.5], abs=0.01)
    scan = InteractionScan(
        np.arange(300),
        context[:, :0],
        standard_columns(context),
        donor_effects=False,
        donor_slopes=False,
    )
    effects = scan.test(scan.design.gene_sums(y[None])[0], dosages)
    tests = 1, np.arange(300), log10_p_of_t(effects.statistic[:, 1], effects.df[:, 1])
    first, every = (
        InteractionGene(effects, weighted=True, signals=given).level(*tests)
        for given in (None, posterior.to_numpy())
    )
    assert np.sum(10**every.log10_weights) == pytest.approx(1)
    assert every.log10_p < first.log10_p - 1.5


@pytest.mark.parametrize("samples", [1, 4])
def test_twins_inflate_neither_scan_once_they_are_known(samples):
    rng, pair = np.random.default_rng(1), np.arange(120) // 2
    donors = np.repeat(np.arange(120), samples)
    context = standard_columns(rng.normal(size=(60, samples))[pair].reshape(-1, 1))
    own = rng.normal(size=(2, 300, 60))[..., pair[donors]]
    expression = own[0] + own[1] * context.T + rng.normal(0, 0.5, own[0].shape)
    twins = sparse.csr_array((pair[:, None] == pair) - np.eye(120))
    rates = {}
    for name, relatives in {"unknown": None, "known": twins}.items():
        options = {"donor_effects": True, "relatives": relatives}
        for term, scan in enumerate(
            [
                StandardScan(donors, context[:, :0], donor_df=True, **options),
                InteractionScan(donors, context[:, :0], context, donor_slopes=True, **options),
            ]
        ):
            tests = [
                scan.test(gene, rng.binomial(2, 0.4, (20, 60))[:, pair] * 1.0)
                for gene in scan.design.gene_sums(expression)
            ]
            p = [10 ** log10_p_of_t(one.statistic[:, term], one.df[:, term]) for one in tests]
            rates[name, term] = np.mean(np.array(p) < 0.05)
    rates = pd.Series(rates)
    assert (rates["unknown"] > 0.12).all()
    assert rates["known"].between(0.035, 0.06).all(), rates
