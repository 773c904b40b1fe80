import numpy as np
import pandas as pd
import pytest

from surgepic.errors import InputError
from surgepic.simulate.contexts import explained
from surgepic.surge.api import find_contexts
from tests.support.contexts import planted_study

STUDY = planted_study(contexts=1)
SAMPLES = [f"s{number}" for number in range(len(STUDY.donors))]
EXPRESSION = pd.DataFrame(3 * STUDY.expression + 10, SAMPLES).add_prefix("gene")
DOSAGES = pd.DataFrame(STUDY.dosages).add_prefix("gene").rename("donor{}".format)
DONORS = pd.Series(DOSAGES.index[STUDY.donors], SAMPLES)
COVARIATES = pd.DataFrame(STUDY.covariates, SAMPLES)


def find(expression=EXPRESSION, dosages=DOSAGES, donors=DONORS, covariates=COVARIATES):
    return find_contexts(
        expression, dosages, donors=donors, covariates=covariates, max_contexts=2, seeds=2
    )


def test_tables_are_matched_by_label():
    found = find()
    assert explained(STUDY.contexts, found.contexts.to_numpy()) > 0.8
    assert found.variance.index.tolist() == ["context_1"]
    assert found.pairs.index.equals(EXPRESSION.columns)
    assert found.elbo.groupby("seed")["best"].all().sum() == 1

    shuffled = find(EXPRESSION.sample(frac=1, random_state=0), DOSAGES.iloc[::-1, ::-1])
    pd.testing.assert_frame_equal(shuffled.contexts.loc[SAMPLES], found.contexts)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dosages": DOSAGES.drop("donor3")}, "nothing for 'donor3'"),
        ({"dosages": DOSAGES.drop(columns="gene5")}, "nothing for 'gene5'"),
        ({"donors": DONORS.where(DONORS.index != "s4")}, "nothing for 's4'"),
        ({"expression": EXPRESSION.rename({"s1": "s2"})}, "'s2' twice"),
        ({"expression": EXPRESSION.assign(gene7=0.1)}, "'gene7' is constant"),
    ],
)
def test_bad_tables_are_named(change, message):
    with pytest.raises(InputError, match=message):
        find(**change)


def marker_study(interaction, ambient=0.0, log_levels=(-1, 2)):
    """Counts in two cell types. Every gene marks one of them, and has an eQTL."""
    rng = np.random.default_rng(1)
    donors, in_type = np.repeat(np.arange(60), 10), rng.choice([-1, 1], 600)
    dosages, sizes = rng.binomial(2, 0.4, (60, 200)), rng.uniform(0.5, 2, 600)
    slopes = rng.normal(0, interaction, 200)
    effects = rng.choice([-0.5, 0.5], 200) + np.outer(in_type, slopes)
    levels = np.where(in_type[:, None] == rng.choice([-1, 1], 200), *log_levels)
    rates = np.exp(levels + (dosages[donors] - 0.8) * effects)
    counts = rng.poisson(sizes[:, None] * ((1 - ambient) * rates + ambient * rates.mean(axis=0)))

    def fit(change=lambda counts: counts, **options):
        tables = change(pd.DataFrame(counts)), pd.DataFrame(dosages)
        return find_contexts(*tables, donors=pd.Series(donors), max_contexts=3, seeds=1, **options)

    return fit, in_type, slopes, pd.Series(sizes)


def test_constant_fold_changes_in_markers_give_no_context():
    fit, in_type, *_ = marker_study(0)
    assert fit().variance.empty
    assert fit(lambda counts: counts * 12.3).variance.empty
    assert not fit(np.log1p, covariates=pd.DataFrame(in_type)).variance.empty


def test_nor_do_they_with_ambient_rna_of_a_given_share():
    fit, *_, sizes = marker_study(0, ambient=0.15)
    assert fit(ambient=0.15, size_factors=sizes).variance.empty
    assert not fit(size_factors=sizes).variance.empty


def test_counts_give_a_planted_context_with_loadings_in_log_fold_changes():
    fit, in_type, slopes, sizes = marker_study(0.2, log_levels=(0.5, 2.5))
    gaps = np.random.default_rng(2).random((600, 200)) < 0.02
    found = fit(lambda counts: counts.mask(gaps), size_factors=sizes[::-1])
    assert found.variance.index.tolist() == ["context_1"]
    assert explained(in_type[:, None], found.contexts.to_numpy()) > 0.8
    assert 0.5 < abs(np.polyfit(slopes, found.pairs["context_1"], 1)[0]) < 1  # they are shrunk


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "poisson"}, "Choose one of"),
        ({"model": "counts", "change": lambda counts: counts - 1}, "negative"),
        ({"model": "gaussian", "ambient": 0.1}, "belong to the count model"),
        ({"ambient": 5}, "Give a share"),
        ({"size_factors": pd.Series(np.ones(599))}, "nothing for '599'"),
        ({"size_factors": pd.Series(np.zeros(600))}, "must be positive"),
    ],
)
def test_bad_options_for_counts_are_named(options, message):
    with pytest.raises(InputError, match=message):
        marker_study(0)[0](**options)
