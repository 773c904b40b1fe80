"""Counts to pseudocells at 100,000 cells, beside the plain in-memory scanpy recipe.

Both start as new processes on the same file and may use two cores. Both keep 2,000 of the 6,000
genes, since scanpy's ComBat holds several dense double-precision copies (1.6 GB each at this size).
Scanpy normalises by library size, while the workflow also pays for scran's factors and its check.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from surgepic.runtime import THREAD_VARIABLES
from tests.support.cells_large import cell_bank, run_pseudocell_rules, write_large_study
from tests.support.needs import ROOT
from tests.support.timing import Figure

VARIABLE_GENES = 2000


def run(quick=False):
    donors, cells_per_donor = (10, 200) if quick else (20, 5000)
    rng = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "study")
        write_large_study(folder, cell_bank(rng, 2 * cells_per_donor), donors, cells_per_donor, rng)
        ours = run_pseudocell_rules(
            folder, variable_genes=VARIABLE_GENES, resolution=10, clustering_pcs=50
        )
        command = [sys.executable, "-W", "ignore", "-m", "tests.support.cells_scanpy"]
        command += [folder / "cells.h5ad", str(VARIABLE_GENES)]
        threads = os.environ | dict.fromkeys(THREAD_VARIABLES, "2")
        started = time.perf_counter()
        compiling = float(subprocess.check_output(command, cwd=ROOT, env=threads))
        theirs = time.perf_counter() - started
    ratio = theirs / ours.seconds
    return [
        Figure(
            f"Pseudocells from {donors * cells_per_donor:,} simulated cells, through Snakemake",
            f"{ours.seconds:.0f} s against scanpy's {theirs:.0f} s: {ratio:.1f}x faster "
            f"({(theirs - compiling) / ours.seconds:.1f}x if scanpy's compiling is not counted)",
            "at least 2x",
            ratio >= 2,
        )
    ]
