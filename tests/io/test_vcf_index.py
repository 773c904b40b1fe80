import gzip
import os
import shutil
from pathlib import Path

import numpy as np
import pysam.bcftools
import pytest

from surgepic.io.genotypes import vcf_index
from surgepic.io.genotypes.open import open_genotypes
from tests.support.genotype_files import removed, stored, write_vcf_records

PEOPLE = [f"p{i}" for i in range(60)]
KINDS = {"vcf.gz": ["--tbi"], "csi.vcf.gz": ["--csi"], "bcf": ["--csi"]}


def write(folder, kind, counts):
    """An indexed file with so many records on each chromosome, and its index."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    records = [
        f"{chrom} {1000 * (i + 1)} v{i} A C GT 0/1 0/0 "
        + " ".join(rng.choice(["0/0", "0/1", "1/1"], len(PEOPLE) - 2))
        for chrom, count in counts.items()
        for i in range(count)
    ]
    path = write_vcf_records(folder, PEOPLE, records, kind)
    pysam.bcftools.index(*KINDS[kind], str(path))
    return path, Path(f"{path}.{KINDS[kind][0][2:]}")


@pytest.fixture(params=KINDS)
def kind(request, monkeypatch):
    monkeypatch.setattr(vcf_index, "FEWEST_BYTES", 0)
    return request.param


def test_a_files_own_index_is_used_whatever_its_age(tmp_path, kind):
    counts = {"chr2": 700, "chr10": 1, "chr1": 900}
    path, index = write(tmp_path / "in", kind, counts)
    os.utime(index, (0, 0))
    assert open_genotypes(path).chromosomes() == ["2", "10", "1"]
    for chrom, count in counts.items():
        table, _, ledger = stored(path, chrom, PEOPLE, tmp_path)
        assert (len(table), removed(ledger)["chromosomes"]) == (count, 1601 - count)


@pytest.mark.parametrize(
    "before",
    [
        {"1": 600},
        {"1": 600, "2": 499},
        {"1": 500, "2": 600},
        {"1": 600, "2": 500, "3": 400},
        {"2": 30},
    ],
)
def test_a_newer_index_of_another_file_changes_nothing(tmp_path, kind, before):
    path, index = write(tmp_path / "in", kind, {"1": 600, "2": 500})
    expected = {chrom: stored(path, chrom, PEOPLE, tmp_path) for chrom in "123"}
    shutil.copyfile(write(tmp_path / "other", kind, before)[1], index)
    os.utime(path, (0, 0))
    for chrom, (table, dosages, ledger) in expected.items():
        found = stored(path, chrom, PEOPLE, tmp_path)
        assert found[0].equals(table)
        assert found[2].equals(ledger)
        np.testing.assert_array_equal(found[1], dosages)


@pytest.mark.parametrize("kept", [0, 50])
def test_a_truncated_index_is_passed_over(tmp_path, kind, kept):
    path, index = write(tmp_path / "in", kind, {"1": 20, "2": 30})
    index.write_bytes(index.read_bytes()[:kept])
    assert len(stored(path, "2", PEOPLE, tmp_path)[0]) == 30


@pytest.mark.parametrize("kind", ["vcf.gz"], indirect=True)
def test_an_index_beside_plain_gzip_is_passed_over(tmp_path, kind):
    path, _ = write(tmp_path / "in", kind, {"1": 600, "2": 30})
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()), compresslevel=1))
    assert len(stored(path, "2", PEOPLE, tmp_path)[0]) == 30


def test_small_files_are_read_whole_as_their_offsets_can_agree_by_chance(tmp_path):
    path, index = write(tmp_path / "in", "vcf.gz", {"1": 2, "2": 2})
    shutil.copyfile(write(tmp_path / "other", "vcf.gz", {"1": 3, "2": 1})[1], index)
    assert list(stored(path, "2", PEOPLE, tmp_path)[0]["pos"]) == [1000, 2000]
