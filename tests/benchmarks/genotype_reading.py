"""Converting a reference panel's chromosome into the workflow's store, beside PLINK 2."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from surgepic.stages.genotypes import store_chromosome
from tests.support.genotype_files import write_genotypes
from tests.support.needs import program
from tests.support.stages import default_settings, named
from tests.support.timing import Figure, seconds

PEOPLE = [f"person{i}" for i in range(500)]


def run(quick=False):
    count = 20_000 if quick else 200_000
    rng = np.random.default_rng(1)
    calls = np.tile(
        rng.binomial(2, rng.uniform(0.01, 0.5, (2000, 1)), (2000, 500)).astype(np.int8),
        (count // 2000, 1),
    )
    variants = pd.DataFrame({"pos": np.arange(1, count + 1) * 300, "chrom": "1"})
    variants = variants.assign(
        variant_id="rs" + variants["pos"].astype(str), effect_allele="A", other_allele="C"
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        bed = write_genotypes(folder, "bed", variants, calls, PEOPLE)
        _plink(folder, "--bfile", bed.with_suffix(""), "--export", "vcf", "bgz", "id-paste=iid")
        vcf = folder / "peer.vcf.gz"
        return [
            _figure(bed, ["--bfile", bed.with_suffix("")], count),
            _figure(vcf, ["--vcf", vcf], count),
        ]


def _figure(path, peer_input, count):
    folder = path.parent
    outputs = named(folder, "variants dosages ledger")
    settings = default_settings() | {"chromosomes": ["1"], "min_call_rate": 0.9, "min_maf": 0}
    ours = seconds(lambda: store_chromosome([path], sorted(PEOPLE), outputs, settings, "1"))
    peer = seconds(
        lambda: _plink(folder, *peer_input, "--geno", "0.1", "--mac", "1", "--make-pgen")
    )
    megabytes = sum(output.stat().st_size for output in outputs.values()) / 2**20
    return Figure(
        f"Store {count:,} simulated variants x 500 people, from {''.join(path.suffixes)}",
        f"{ours:.2f} s and {megabytes:.0f} MB, against PLINK 2's {peer:.2f} s",
        "",
        True,
    )


def _plink(folder, *arguments):
    command = [program("plink2"), *arguments, "--threads", "1", "--memory", "1000"]
    subprocess.run([*command, "--out", folder / "peer"], check=True, capture_output=True)
