"""What only a file of several parts can show. `harmonised` runs every test in tiny blocks too."""

import numpy as np
import pandas as pd
import pytest

from surgepic.errors import InputError
from surgepic.genome.join_checks import require_joined
from surgepic.genome.joining import Builds, join_variants
from surgepic.gwas import sorting
from surgepic.gwas.candidates import join_parts
from surgepic.gwas.validation import validate
from surgepic.io.gwas.read import read_gwas
from surgepic.ledger import Ledger
from surgepic.parts import Parts
from tests.support.blocks import tiny_blocks
from tests.support.gwas import ONE_BUILD, harmonised, panel_of, simulate_gwas, variants_of


@pytest.fixture
def gwas():
    return simulate_gwas(rows=400)


def valid(folder, gwas):
    gwas.to_csv(folder / "whole.tsv", sep="\t", index=False, na_rep="NA")
    return validate(read_gwas(folder / "whole.tsv"), n=None, ledger=Ledger())


def in_parts(table, rows=50):
    return Parts.of(table[start : start + rows] for start in range(0, len(table), rows))


def test_repeats_far_apart_among_placed_and_unplaced_rows(tmp_path, gwas):
    some = gwas.assign(BP=gwas.BP.mask(gwas.index % 3 == 0))
    other_effect = some[20:30].assign(BETA=lambda rows: -rows.BETA)
    rows = pd.concat([some.sample(frac=1, random_state=1), some[:20], other_effect])
    table, _, removed = harmonised(tmp_path, rows, panel_of(gwas))
    assert (removed["repeats"], removed["duplicates"]) == (20, 20)
    assert list(table["pos"]) == list(gwas.BP.drop(range(20, 30)))


def test_the_last_rows_decide_what_a_column_means(tmp_path, gwas):
    last = gwas.index == 399
    columns = {
        "FILTER": np.where(last, "PASS", np.where(gwas.index < 10, "LowQual", ".")),
        "INFO": np.where(last, "0.1", "typed"),
        "TEST": np.where(gwas.index < 200, "ADD-WGR", "ADD"),
    }
    for name, removed in [("FILTER", 10), ("INFO", 1), ("TEST", 200)]:
        found = harmonised(tmp_path, gwas.assign(**{name: columns[name]}))[2]
        assert list(found.values()) == [removed]


@pytest.mark.parametrize(("first", "last"), [("0.9", "0,9"), ("0,9", "0.9"), ("1", "1,000")])
def test_commas_are_judged_over_the_whole_column(tmp_path, gwas, first, last):
    with pytest.raises(InputError, match="may mark decimals or thousands"):
        harmonised(tmp_path, gwas.assign(INFO=[first] * 200 + ["NA"] * 199 + [last]))
    assert not harmonised(tmp_path, gwas.assign(INFO=["1,000"] * 399 + ["0,9"]))[2]


def test_the_digits_of_tiny_p_values_in_any_part(tmp_path, gwas):
    written = {3: "1e-400", 200: "1e-500", 399: "1e-600"}
    rows = gwas.drop(columns="SE").assign(P=[written.get(row, p) for row, p in gwas.P.items()])
    found = harmonised(tmp_path, rows)[0]["log10_p"][list(written)]
    np.testing.assert_allclose(found, [-400, -500, -600])


@pytest.mark.parametrize("columns", [[], ["CHR", "BP"]], ids=["by position", "by ID"])
def test_a_shuffled_file_is_sorted_in_small_stretches(tmp_path, gwas, columns):
    table = valid(tmp_path, gwas.drop(columns=columns))
    parts = in_parts(table.sample(frac=1, random_state=1))
    with tiny_blocks(rows=20):
        every = ((part, np.arange(len(part))) for part in parts)
        found = list(sorting.stretches(every, sorting.plan_stretches(parts), tmp_path))
    assert [set(part["variant_id"]) for part in found] == [
        set(part["variant_id"]) for part in in_parts(table, 20)
    ]


@pytest.mark.parametrize("builds", [ONE_BUILD, Builds("GRCh38", "GRCh37")], ids=["one", "two"])
def test_only_candidates_are_held_and_they_pair_as_the_whole_would(tmp_path, gwas, builds):
    table, panel = valid(tmp_path, gwas), variants_of(gwas[::10])
    panel.loc[::2, "pos"] += 1
    joined = join_parts(in_parts(table), panel, builds, list(table), tmp_path)
    whole = join_variants(table, panel, builds, need_sign=False)
    assert list(joined.near.index[joined.match.query_rows]) == list(whole.query_rows)
    assert list(joined.match.reference_rows) == list(whole.reference_rows) == list(range(40))
    assert len(joined.near) < 80 and len(joined.near) + sum(map(len, joined.rest)) == 400


@pytest.mark.parametrize("builds", [ONE_BUILD, Builds("GRCh38", "GRCh37")], ids=["one", "two"])
@pytest.mark.parametrize("named", [True, False])
def test_a_poor_overlap_counts_and_quotes_rows_that_are_not_held(tmp_path, gwas, builds, named):
    gwas["BP"] += 10**7
    table = valid(tmp_path, gwas if named else gwas.drop(columns="SNP"))
    panel = variants_of(simulate_gwas(rows=3000, seed=1, chromosomes=("2",)))
    panel = panel.assign(variant_id="rs0", pos=gwas.BP[20] + 1 + 47 * panel.index)
    joined, names = join_parts(in_parts(table), panel, builds, list(table), tmp_path), ("a", "b")
    with pytest.raises(InputError) as expected:
        whole = join_variants(table, panel, builds, need_sign=False)
        require_joined(whole, table, panel, builds, names)
    with pytest.raises(InputError) as found:
        require_joined(joined.match, joined.near, panel, joined.builds, names, joined.rest)
    assert str(found.value) == str(expected.value)
