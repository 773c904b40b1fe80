import errno
import os
import zipfile

import numpy as np
import pandas as pd
import pysam
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surgepic.errors import InputError
from surgepic.io.genotypes import bgen, plink, vcf, vcf_index
from surgepic.io.genotypes.open import open_genotypes, read_people, shared_people
from surgepic.plan.files import genotype_files
from surgepic.work.dosages import DosageSpool
from tests.support.genotype_files import (
    FORMATS,
    compress_pvar,
    plink2,
    removed,
    stored,
    vcf_text,
    write_genotypes,
)
from tests.support.genotype_files import write_vcf_records as write_records
from tests.support.needs import shared

PEOPLE = ["007", "b", "c", "d"]


@pytest.fixture(autouse=True, scope="module")
def small_files_use_their_index():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vcf_index, "FEWEST_BYTES", 0)
        yield


def random_study(seed, variants=30, people=11):
    rng = np.random.default_rng(seed)
    alleles = np.array(
        [rng.choice(["A", "C", "G", "TT"], 2, replace=False) for _ in range(variants)]
    )
    table = pd.DataFrame(
        {
            "variant_id": [f"rs{i}" for i in range(variants)],
            "chrom": np.where(np.arange(variants) < variants - 5, "chr2", "chr3"),
            "pos": np.arange(1, variants + 1) * 10,
            "effect_allele": alleles[:, 0],
            "other_allele": alleles[:, 1],
        }
    )
    calls = rng.binomial(2, rng.uniform(0, 1, (variants, 1)), (variants, people))
    calls[rng.random(calls.shape) < 0.1] = -9
    return table, calls, [f"0{i}" for i in range(people)]


@pytest.mark.parametrize("kind", FORMATS)
@settings(max_examples=6)
@given(seed=st.integers(0, 10**6), people=st.integers(6, 13))
def test_every_format_gives_the_calls_of_the_chosen_people(tmp_path_factory, kind, seed, people):
    folder, out = tmp_path_factory.mktemp("in"), tmp_path_factory.mktemp("out")
    variants, calls, names = random_study(seed, people=people)
    path = write_genotypes(folder, kind, variants, calls, names)
    files = set(folder.iterdir())
    chosen = np.random.default_rng(seed).permutation(people)[:-1]

    with pytest.MonkeyPatch.context() as patch:
        for module in (bgen, plink, vcf):
            patch.setattr(module, "GENOTYPES_PER_BLOCK", 70)
        table, dosages, ledger = stored(
            path, "2", [names[i] for i in chosen], out, min_call_rate=0.8, min_maf=0.1
        )

    truth = pd.DataFrame(calls[:, chosen]).replace(-9, np.nan)[variants["chrom"] == "chr2"]
    frequency = truth.mean(axis=1) / 2
    passes = (truth.notna().mean(axis=1) >= 0.8) & (truth.nunique(axis=1) > 1)
    truth = truth[passes & frequency.round(9).between(0.1, 0.9)]
    expected = variants.loc[truth.index].assign(chrom="2", effect_allele_frequency=frequency)
    pd.testing.assert_frame_equal(table, expected.reset_index(drop=True))
    np.testing.assert_allclose(dosages, truth.T.fillna(truth.mean(axis=1)).T)
    assert removed(ledger)["chromosomes"] == 5
    assert ledger["before"].iloc[0] - ledger["removed"].sum() == len(table)
    assert set(folder.iterdir()) == files


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), kind=st.sampled_from(["vcf", "bed", "pgen"]))
def test_order_counted_allele_and_a_constant_variant_change_nothing(tmp_path_factory, seed, kind):
    folder, rng = tmp_path_factory.mktemp("study"), np.random.default_rng(seed)
    variants, calls, names = random_study(seed)
    variants.loc[1, ["pos", "effect_allele", "other_allele"]] = 10, "GA", "G"
    path = write_genotypes(folder, "vcf", variants, calls, names)
    table, dosages, _ = stored(path, "2", names, folder, min_maf=0.1)

    swap = rng.random(len(variants)) < 0.5
    alleles = ["effect_allele", "other_allele"]
    variants.loc[swap, alleles] = variants.loc[swap, alleles[::-1]].to_numpy()
    calls = np.where(swap[:, None] & (calls >= 0), 2 - calls, calls)
    variants.loc[len(variants)] = "rs3", "chr2", 15, "A", "C"
    calls = np.vstack([calls, np.ones(len(names), int)])
    rows, columns = rng.permutation(len(calls)), rng.permutation(len(names))
    shuffled = variants.iloc[rows], calls[np.ix_(rows, columns)], [names[i] for i in columns]
    other_table, other, _ = stored(
        write_genotypes(folder, kind, *shuffled), "2", names, folder, min_maf=0.1
    )

    assert list(other_table["variant_id"]) == list(table["variant_id"])
    flipped = (other_table["effect_allele"] != table["effect_allele"]).to_numpy()
    np.testing.assert_allclose(np.where(flipped[:, None], 2 - other, other), dosages, atol=1e-12)


