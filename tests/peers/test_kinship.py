"""Kinship against PLINK 2's KING table."""

import subprocess

import numpy as np
import pandas as pd

from surgepic.cohort.kinship import Kinship
from tests.support.epic_panels import read_panel
from tests.support.genotype_files import write_genotypes
from tests.support.needs import program


def test_kinship_equals_plink_with_missing_calls(tmp_path):
    variants, calls = read_panel("22")
    calls = calls[:, :40].copy()
    calls[:, 1] = np.where(np.arange(len(calls)) % 2, calls[:, 0], calls[:, 1])
    calls[np.random.default_rng(1).random(calls.shape) < np.linspace(0, 0.3, 40)] = -1
    variants = variants.assign(effect_allele="A", other_allele="G")
    path = write_genotypes(tmp_path, "bed", variants, calls, [f"p{n}" for n in range(40)])
    command = [
        program("plink2"),
        "--bfile",
        path.with_suffix(""),
        "--make-king-table",
        "--out",
        tmp_path / "king",
    ]
    subprocess.run(command, check=True, capture_output=True)
    table = pd.read_csv(tmp_path / "king.kin0", sep="\t")
    one, other = (table[name].str[1:].astype(int) for name in ("IID1", "IID2"))
    assert len(table) == 780
    np.testing.assert_allclose(
        Kinship(calls).of(np.arange(40))[one, other], table["KINSHIP"], atol=1e-5
    )
