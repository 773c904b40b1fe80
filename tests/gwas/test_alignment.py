import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surgepic.errors import InputError
from tests.support.gwas import harmonised, other_strand, panel_of, plain, simulate_gwas, swapped

SEEDS = st.integers(0, 2**32 - 1)


@pytest.fixture
def gwas():
    return simulate_gwas()


def palindromic(gwas):
    return (gwas.EA + gwas.NEA).isin(["AT", "CG"])


@given(SEEDS, st.sampled_from([[], ["SNP"], ["BP"], ["CHR", "BP"]]), st.booleans())
def test_any_way_to_write_a_study_gives_its_true_z(tmp_path_factory, seed, absent, lower):
    rng, truth = np.random.default_rng(seed), simulate_gwas(80, seed)
    swaps, flips = rng.random((2, len(truth))) < rng.random((2, 1))
    written = other_strand(swapped(truth, swaps), flips).sample(frac=1, random_state=rng)
    if lower:
        written = written.assign(EA=written.EA.str.lower(), CHR="chr" + written.CHR)
    folder = tmp_path_factory.mktemp("gwas")
    sumstats, aligned, removed = harmonised(folder, written.drop(columns=absent), panel_of(truth))
    assert not removed
    assert list(aligned["variant_id"]) == list(truth.SNP)
    assert list(aligned["effect_allele"]) == list(truth.EA)
    assert list(sumstats["pos"]) == list(truth.BP)
    np.testing.assert_allclose(aligned["z"], truth.BETA / truth.SE)
    np.testing.assert_array_equal(aligned["effect_allele_frequency"], truth.EAF)


@settings(max_examples=8)
@given(SEEDS)
def test_the_order_of_rows_changes_nothing_even_among_duplicates(tmp_path_factory, seed):
    rng, truth = np.random.default_rng(seed), simulate_gwas(60, seed)
    some = [truth.sample(6, random_state=rng) for _ in range(4)]
    extra = [
        some[0].assign(N=5),
        swapped(some[1]),
        some[2].assign(BETA=0, P=1),
        some[3].assign(EA="GG"),
    ]
    rows, folder = pd.concat([truth, *extra]), tmp_path_factory.mktemp("gwas")
    one, other = (
        harmonised(folder, rows.sample(frac=1, random_state=rng), panel_of(truth)) for _ in range(2)
    )
    pd.testing.assert_frame_equal(one[0], other[0])
    pd.testing.assert_frame_equal(one[1], other[1])
    assert one[2] == other[2]


@settings(max_examples=8)
@given(SEEDS)
def test_the_panels_choice_of_allele_only_turns_the_sign(tmp_path_factory, seed):
    truth = simulate_gwas(80, seed)
    turned = np.random.default_rng(seed).random(len(truth)) < 0.5
    panel = panel_of(swapped(truth, turned))
    _, aligned, _ = harmonised(tmp_path_factory.mktemp("gwas"), truth, panel)
    np.testing.assert_allclose(aligned["z"], np.where(turned, -1, 1) * truth.BETA / truth.SE)


def test_a_strand_is_settled_only_by_two_clear_frequencies(tmp_path):
    truth = simulate_gwas(4, pairs=["A/T"]).assign(EAF=[0.1, 0.45, 0.38, 0.1])
    written = other_strand(truth).assign(EAF=[0.1, 0.38, 0.45, np.nan])
    sumstats, aligned, removed = harmonised(tmp_path, written, panel_of(truth))
    assert (len(sumstats), removed) == (4, {"strand": 3})
    assert list(aligned["z"]) == [truth.BETA[0] / truth.SE[0]]


def test_a_borrowed_frequency_is_declared_and_settles_no_strand(tmp_path, gwas, caplog):
    sumstats, aligned, removed = harmonised(tmp_path, gwas.drop(columns="EAF"), panel_of(gwas))
    assert removed == {"strand": palindromic(gwas).sum()}
    np.testing.assert_array_equal(aligned["effect_allele_frequency"], gwas.EAF[~palindromic(gwas)])
    assert sumstats["effect_allele_frequency"].isna().all()
    assert "the panel's is used" in caplog.text


@pytest.mark.parametrize("label", ["MAF", "EAF"])
def test_a_minor_allele_frequency_tells_rarity_but_no_strand(tmp_path, gwas, label):
    minor = 0.9 * np.minimum(gwas.EAF, 1 - gwas.EAF)
    written = gwas.drop(columns="EAF").assign(**{label: minor})
    sumstats, aligned, removed = harmonised(tmp_path, written, panel_of(gwas))
    assert removed == {"strand": palindromic(gwas).sum()}
    expected = np.where(gwas.EAF < 0.5, minor, 1 - minor)[~palindromic(gwas)]
    np.testing.assert_allclose(aligned["effect_allele_frequency"], expected)
    assert sumstats["effect_allele_frequency"].isna().all()


