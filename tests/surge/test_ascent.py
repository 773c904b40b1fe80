import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import special, stats

from surgepic.simulate.contexts import plant_contexts
from surgepic.surge import workers
from surgepic.surge.climb import Effort, ascend
from surgepic.surge.data import TrainingData
from surgepic.surge.gaussian import context_step, pair_step
from surgepic.surge.gaussian.ascent import sweep
from surgepic.surge.gaussian.posterior import random_start
from tests.support.contexts import DESIGNS, planted_study, rng, training_data

PRIOR = 1e-3


def gamma_terms(count, mean):
    """E[log precision], and E[log prior] plus entropy."""
    shape = PRIOR + count / 2
    expected_log = special.digamma(shape) + np.log(mean / shape)
    prior = PRIOR * np.log(PRIOR) - special.gammaln(PRIOR) + (PRIOR - 1) * expected_log
    return expected_log, prior - PRIOR * mean + stats.gamma.entropy(shape, scale=mean / shape)


def expected_log_density(square, precision, log_precision):
    return (log_precision - np.log(2 * np.pi) - precision * square) / 2


def entropy(variance):
    return np.log(2 * np.pi * np.e * variance) / 2


def normal_terms(mean, variance, precision, log_precision):
    return expected_log_density(mean**2 + variance, precision, log_precision) + entropy(variance)


def literal_elbo(data, q):
    """The paper's ELBO, one value and one factor at a time."""
    total = 0
    for k, precision in enumerate(q.context_precisions):
        log_precision, terms = gamma_terms(data.samples, precision)
        total += terms
        for n, donor in enumerate(data.donors):
            variance = q.context_variances[donor, k]
            total += normal_terms(q.contexts[n, k], variance, precision, log_precision)
    return total + sum(literal_pair_elbo(data, q, t) for t in range(data.pairs))


def literal_pair_elbo(data, q, t):
    noise, kappa = q.noise_precisions[t], q.donor_precisions[t]
    log_noise, total = gamma_terms(data.samples, noise)
    v, v_variance = q.loadings[t], q.loading_variances[t]
    total += normal_terms(v, v_variance, 1, 0).sum()
    total += normal_terms(q.shared_effects[t], q.shared_variances[t], 1e-3, np.log(1e-3))
    w_variance = 1 / (noise * (data.covariates**2).sum(axis=0))
    total += entropy(w_variance).sum()
    log_kappa, kappa_terms = gamma_terms(len(data.genotypes), kappa)
    total += kappa_terms * data.donor_effects

    for donor, (g, h) in enumerate(zip(data.genotypes[:, t], data.interacting[:, t], strict=True)):
        samples = np.flatnonzero(data.donors == donor)
        residuals, variances = [], []
        for n in samples:
            x, u, u_variance = data.covariates[n], q.contexts[n], q.context_variances[donor]
            fitted = x @ q.covariate_effects[t] + g * q.shared_effects[t] + h * (u @ v)
            residuals.append(data.expression[n, t] - fitted)
            of_products = (u**2 + u_variance) @ (v**2 + v_variance) - u**2 @ v**2
            variances.append(x**2 @ w_variance + g**2 * q.shared_variances[t] + h**2 * of_products)
        alpha = alpha_variance = 0
        if data.donor_effects:
            alpha_variance = 1 / (noise * len(samples) + kappa)
            alpha = noise * sum(residuals) * alpha_variance
            total += normal_terms(alpha, alpha_variance, kappa, log_kappa)
        for residual, variance in zip(residuals, variances, strict=True):
            square = (residual - alpha) ** 2 + variance + alpha_variance
            total += expected_log_density(square, noise, log_noise)
    return total


def climb(data, contexts, effort, **options):
    return ascend(sweep, data, random_start(data, np.ones(contexts), rng(2)), effort, **options)