@pytest.mark.parametrize("kind", ["vcf", "indexed.bcf"])
def test_odd_records(tmp_path, kind):
    records = [
        "1 10 multi A C,G GT 0/1 1/2 2/2 0/0",
        "1 20 . A T GT:DP 0/0:5 1/1 ./1:3 .",
        "1 30 twice a g GT 0 1 1 .",
        "1 40 twice C T GT 0/1 1 0 0/0",
        "1 50 dosed C T,A GT:DS 0/1:0.875,0 0/2:0.1,1.2 1/1:. ./.:.",
        "1 60 worse C T GT 0/1 ./. 0/0 0/0",
        "1 60 better T C GT 0/1 1/1 1/1 1/1",
        "1 70 many A " + ",".join("A" + "C" * n for n in range(1, 11)) + " GT 0/10 10/10 0/0 0/0",
        "1 75 insertion A AT GT 0/1 0/0 0/0 0/0",
        "1 75 deletion AT A GT 0/0 0/1 0/0 0/0",
        "1 80 site A . GT 0/0 0/0 0/0 0/0",
    ]
    table, dosages, ledger = stored(
        write_records(tmp_path, PEOPLE, records, kind), "1", PEOPLE, tmp_path
    )
    expected = {
        "1:10:A:C": [1, 1, 0, 0],
        "1:10:A:G": [0, 1, 2, 0],
        "1:20:A:T": [0, 2, 1, 1],
        "1:30:A:G": [0, 1, 1, 2 / 3],
        "1:40:C:T": [1, 2, 0, 0],
        "1:50:C:A": [0, 1.2, 0, 0.4],
        "1:50:C:T": [0.875, 0.1, 2, 2.975 / 3],
        "better": [1, 2, 2, 2],
        "many": [1, 2, 0, 0],
        "deletion": [0, 1, 0, 0],
        "insertion": [1, 0, 0, 0],
    }
    assert list(table["variant_id"]) == list(expected)
    np.testing.assert_allclose(dosages, list(expected.values()))
    assert table["effect_allele_frequency"][3] == pytest.approx(2 / 3)
    assert removed(ledger)["duplicates"] == 1


@pytest.mark.parametrize(
    ("name", "field"),
    [("1000G_chr20_scaffold.bcf", "GT"), ("minimac4_1000G_chr20.dose.vcf.gz", "DS")],
)
def test_real_files_equal_pysams_own_decoding(tmp_path, name, field):
    path = shared(f"data/genotypes/{name}")
    people = read_people(path)[::-5]
    table, dosages, _ = stored(path, "20", people, tmp_path, min_imputation_r2=0)
    rows = {(v.pos, v.other_allele, v.effect_allele): v.Index for v in table.itertuples()}
    compared = 0
    with pysam.VariantFile(path) as file:
        for record in file:
            values = np.array([record.samples[person][field] for person in people], float)
            values = pd.Series(values.sum(axis=1) if field == "GT" else values)
            row = rows.get((record.pos, *record.alleles))
            assert (row is not None) == (values.nunique() > 1)
            if row is not None:
                np.testing.assert_allclose(dosages[row], values.fillna(values.mean()), atol=1e-6)
                compared += 1
    assert compared == len(table) > 1000


def test_gt_can_be_chosen_over_ds(tmp_path):
    path = write_records(tmp_path, PEOPLE, ["1 5 a A C GT:DS 0/1:0.9 0/0:0.2 1/1:2 0/0:0"])
    assert stored(path, "1", PEOPLE, tmp_path, genotype_field="GT")[1].tolist() == [[1, 0, 2, 0]]
    assert stored(path, "1", PEOPLE, tmp_path)[1].tolist() == [[0.9, 0.2, 2, 0]]


def test_haploid_yeast_counts_one_copy(tmp_path):
    path = shared("data/yeast/genotypes.vcf.gz")
    table, dosages, _ = stored(path, "1", read_people(path), tmp_path)
    assert dosages[0, :6].tolist() == [0, 0, 1, 0, 1, 1]
    np.testing.assert_allclose(table["effect_allele_frequency"], dosages.mean(axis=1))