def test_a_study_that_always_counts_the_minor_allele_keeps_its_strands(tmp_path, gwas):
    _, aligned, removed = harmonised(tmp_path, swapped(gwas, gwas.EAF > 0.5), panel_of(gwas))
    assert not removed
    np.testing.assert_allclose(aligned["z"], gwas.BETA / gwas.SE)


def test_the_other_alleles_frequency_stops_until_it_is_named(tmp_path, gwas):
    written = gwas.assign(EAF=1 - gwas.EAF)
    with pytest.raises(InputError, match="other_allele_frequency: EAF"):
        harmonised(tmp_path, written, panel_of(gwas))
    _, aligned, _ = harmonised(tmp_path, written, panel_of(gwas), other_allele_frequency="EAF")
    np.testing.assert_allclose(aligned["z"], gwas.BETA / gwas.SE)


def test_a_far_frequency_drops_the_variant_and_many_stop_the_run(tmp_path):
    gwas = simulate_gwas(pairs=["A/G"]).assign(EAF=0.4)
    panel = panel_of(gwas)
    gwas.loc[:1, "EAF"] = 0.62, 0.58
    assert harmonised(tmp_path, gwas, panel)[2] == {"panel frequency": 1}
    assert not harmonised(tmp_path, gwas, panel_of(gwas.assign(EAF=0.4), people=20))[2]
    gwas.loc[:100, "EAF"] = 0.1
    with pytest.raises(InputError, match="same ancestry"):
        harmonised(tmp_path, gwas, panel)


def test_z_alone_gives_the_burden_weights_of_the_full_file(tmp_path, gwas):
    written = gwas.assign(Z=gwas.BETA / gwas.SE)
    _, aligned, _ = harmonised(tmp_path, written.drop(columns=["BETA", "SE"]), panel_of(gwas))
    ratios = aligned["se"] / gwas.SE
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-4)
    written.loc[::3, ["BETA", "SE"]] = np.nan
    _, aligned, _ = harmonised(tmp_path, written, panel_of(gwas))
    np.testing.assert_allclose(aligned["se"], gwas.SE, rtol=1e-4)


def test_plink1_regressions_take_the_other_allele_from_the_panel(tmp_path, gwas):
    written = other_strand(swapped(gwas, gwas.index % 2 == 0), gwas.index < 20)
    written = written.drop(columns=["NEA", "EAF"]).rename(columns={"EA": "A1"}).assign(TEST="ADD")
    _, aligned, _ = harmonised(tmp_path, written, panel_of(gwas))
    kept = gwas[~palindromic(gwas) & ((gwas.index >= 20) | (gwas.EA == "AT"))]
    assert list(aligned["variant_id"]) == list(kept.SNP)
    np.testing.assert_allclose(aligned["z"], kept.BETA / kept.SE)


def test_common_variants_of_a_much_smaller_sample_are_left_out(tmp_path, gwas):
    gwas.loc[:2, ["EAF", "N"]] = [[0.2, 13_000], [0.2, 14_000], [0.995, 100]]
    sumstats, aligned, removed = harmonised(tmp_path, gwas, panel_of(gwas))
    assert (len(sumstats), removed) == (len(gwas), {"small sample": 1})
    assert list(aligned["variant_id"]) == list(gwas.SNP[1:])


def test_gene_tests_ask_for_a_sample_size(tmp_path, gwas):
    with pytest.raises(InputError, match="no sample size"):
        harmonised(tmp_path, gwas.drop(columns="N"), panel_of(gwas))
    _, aligned, _ = harmonised(tmp_path, gwas.drop(columns="N"), panel_of(gwas), n=1234)
    assert set(aligned["n"]) == {1234}


def test_unmatched_variants_stay_in_sumstats_and_are_counted(tmp_path, gwas):
    panel = panel_of(gwas[5:])
    gwas.loc[0, "CHR"] = "X"
    gwas.loc[5:6, "EA"] = "GGG"
    sumstats, aligned, removed = harmonised(tmp_path, gwas, panel)
    assert len(sumstats) == len(gwas)
    assert removed == {"chromosome": 1, "panel": 4, "panel alleles": 2}
    pd.testing.assert_frame_equal(
        aligned[panel.variants.columns], plain(panel.variants[2:]).reset_index(drop=True)
    )


def test_a_gwas_that_lacks_a_chromosome_of_its_panel(tmp_path, caplog):
    gwas = simulate_gwas(chromosomes=("2", "10", "3", "X"))
    harmonised(tmp_path, gwas[gwas.CHR != "X"], panel_of(gwas))
    assert "no gene is tested" not in caplog.text
    harmonised(tmp_path, gwas[gwas.CHR == "3"].drop(columns=["CHR", "BP"]), panel_of(gwas))
    assert "no variant of panels.p on chromosomes 2, 10," in caplog.text
