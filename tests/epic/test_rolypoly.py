"""RolyPoly against a least-squares fit whose design is written out row by row."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from surgepic.epic import rolypoly
from surgepic.epic.rolypoly import genome_blocks, rolypoly_table, window_sums

PEOPLE, GENES_PER_BLOCK, STEP = 25, 8, 12


@dataclass(frozen=True)
class Study:
    genes: pd.DataFrame
    windows: list[np.ndarray]
    dosages: np.ndarray
    z: np.ndarray
    se: np.ndarray
    profiles: pd.DataFrame

    def table(self, seed=0):
        sums = window_sums(self.dosages.__getitem__, self.windows, self.z, self.se)
        table = rolypoly_table(self.genes.join(sums), self.profiles, np.random.default_rng(seed))
        return table.set_index("cell_type")

    def only(self, genes):
        return replace(
            self,
            genes=self.genes.iloc[genes].reset_index(drop=True),
            windows=[self.windows[gene] for gene in genes],
            profiles=self.profiles.iloc[genes],
        )


def simulate(blocks=12, planted=0.0):
    """Overlapping windows, some with no variant and some with more variants than people."""
    rng, count = np.random.default_rng(1), blocks * GENES_PER_BLOCK
    genes = pd.DataFrame({"chrom": "1", "start": np.arange(count) * 250_000})
    windows = [
        STEP * gene + np.arange(size) for gene, size in enumerate(rng.integers(1, 40, count))
    ]
    windows[3] = windows[3][:0]
    size = STEP * count + 40
    founders = np.repeat(rng.binomial(2, 0.4, (size // 4, PEOPLE)), 4, axis=0)
    dosages = np.where(
        rng.random(founders.shape) < 0.3, rng.binomial(2, 0.4, founders.shape), founders
    )
    profiles = pd.DataFrame(rng.gamma(2, size=(count, 5)), columns=list("abcde"))
    profiles.loc[::5, "c"] += 10
    profiles.iloc[7] = 0.1
    z = rng.normal(size=size)
    for window in windows[::5]:
        z[window] += planted * rng.normal(size=len(window))
    return Study(genes, windows, dosages.astype(float), z, rng.uniform(0.01, 0.03, size), profiles)


def explicit_rows(study):
    """The outcome, design and block of every variant in every window."""
    outcome, design, blocks = [], [], []
    for gene, window in enumerate(study.windows):
        expression = study.profiles.iloc[gene]
        if expression.nunique() == 1 or not len(window):
            continue
        value = ((expression - expression.mean()) / expression.std()).abs().to_numpy()
        r = np.atleast_2d(np.corrcoef(study.dosages[window]))
        for place, variant in enumerate(window):
            beta = study.z[variant] * study.se[variant]
            outcome.append(beta**2 - study.se[variant] ** 2)
            design.append([1, *(sum(r[place] ** 2) * value)])
            blocks.append(gene // GENES_PER_BLOCK)
    return np.array(outcome), np.array(design), np.array(blocks)


def test_estimates_and_errors_are_those_of_refitting_the_explicit_rows():
    study = simulate()
    table = study.table(seed=5).sort_index()
    outcome, design, blocks = explicit_rows(study)
    beta = sm.OLS(outcome, design).fit().params[1:]
    draws = []
    for times in np.random.default_rng(5).multinomial(12, [1 / 12] * 12, 100):
        rows = np.repeat(np.arange(len(outcome)), times[blocks])
        draws.append(sm.OLS(outcome[rows], design[rows]).fit().params[1:])
    se = np.std(draws, axis=0, ddof=1)
    p = stats.norm.sf(beta / se)
    expected = np.column_stack([beta, se, p, np.log10(p), np.minimum(5 * p, 1)])
    np.testing.assert_allclose(table.loc[:, "beta":], expected, rtol=1e-8)
    assert set(table["n_genes"]) == {sum(len(window) > 0 for window in study.windows) - 1}


def test_a_planted_cell_type_comes_first():
    best = simulate(blocks=60, planted=3).table().iloc[0]
    assert best.name == "c"
    assert best["p_bonferroni"] < 1e-3


def test_order_alleles_and_the_traits_unit_change_no_p_value():
    study, rng = simulate(), np.random.default_rng(2)
    flipped = rng.random(len(study.z)) < 0.5
    other = replace(
        study.only(rng.permutation(len(study.genes))),
        dosages=np.where(flipped[:, None], 2 - study.dosages, study.dosages),
        z=np.where(flipped, -study.z, study.z),
        se=study.se * 1e-4,
    )
    other = replace(other, profiles=other.profiles[list("dbeac")])
    pd.testing.assert_series_equal(study.table()["p"], other.table()["p"], rtol=1e-8)


def test_equal_cell_types_have_no_test_and_the_others_keep_theirs():
    study = simulate()
    study = replace(study, profiles=study.profiles.assign(f=study.profiles["a"]))
    table = study.table().sort_index()
    assert table["status"].tolist() == [rolypoly.COLLINEAR, *["tested"] * 4, rolypoly.COLLINEAR]
    assert table.loc[["a", "f"], "beta":].isna().all(axis=None)
    outcome, design, _ = explicit_rows(study)
    rest = table.loc["b":"e"]
    np.testing.assert_allclose(rest["beta"], sm.OLS(outcome, design[:, :-1]).fit().params[2:])
    np.testing.assert_allclose(rest["p_bonferroni"], np.minimum(4 * rest["p"], 1))


@pytest.mark.parametrize(
    ("genes", "cell_types", "reason"),
    [
        (range(96), "a", rolypoly.NO_GENES),
        ([], "abcde", rolypoly.NO_GENES),
        (range(96), "ab", rolypoly.COLLINEAR),
        (range(72), "abcde", rolypoly.FEW_BLOCKS),
    ],
)
def test_what_cannot_be_tested_keeps_its_row_and_has_no_number(genes, cell_types, reason):
    study = simulate().only(list(genes))
    table = replace(study, profiles=study.profiles[list(cell_types)]).table()
    assert table["status"].to_dict() == dict.fromkeys(cell_types, reason)
    assert table.loc[:, "beta":].isna().all(axis=None)


def test_barely_more_genes_than_cell_types_give_no_number():
    """Only one draw in 60 has nine of the ten genes."""
    study = simulate().only(range(0, 80, GENES_PER_BLOCK))
    profiles = pd.DataFrame(np.random.default_rng(4).gamma(2, size=(10, 9)))
    table = replace(study, profiles=profiles).table()
    assert set(table["status"]) == {rolypoly.UNSTABLE}
    assert table.loc[:, "beta":].isna().all(axis=None)


def test_a_genome_has_a_hundred_even_blocks_of_neighbours():
    rng = np.random.default_rng(3)
    genes = pd.DataFrame({"chrom": rng.integers(1, 23, 9000), "start": rng.integers(0, 1e8, 9000)})
    genes = genes.sort_values(["chrom", "start"]).astype({"chrom": str})
    blocks = genome_blocks(genes)
    assert (np.diff(blocks) >= 0).all()
    np.testing.assert_allclose(np.bincount(blocks), [90] * 100, atol=20)
    stretches = genes.assign(block=blocks).groupby(["chrom", genes["start"] // 2_000_000])
    assert stretches["block"].nunique().max() == 1