@pytest.mark.parametrize(
    ("name", "reading", "writing", "suffix"),
    [
        ("minimac4_1000G_chr20.dose.vcf.gz", ["--vcf", "dosage=DS"], "--make-pgen", "pgen"),
        ("1000G_chr20_scaffold.bcf", ["--bcf"], "--make-bed", "bed"),
    ],
)
def test_conversion_by_plink2_changes_nothing(tmp_path, name, reading, writing, suffix):
    path = shared(f"data/genotypes/{name}")
    plink2(tmp_path / "x", reading[0], path, *reading[1:], writing)
    people = sorted(read_people(path))[1:]
    table, dosages, _ = stored(path, "20", people, tmp_path, min_maf=0.05)
    other_table, other, _ = stored(tmp_path / f"x.{suffix}", "20", people, tmp_path, min_maf=0.05)
    pd.testing.assert_frame_equal(other_table, table)
    np.testing.assert_allclose(other, dosages, atol=1e-12)


def test_multiallelic_pgen_equals_its_vcf(tmp_path):
    records = ["1 10 m A C,G GT 0/1 1/2 2/2 ./.", "1 20 s A T GT 0/0 1/1 0/1 0/1"]
    path = write_records(tmp_path, PEOPLE, records)
    plink2(tmp_path / "x", "--vcf", path, "--make-pgen")
    for source in (path, tmp_path / "x.pgen"):
        table, dosages, _ = stored(source, "1", ["d", "c", "007"], tmp_path)
        assert list(table["effect_allele"]) == ["C", "G", "T"]
        assert dosages.tolist() == [[0.5, 0, 1], [1, 2, 0], [1, 1, 0]]


@pytest.mark.parametrize("kind", FORMATS)
def test_a_quick_look_and_a_chromosome_without_variants(tmp_path, kind):
    variants, calls, names = random_study(1)
    path = write_genotypes(tmp_path, kind, variants, calls, names)
    source = open_genotypes(path)
    assert source.people == names
    pd.testing.assert_frame_equal(source.first_variants(4).to_pandas(), variants[:4])
    assert source.chromosomes() == (
        None if kind in ("vcf", "vcf.gz", "bcf", "bgen") else ["2", "3"]
    )
    table, dosages, ledger = stored(path, "9", names, tmp_path, chromosomes=["2"])
    assert (len(table), dosages.shape, removed(ledger)["chromosomes"]) == (0, (0, 11), 5)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("kept", [0, 0.6, 0.97])
def test_truncated_files_are_refused(tmp_path, kind, kept):
    variants, calls, names = random_study(2, variants=60, people=40)
    path = write_genotypes(tmp_path, kind, variants, calls, names)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match=rf"{path.name}.*(truncated|empty)"):
        open_genotypes(path).first_variants(100)


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_vcf_saved_by_an_editor(tmp_path, ending):
    text = vcf_text(PEOPLE, ["1 10 a A C GT 0/1 0/0 0/0 1/1"]).replace("\n", ending)
    (tmp_path / "x.vcf").write_text(text, encoding="utf-8-sig", newline="")
    assert stored(tmp_path / "x.vcf", "1", PEOPLE, tmp_path)[1].tolist() == [[1, 0, 0, 2]]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("1 10 a A C GT 0/1 0/0 0/2 0/0", "allele 2"),
        ("1 10 a A C GT 0/1 0/0 0/1/1 0/0", "0/1/1"),
        ("1 10 a A C GT 0/1 0/0 A/C 0/0", "A/C"),
        ("1 10 a A C GT 0/1 0/0 0/0 0/0 0/0", "for each person"),
        ("1 10 a A C DS 0 1 2 3", "DS is 3"),
        ("1 10 a A C DP 0 1 2 3", "not GT or DS"),
        ("1 10 a A C GP 1,0,0 0,1,0 1,0,0 1,0,0", "probabilities.*dosage=GP"),
    ],
)
def test_bad_records_are_named(tmp_path, record, message):
    with pytest.raises(InputError, match=message):
        stored(write_records(tmp_path, PEOPLE, [record]), "1", PEOPLE, tmp_path)


