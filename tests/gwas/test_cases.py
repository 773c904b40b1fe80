"""The shared files that were once misread, against their stated results."""

import numpy as np
import pandas as pd
import pytest

from surgepic.errors import InputError
from tests.support.gwas import harmonised
from tests.support.needs import shared


@pytest.fixture
def case(tmp_path):
    def read(name, **options):
        path = shared(f"cases/{name}" if "/" in name else f"cases/{name}/gwas.tsv")
        table, _, removed = harmonised(tmp_path, path.read_text(), **options)
        return table.set_index("variant_id"), removed

    return read


def test_n_is_study_count(case):
    assert set(case("n_is_study_count", n=290_000)[0]["n"]) == {290_000}
    with pytest.raises(InputError, match="studies, not people"):
        case("n_is_study_count")


def test_mungesumstats_a2(case):
    with pytest.raises(InputError, match="for A1 or for A2"):
        case("mungesumstats_a2")
    row = case("mungesumstats_a2", effect_allele="A2")[0].loc["rs9000030"]
    assert (row.effect_allele, round(row.z, 2)) == ("G", 9.06)


def test_neale_alleles_in_id(case):
    table, _ = case("neale_alleles_in_id")
    assert len(table) == 120
    assert list(table["effect_allele"]) == [name.split(":")[-1] for name in table.index]


def test_reference_alternative_header(case):
    table, _ = case("reference_alternative_header")
    rows = pd.read_csv(shared("cases/reference_alternative_header/gwas.tsv"), sep="\t")
    others = rows.reference_allele.mask(
        rows.reference_allele == rows.effect_allele, rows.alternative_allele
    )
    assert list(table["other_allele"]) == list(others)


def test_rounded_beta_se(case):
    table, removed = case("rounded_beta_se")
    assert (round(table["z"]["rs9001028"], 2), removed) == (7.85, {})


def test_small_files(case):
    table, removed = case("small/test_fail.regenie")
    assert (list(table.index), removed) == (["rs1", "rs3"], {"flag": 1})
    table, _ = case("small/gwas_vcf_1.2.vcf")
    assert list(table.index) == ["rs1", "rs2"]
    np.testing.assert_allclose(table[["n", "case_fraction"]], [[200_000, 0.015]] * 2)
    assert list(case("small/position_in_id.txt")[0]["pos"]) == [5, 900]
    assert list(case("small/frequency_in_controls.tsv")[0]["effect_allele_frequency"]) == [0.1, 0.2]