@pytest.mark.parametrize("sizes", [[1] * 12, [1, 4, 2, 3, 2], [45, 1, 30, 24]])
@pytest.mark.parametrize("donor_effects", [False, True])
@pytest.mark.parametrize("permuted", [False, True])
@pytest.mark.parametrize("sweeps", [2, 9])
def test_elbo_equals_a_literal_evaluation(sizes, donor_effects, permuted, sweeps):
    study = plant_contexts(
        rng(), np.array(sizes), pairs=6, contexts=2, effect_sd=2, donor_sd=0.5, covariates=2
    )
    order = np.roll(np.arange(len(sizes)), permuted)
    data = training_data(study, donor_effects=donor_effects, donor_order=order)
    done = climb(data, 4, Effort(max_sweeps=sweeps))
    assert done.elbo[-1] == pytest.approx(literal_elbo(data, done.posterior), rel=1e-11)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("permuted", [False, True])
@pytest.mark.parametrize("donor_effects", [False, True])
def test_elbo_never_falls(design, permuted, donor_effects):
    order = np.roll(np.arange(len(DESIGNS[design])), permuted)
    data = training_data(planted_study(design, 60), donor_effects=donor_effects, donor_order=order)
    done = climb(data, 5, Effort(max_sweeps=60), hold_precisions=permuted)
    assert np.diff(done.elbo).min() > -1e-8
    assert done.counts[-1] == 5 or not permuted


def test_acceleration_reaches_a_higher_elbo_in_far_fewer_sweeps():
    data = training_data(planted_study(donor_sd=0, contexts=3))
    fast, plain = (climb(data, 6, Effort(accelerate=choice)) for choice in (True, False))
    assert fast.converged and fast.counts[-1] == 3
    assert fast.elbo[-1] > plain.elbo[-1]
    assert 3 * len(fast.elbo) < len(plain.elbo)


@pytest.fixture
def shared_out(monkeypatch):
    """For each step that a pool ran, the threads that took its tasks, a list entry a task."""
    steps = []

    class Pool(ThreadPoolExecutor):
        def map(self, function, tasks):
            threads, both_started = [], threading.Barrier(min(len(tasks), 2), timeout=60)
            steps.append(threads)

            def run(task):
                # Or one quick thread could take every task.
                if task in tasks[:2]:
                    both_started.wait()
                threads.append(threading.get_ident())
                return function(task)

            return super().map(run, tasks)

    monkeypatch.setattr(workers, "ThreadPoolExecutor", Pool)
    # These floors would keep a small study's donors, covariates and pairs in one task each.
    monkeypatch.setattr(context_step, "FEWEST_DONORS", 3)
    monkeypatch.setattr(context_step, "FEWEST_COVARIATES", 1)
    monkeypatch.setattr(pair_step, "CHUNK_VALUES", 0)
    monkeypatch.setattr(pair_step, "LEAST_CHUNK", 35)
    return steps


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("permuted", [False, True])
def test_threads_and_block_sizes_change_only_rounding(design, permuted, monkeypatch, request):
    study, sweeps = planted_study(design), 12
    order = np.roll(np.arange(len(DESIGNS[design])), permuted)

    def fit(threads, **options):
        data = training_data(study, donor_order=order, **options)
        return climb(data, 4, Effort(sweeps, threads), hold_precisions=permuted)

    whole = fit(1)
    steps, blocks, read = request.getfixturevalue("shared_out"), [], TrainingData.block
    monkeypatch.setattr(
        TrainingData, "block", lambda data, rows: blocks.append(rows) or read(data, rows)
    )
    split = fit(3, block_values=1000)

    assert len(steps) == sweeps * (4 if design == "many samples" else 2)
    assert all(len(set(threads)) > 1 for threads in steps)
    assert max(rows.stop - rows.start for rows in blocks) <= 9  # 1000 values of 120 pairs
    # The last two steps share out samples and pairs. Some task reads several blocks.
    assert len(blocks) > sweeps * len(steps[-2])
    np.testing.assert_allclose(split.elbo, whole.elbo, rtol=1e-10)
    for name, values in vars(whole.posterior).items():
        np.testing.assert_allclose(vars(split.posterior)[name], values, 1e-7, 1e-8, err_msg=name)
