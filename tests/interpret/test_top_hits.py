import numpy as np
import pytest

from surgepic.count_model.exposure import Exposure
from surgepic.interpret.top_hits import count_profile, genotype_profile
from surgepic.report.charts.cohort import genotype_by_context


def marker(interaction=0.0, ambient=0.0, each=20, level=2.0, seed=0):
    """A gene that rises e-fold per SD of the context, with a log fold change of 0.4 per allele."""
    rng = np.random.default_rng(seed)
    donors = np.arange(6000) // each
    dosages, context = rng.binomial(2, 0.5, 6000)[donors], rng.normal(size=6000)
    effects = (0.4 + interaction * context) * (dosages - 1) + rng.normal(0, 0.1, 6000)[donors]
    rates, sizes = level * np.exp(context + effects), rng.uniform(0.5, 2, 6000)
    counts = rng.poisson(sizes * ((1 - ambient) * rates + ambient * rates.mean())).astype(float)
    # Stands for the expression PCs, which tell a gene's level.
    covariates = np.log((1 - ambient) * np.exp(context) + ambient * np.exp(0.5))[:, None]
    return counts, dosages, context, donors, covariates, Exposure(sizes, ambient=ambient)


def effects(profile):
    """The effect per allele at the mean of the context, and its slope."""
    means = profile.pivot(index="position", columns="genotype", values="mean")
    return np.polyfit(means.index, (means[2] - means[0]) / 2, 1)[::-1]


@pytest.mark.parametrize("interaction", [0, 0.15])
@pytest.mark.parametrize("study", [{}, {"ambient": 0.1}, {"each": 1}])
def test_lines_part_by_the_planted_fold_change(interaction, study):
    found = []
    for seed in range(10):
        counts, *rest = marker(interaction, seed=seed, **study)
        counts[::17] = np.nan
        found.append(effects(count_profile(counts, *rest)))
    assert np.mean(found, axis=0) == pytest.approx([0.4, interaction], abs=0.03)


def test_on_a_logarithm_of_counts_the_same_lines_are_not_parallel():
    counts, *rest, exposure = marker()
    assert effects(genotype_profile(np.log1p(counts / exposure.sizes), *rest))[1] > 0.06


def test_a_silent_bin_has_no_point():
    counts, dosages, context, donors, _, exposure = marker(level=0.1)
    on = context > 0
    profile = count_profile(counts * on, dosages, context, donors, 1.0 * on[:, None], exposure)
    assert profile["position"].min() > -1
    assert (profile["position"] > 0.3).sum() == 6


@pytest.mark.parametrize(("unit", "words"), [("sd", "SDs"), ("log_fold_change", "fold change")])
def test_the_axis_names_the_unit(unit, words):
    profile = count_profile(*marker()).assign(beta_unit=unit, effect_allele="A", context="c")
    assert words in genotype_by_context("hit", profile, "cohort").layout["yaxis"]["title"]["text"]


@pytest.mark.parametrize("counted", [False, True])
def test_many_covariates_do_not_flatten_the_picture_of_an_eqtl(counted):
    rng, donors, slopes = np.random.default_rng(0), np.arange(100), []
    for _ in range(30):
        dosages, covariates = rng.binomial(2, 0.4, 100), rng.normal(size=(100, 25))
        level = 0.5 * dosages + covariates @ rng.normal(0, 0.05, 25) + rng.normal(0, 0.1, 100)
        rest = dosages, np.zeros(100), donors, covariates
        profile = genotype_profile(level, *rest)
        if counted:
            counts = rng.poisson(50 * np.exp(level)).astype(float)
            profile = count_profile(counts, *rest, Exposure(np.ones(100)))
        slopes.append(np.polyfit(profile["genotype"], profile["mean"], 1)[0])
    assert np.mean(slopes) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("each", [1, 20])
@pytest.mark.parametrize("change", [-1, 1])
def test_a_large_change_in_a_rare_type_is_drawn_at_its_size(each, change):
    rng, donors = np.random.default_rng(0), np.arange(6000) // each
    dosages, rare = rng.binomial(2, 0.3, 6000)[donors], 1.0 * (rng.random(6000) < 0.15)
    counts = rng.poisson(30 * np.exp(change * rare * dosages)).astype(float)
    profile = count_profile(counts, dosages, rare, donors, rare[:, None], Exposure(np.ones(6000)))
    means = profile.query("position == 1").set_index("genotype")["mean"]
    assert np.diff(means) == pytest.approx([change, change], abs=0.15)
