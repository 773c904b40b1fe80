"""Joining variants across genome builds, against pairs that are known by construction."""

import numpy as np
import pandas as pd
import pytest

from surgepic.errors import InputError
from surgepic.genome.join_checks import require_joined
from surgepic.genome.joining import Builds, join_variants
from surgepic.genome.matching import Outcome
from surgepic.io.chains import read_chain
from surgepic.ledger import Ledger
from surgepic.links.coloc_tables import shared_statistics
from surgepic.stages.joins import rows_on_panel
from tests.support.chains import Block, write_chain
from tests.support.gwas import harmonised, panel_of, simulate_gwas, variants_of

OLD, NEW, SHIFT = "GRCh37", "GRCh38", 6_000_000
BLOCKS = [
    Block("2", 1, 1000, "2", 101),
    Block("2", 2001, 3000, "2", 9000, "-"),
    Block("2", 4001, 5000, "10", 4001),
    Block("2", 6001, 7000, "2", 20_001),
    Block("2", 6001, 7000, "2", 30_001),
]
# On GRCh37, on GRCh38, and the sign or the loss.
CASES = [
    ("2:10 A/G", "2:110 G/A", -1),
    ("2:20 AT/A", "2:120 AT/A", 1),
    ("2:110 A/G", "2:210 A/G", 1),  # where the first lies on GRCh38
    ("2:2001 A/G", "2:9000 T/C", 1),
    ("2:2002 A/T", "2:8999 A/T", -1),
    ("2:2003 C/G", "2:8998 G/C", 1),
    ("2:2010 AT/A", "2:8991 AT/A", Outcome.REVERSED_INDEL),
    ("2:1500 A/G", "2:1500 A/G", Outcome.UNMAPPED),
    ("2:4500 A/G", "10:4500 A/G", Outcome.OTHER_CHROMOSOME),
    ("2:6001 A/G", "2:20001 A/G", Outcome.SEVERAL_PLACES),
]


def table(side, ids=None):
    """One side of the cases. Without `ids`, each is named by its position."""
    parts = pd.Series([case[side] for case in CASES]).str.split("[: /]", expand=True)
    parts.columns = ["chrom", "pos", "effect_allele", "other_allele"]
    ids = ids or parts["chrom"] + ":" + parts["pos"]
    return parts.astype({"pos": int}).assign(variant_id=ids, effect_allele_frequency=0.2)


@pytest.fixture
def chains(tmp_path):
    def chains(blocks):
        return [read_chain(write_chain(tmp_path / "c.chain", blocks), f"{OLD}_to_{NEW}")]

    return chains


@pytest.mark.parametrize("lifted", ["query", "reference"])
def test_a_chain_serves_whichever_side_it_can_lift(chains, lifted):
    step = 1 if lifted == "query" else -1
    builds = Builds(*(OLD, NEW)[::step], chains(BLOCKS))
    match = join_variants(*(table(0), table(1))[::step], builds, need_sign=False)
    assert list(match.query_rows) == list(match.reference_rows) == list(range(6))
    outcome = match.outcome if lifted == "query" else match.reference_outcome
    assert [*match.sign, *outcome[6:]] == [case[2] for case in CASES]


def test_positions_and_ids_that_hold_them_never_match_by_coincidence():
    for ids in (None, [f"chr2_{row}_A_G" for row in range(len(CASES))]):
        match = join_variants(table(0, ids), table(0, ids), Builds(OLD, NEW))
        assert set(match.outcome) == {Outcome.NO_RSID}


@pytest.mark.parametrize("blocks", [None, BLOCKS])
def test_rsids_join_what_no_chain_places_but_not_across_chromosomes(chains, blocks):
    ids = [f"rs{row}" for row in range(len(CASES))]
    theirs = table(1, [f"{name}:5:A:G" for name in ids])
    theirs.loc[4, "effect_allele_frequency"] = 0.8
    match = join_variants(table(0, ids), theirs, Builds(OLD, NEW, chains(blocks) if blocks else []))
    assert list(match.query_rows) == list(match.reference_rows) == [0, 1, 2, 3, 4, 5, 6, 7, 9]
    assert list(match.sign) == [-1, 1, 1, 1, -1, 1, 1, 1, 1]
    assert match.outcome[8] == Outcome.OTHER_CHROMOSOME


def test_two_variants_lifted_to_one_site_match_nothing(chains):
    blocks = [Block("2", 10, 10, "2", 110), Block("2", 110, 110, "2", 110)]
    match = join_variants(table(0), table(1), Builds(OLD, NEW, chains(blocks)))
    assert list(match.outcome[[0, 2]]) == [Outcome.AMBIGUOUS] * 2