def test_people(tmp_path):
    variants, calls, _ = random_study(3, people=3)
    bed = write_genotypes(tmp_path, "bed", variants, calls, ["b", "a", "c"])
    other = write_genotypes(tmp_path, "vcf", variants, calls, ["a", "b", "z"])
    assert shared_people([bed, bed.with_suffix(".bim"), other]) == ["a", "b"]
    bed.with_suffix(".fam").write_text("f 1 0 0 0 -9\ng 1 0 0 0 -9\ng 2 0 0 0 -9\n")
    assert read_people(bed) == ["f_1", "g_1", "g_2"]
    with pytest.raises(InputError, match="duplicate IDs of people: a"):
        read_people(write_genotypes(tmp_path, "vcf", variants, calls, ["a", "a", "z"]))


@pytest.mark.parametrize(
    ("suffix", "change"),
    [
        (".bim", lambda fields: fields[:2] + fields[3:]),
        (".bim", lambda fields: [*fields, "0.12"]),
        (".fam", lambda fields: [*fields, "1.5", "NA", "case"]),
        (".fam", lambda fields: fields[:5]),
    ],
)
@pytest.mark.parametrize("delimiter", ["\t", "  "])
def test_plink_files_with_fewer_or_more_columns(tmp_path, suffix, change, delimiter):
    variants, calls, names = random_study(4)
    path = write_genotypes(tmp_path, "bed", variants, calls, names)
    table, dosages, _ = stored(path, "2", names[::-1], tmp_path)
    lines = path.with_suffix(suffix).read_text().splitlines()
    path.with_suffix(suffix).write_text("\n".join(delimiter.join(change(x.split())) for x in lines))
    other_table, other, _ = stored(path, "2", names[::-1], tmp_path)
    pd.testing.assert_frame_equal(other_table, table)
    np.testing.assert_array_equal(other, dosages)


def test_a_compressed_pvar_is_planned_for_and_read(tmp_path):
    variants, calls, names = random_study(5)
    path = write_genotypes(tmp_path, "pgen", variants, calls, names)
    table = stored(path, "2", names, tmp_path)[0]
    compress_pvar(path)
    files = genotype_files({"genotypes": str(path), "chromosomes": ["2", "3"]})
    assert files == [str(tmp_path / f"study.{end}") for end in ("pgen", "pvar.zst", "psam")]
    assert shared_people(files) == sorted(names)
    pd.testing.assert_frame_equal(stored(path, "2", names, tmp_path)[0], table)


def test_a_haploid_organisms_pgen_equals_its_vcf(tmp_path):
    path = write_records(tmp_path, PEOPLE, ["1 10 a A C GT 0 1 1 .", "1 20 b A T GT 1 0 0 0"])
    plink2(tmp_path / "x", "--vcf", path, "--chr-set", "-16", "--make-pgen")
    for source in (path, tmp_path / "x.pgen"):
        table, dosages, _ = stored(source, "1", PEOPLE, tmp_path)
        np.testing.assert_allclose(dosages, [[0, 1, 1, 2 / 3], [1, 0, 0, 0]])
        np.testing.assert_allclose(table["effect_allele_frequency"], [2 / 3, 1 / 4])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("x.ped", "PLINK's text format.*--make-bed"),
        ("x.gen.gz", "Oxford's text format.*--gen"),
        ("x.gds", "a GDS file.*seqGDS2VCF"),
        ("chr_1.zip", "an archive.*Unpack"),
        ("x.pvar.zst", "Name the .pgen"),
        ("x.sample", "Name the .bgen"),
    ],
)
def test_other_formats_are_named(tmp_path, name, message):
    (tmp_path / name).write_text("1 2 3\n")
    with pytest.raises(InputError, match=message):
        open_genotypes(tmp_path / name)


def test_a_zipped_vcf_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "x.vcf.zip", "w") as archive:
        archive.writestr("x.vcf", vcf_text(PEOPLE, ["1 10 a A C GT 0/1 0/0 0/0 1/1"]))
    assert stored(tmp_path / "x.vcf.zip", "1", PEOPLE, tmp_path)[1].tolist() == [[1, 0, 0, 2]]


def test_a_companion_without_read_permission_is_named(tmp_path, monkeypatch):
    path = write_genotypes(tmp_path, "pgen", *random_study(6))
    # File modes would not bind a test that runs as root.
    monkeypatch.setattr(os, "access", lambda file, _: not str(file).endswith(".pvar"))
    with pytest.raises(InputError, match=r"study\.pvar.*permission"):
        open_genotypes(path)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_full_disk_is_not_blamed_on_the_input(tmp_path, monkeypatch, kind):
    def add(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    variants, calls, names = random_study(7)
    path = write_genotypes(tmp_path, kind, variants, calls, names)
    monkeypatch.setattr(DosageSpool, "add", add)
    with pytest.raises(OSError, match="No space left"):
        stored(path, "2", names, tmp_path)
