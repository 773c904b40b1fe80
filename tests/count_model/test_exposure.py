"""Size factors, and which tables pass for linear."""

import numpy as np
import pytest

from surgepic.count_model.exposure import is_linear, size_factors


@pytest.mark.parametrize("mean", [1, 100])
@pytest.mark.parametrize("genes", [2, 5, 30, 300])
def test_one_genes_eqtl_does_not_pass_into_the_size_factors(genes, mean):
    rng = np.random.default_rng(0)
    dosages, depths = rng.binomial(2, 0.4, 500), rng.lognormal(0, 0.4, 500)
    means = np.full((genes, 1), mean) * depths
    means[0] *= 200 * np.exp(0.5 * dosages)
    sizes = size_factors(rng.poisson(means).astype(float))
    assert abs(np.polyfit(dosages, np.log(sizes / depths), 1)[0]) < 0.06
    if genes >= 30:
        assert np.corrcoef(np.log(sizes), np.log(depths))[0, 1] > 0.85


def test_only_counts_and_their_like_are_linear():
    rng = np.random.default_rng(0)
    tpm = rng.lognormal(2, 2, (300, 1)) * rng.lognormal(0, 0.4, (300, 200))
    logs = np.log2(1 + tpm)
    stray = logs.copy()
    stray[3, 7] = 99
    assert is_linear(tpm) and is_linear(tpm.round()) and is_linear(tpm[tpm.min(axis=1) > 0.5])
    assert not any(map(is_linear, (logs, stray, tpm - 1, tpm + 100)))