def test_ledgers_count_the_losses_of_either_side(chains, tmp_path):
    old, new, ledger = table(0), table(1), Ledger()
    builds = Builds(OLD, NEW, chains(BLOCKS))
    shared_statistics(old, new, ledger, names=("traits.t", "cohorts.c"), builds=builds)
    old.to_parquet(tmp_path / "old")
    new[::-1].to_parquet(tmp_path / "new")
    rows = rows_on_panel([tmp_path / "old"], [tmp_path / "new"], builds, ("c", "p"), ledger)
    assert list(rows["panel_row"]) == list(9 - rows["variant_row"]) == [9, 8, 7, 6, 5, 4]
    steps = ledger.table()
    assert list(steps["unit"]) == ["variants of traits.t"] * 4 + ["variants"] * 6
    assert list(steps["after"]) == [9, 8, 7, 6, 6, 9, 8, 7, 6, 6]
    assert steps["examples"][0].startswith("2:1500") and "no place" in steps["reason"][0]


def shifting(chains):
    return chains([Block(chrom, 1, 9 * SHIFT, chrom, SHIFT + 1) for chrom in ("2", "10")])


def test_a_traits_positions_stay_on_its_build_and_its_results_on_the_panels(chains, tmp_path):
    study = simulate_gwas()
    expected = harmonised(tmp_path, study, panel_of(study))[1]
    gwas = study.assign(BP=(study.BP + SHIFT).where(study.index > 9), SNP=study.SNP[:-5])
    panel = panel_of(study, builds=Builds(NEW, OLD))
    sumstats, aligned, removed = harmonised(tmp_path, gwas, panel)
    pd.testing.assert_frame_equal(aligned, expected[:-5])
    assert removed == {"build": 5}
    assert set(sumstats["pos"]) == set(gwas["BP"].fillna(0))
    panel = panel_of(study, builds=Builds(NEW, OLD, shifting(chains)))
    pd.testing.assert_frame_equal(harmonised(tmp_path, gwas, panel)[1], expected)


@pytest.mark.parametrize(
    ("shift", "named", "chained", "message"),
    [
        (0, True, False, "on one genome build"),
        (0, True, True, "on one genome build"),
        (0, False, True, "on one genome build"),
        (-SHIFT, True, True, "wrong way round"),
        (-SHIFT, False, True, "a `build` is wrong"),
        (SHIFT - 1, True, True, "counts from 0"),
        (SHIFT, False, False, "300 of 300 variants of g have none.*`chains"),
        (128_000_000, True, False, "g is on GRCh38, but it has positions beyond"),
    ],
)
def test_a_wrong_build_or_a_missing_chain_is_named(chains, shift, named, chained, message):
    panel = variants_of(simulate_gwas()).assign(pos=lambda t: t["pos"] + SHIFT)
    gwas = panel.assign(pos=panel["pos"] + shift, variant_id=panel["variant_id"] if named else "")
    builds = Builds(NEW, OLD, shifting(chains) if chained else [])
    with pytest.raises(InputError, match=message):
        require_joined(join_variants(gwas, panel, builds), gwas, panel, builds, ("g", "p"))


def test_a_dense_region_and_one_that_did_not_move_pass(caplog):
    genome = variants_of(simulate_gwas(30_000, chromosomes=["9"]))
    builds = Builds(NEW, OLD)
    for shift in (0, SHIFT):
        region, panel = genome[9000:10_000].assign(pos=genome["pos"] + shift), genome[::40]
        match = join_variants(region, panel, builds)
        require_joined(match, region, panel, builds, ("g", "p"))
        assert len(match.sign) == 25
    region["variant_id"] = np.where(region.index % 4 == 1, "", region["variant_id"])
    require_joined(match, region, panel, builds, ("g", "p"))
    assert "250 of 1,000 variants of g have none" in caplog.text


def test_a_chain_that_lacks_a_chromosome_is_refused(chains):
    variants = variants_of(simulate_gwas())
    with pytest.raises(InputError, match="no chain for chromosome 10"):
        join_variants(variants, variants, Builds(OLD, NEW, chains(BLOCKS)))


@pytest.mark.parametrize("blocks", [None, BLOCKS])
def test_an_empty_table_joins_nothing(chains, blocks):
    builds = Builds(OLD, NEW, chains(blocks) if blocks else [])
    assert set(join_variants(table(0), table(1)[:0], builds).outcome) == {Outcome.ABSENT}
    assert len(join_variants(table(0)[:0], table(1), builds).outcome) == 0
