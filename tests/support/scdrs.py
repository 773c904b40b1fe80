"""scDRS on cells in memory, through its own command. `.ci/install-peers --slow` installs it."""

import re
import subprocess

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from surgepic.genome.genes import match_genes
from surgepic.pvalues import benjamini_hochberg, upper_z_of_log10_p
from tests.support.needs import peer

# It takes the top 1,000 of a genome's genes, and at least 100.
TOP_SHARE, LEAST_GENES = 1000 / 18_000, 100


def write_inputs(cells, trait, folder):
    """cells.h5ad, and the trait's gene set with z-scores as weights, which is scDRS's default."""
    obs = pd.DataFrame({"cell_type": cells.types}, [f"c{n:07}" for n in range(len(cells.types))])
    var = pd.DataFrame(index=pd.Index(cells.genes, dtype=object))
    AnnData(sparse.csr_matrix(cells.counts), obs, var).write_h5ad(folder / "cells.h5ad")
    rows = match_genes(cells.genes, trait)
    z = upper_z_of_log10_p(trait["log10_p"].to_numpy()[rows[rows >= 0]]).clip(max=10)
    top = pd.Series(z, cells.genes[rows >= 0]).nlargest(max(round(TOP_SHARE * len(z)), LEAST_GENES))
    members = ",".join(f"{gene}:{weight:.4f}" for gene, weight in top.items())
    (folder / "trait.gs").write_text(f"TRAIT\tGENESET\ntrait\t{members}\n")


def run_scdrs(folder):
    """Each cell's FDR, and the seconds from loaded inputs to scores. No cell is filtered."""
    command = [peer("scdrs/bin/scdrs"), "compute-score", "--out-folder", "."]
    command += [
        "--h5ad-file",
        "cells.h5ad",
        "--h5ad-species",
        "human",
        "--flag-filter-data",
        "False",
    ]
    command += ["--gs-file", "trait.gs", "--gs-species", "human"]
    command += ["--flag-return-ctrl-norm-score", "False"]
    printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    times = np.array(re.findall(r"sys_time=([\d.]+)s", printed), float)
    scores = pd.read_csv(folder / "trait.score.gz", sep="\t")
    return benjamini_hochberg(scores["pval"]), times[-1] - times[-2]
