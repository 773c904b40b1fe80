import subprocess

import pytest

from surgepic.errors import InputError
from surgepic.io.genotypes.open import read_people
from surgepic.stages.genotypes import read_extent
from tests.support.genotype_files import plink2, removed, stored, write_vcf_records
from tests.support.needs import program, shared

PEOPLE = ["d", "a", "c", "b"]
# ALT, FILTER and INFO, then the ALT alleles that stay.
RECORDS = [
    ("C", "PASS", "AF=0.1;R2=0.3", "C"),
    ("C", ".", "R2=0.2999;AF=0.4", ""),
    ("C", ".", ".", "C"),
    ("C", "PASS;GENOTYPED", "ER2=0.1;R2=0.99", "C"),
    ("C", "GENOTYPED_ONLY", "R2=.", "C"),
    ("C", "LowQual", "R2=0.1", ""),
    ("C", "GENOTYPED;q10", ".", ""),
    ("C,G", "VQSRTrancheSNP99.90to100.00", ".", ""),
    ("C,G,T", "PASS", "AR2=0;DR2=0.9,0.1,0.5", "CT"),
    ("C,G", "PASS", "INFO=0.2", ""),
    ("C", "PASS", "IMPINFO=1e-3", ""),
    ("C", "PASS", "INFO=-0.02", ""),
    ("C", "PASS", "R2_HAT=0;MAX_INFO=0", "C"),
]


def write(folder, kind, rows):
    records = [
        f"1 {at + 1} . A {alt} GT 0/0 0/1 0/{min(len(alt) // 2 + 1, 2)} 0/{len(alt) // 2 + 1}"
        for at, (alt, *_) in enumerate(rows)
    ]
    quality = [row[1:3] for row in rows]
    path = write_vcf_records(folder, PEOPLE, records, kind.replace("pgen", "vcf"), quality=quality)
    if kind == "pgen":
        plink2(folder / "study", "--vcf", path, "--make-pgen", "vzs")
    return path.with_name(f"study.{kind}")


@pytest.mark.parametrize("kind", ["vcf", "bcf", "pgen"])
def test_filter_and_imputation_quality_are_honoured(tmp_path, kind):
    path = write(tmp_path, kind, RECORDS)
    table, _, ledger = stored(path, "1", PEOPLE, tmp_path, min_imputation_r2=0.3)
    kept = [(at + 1, allele) for at, row in enumerate(RECORDS) for allele in row[3]]
    assert list(zip(table["pos"], table["effect_allele"], strict=True)) == kept
    assert (removed(ledger)["FILTER"], removed(ledger)["imputation"]) == (4, 6)
    assert len(stored(path, "1", PEOPLE, tmp_path, min_imputation_r2=0)[0]) == len(kept) + 6


@pytest.mark.parametrize(
    ("record", "message"),
    [(RECORDS[1], "Lower `min_imputation_r2`"), (RECORDS[5], "1 of 1: .*-x FILTER")],
)
def test_a_filter_that_removes_everything_is_named(tmp_path, record, message):
    stored(write(tmp_path, "vcf", [record]), "1", PEOPLE, tmp_path, min_imputation_r2=0.3)
    with pytest.raises(InputError, match=message):
        read_extent([tmp_path / "variants.parquet"], {})


@pytest.mark.parametrize("least", [0.3, 0.8])
def test_real_minimac4_output_loses_what_bcftools_excludes(tmp_path, least):
    path = shared("data/genotypes/minimac4_1000G_chr20.dose.vcf.gz")
    command = [program("bcftools"), "query", "-i", f"R2<{least}", "-f", "%POS\n", path]
    poor = subprocess.run(command, check=True, capture_output=True).stdout.split()
    plink2(tmp_path / "x", "--vcf", path, "dosage=DS", "--make-pgen")
    for source in (path, tmp_path / "x.pgen"):
        ledger = stored(source, "20", read_people(path), tmp_path, min_imputation_r2=least)[2]
        assert removed(ledger)["imputation"] == len(poor) > 1000
