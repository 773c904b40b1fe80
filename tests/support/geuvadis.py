"""GEUVADIS chromosome 22, from Debian's qtltools-example, and QTLtools' nominal pass on it."""

import subprocess
import tarfile
from pathlib import Path

from tests.support.needs import need, program

ARCHIVE = Path("/usr/share/doc/qtltools/examples/examples.tar.xz")
EXPRESSION = "genes.50percent.chr22.bed.gz"
GENOTYPES = "genotypes.chr22.vcf.gz"
COVARIATES = "genes.covariates.pc50.txt.gz"


def unpack(folder):
    need(ARCHIVE.exists(), "Debian's qtltools-example")
    with tarfile.open(ARCHIVE, "r|xz") as archive:
        for member in archive:
            name = Path(member.name).name
            if name.removesuffix(".tbi") in (EXPRESSION, GENOTYPES, COVARIATES):
                (folder / name).write_bytes(archive.extractfile(member).read())


def config(folder, cis_window):
    cohort = {
        "expression": folder / EXPRESSION,
        "genotypes": folder / GENOTYPES,
        "covariates": folder / COVARIATES,
        "chromosomes": [22],
        "normalise": False,
        "expression_pcs": 0,
        "genotype_pcs": 0,
        "cis_window": cis_window,
    }
    return {"cohorts": {"geuvadis": cohort}}


def qtltools_command(cis_window):
    command = [program("QTLtools"), "cis", "--window", str(cis_window)]
    return [*command, "--vcf", GENOTYPES, "--bed", EXPRESSION, "--cov", COVARIATES]


def run_qtltools(folder, cis_window):
    """Write all pairs."""
    output = folder / "nominal.txt"
    command = [*qtltools_command(cis_window), "--nominal", "1", "--out", output]
    subprocess.run([*command, "--region", "chr22"], cwd=folder, check=True, capture_output=True)
    return output
