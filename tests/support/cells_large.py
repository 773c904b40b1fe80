"""A large study of single cells, simulated cheaply, and its run through the pseudocell rules.

Drawing every count would take longer than the run. So each donor gets a different random set of
a bank of distinct cells, none of them twice; what each job costs does not depend on that.
"""

import time
from dataclasses import dataclass

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.io import sparse_dataset, write_elem
from scipy import sparse

from surgepic.io.results import write_tsv
from surgepic.simulate.population import simulate_dosages, simulate_genes, simulate_variants
from surgepic.stages.demo import write_vcf
from tests.support.jobs import job_table
from tests.support.workflow import run_workflow

GENES = 6000
DONORS_PER_POOL = 8
RULES = ("normalise_cells", "cluster_cells", "gather_pseudocells")


@dataclass(frozen=True)
class Run:
    seconds: float  # of the whole command
    jobs: pd.DataFrame
    pseudocells: int

    @property
    def job_seconds(self):
        return self.jobs.groupby("rule")["seconds"].sum()[list(RULES)].to_dict()

    @property
    def peak_mb(self):
        return self.jobs.groupby("rule")["peak"].max()[list(RULES)].to_dict()


def cell_bank(rng, cells):
    """UMI counts of 8 cell types with 10 continuous programmes; about 500 genes seen in a cell."""
    baseline = rng.normal(-3.2, 1.2, GENES).clip(min=-4.8)
    effects = rng.normal(0, 1, (18, GENES)) * (rng.random((18, GENES)) < 0.1)
    blocks = []
    for _ in range(-(-cells // 1000)):
        states = np.hstack([np.eye(8)[rng.integers(8, size=1000)], rng.normal(0, 0.4, (1000, 10))])
        means = np.exp(baseline + states @ effects + rng.normal(0, 0.3, (1000, 1)))
        blocks.append(sparse.csr_matrix(rng.poisson(means), dtype=np.float32))
    return sparse.vstack(blocks, format="csr")


def write_large_study(folder, bank, donors, cells_per_donor, rng):
    """cells.h5ad, in which a pool's donors are mixed, with genes.tsv and donors.vcf.gz."""
    folder.mkdir(parents=True)
    genes = simulate_genes(rng, ("1",), GENES)
    variants = simulate_variants(rng, genes, 1).iloc[::20]
    names = np.array([f"donor{number:03d}" for number in range(donors)])
    write_tsv(genes, folder / "genes.tsv")
    dosages = simulate_dosages(rng, variants, donors)
    write_vcf(variants, dosages, names.tolist(), folder / "donors.vcf.gz")

    donor = np.repeat(np.arange(donors), cells_per_donor)
    rows = np.concatenate([rng.permutation(bank.shape[0])[:cells_per_donor] for _ in names])
    pool = donor // DONORS_PER_POOL
    order = np.lexsort([rng.random(len(donor)), pool])
    obs = pd.DataFrame({"donor": names[donor[order]], "pool": pool.astype(str)}, dtype="category")
    obs.index = [f"cell{number:08d}" for number in range(len(obs))]
    AnnData(obs=obs, var=genes.set_index("gene_id")[[]]).write_h5ad(folder / "cells.h5ad")
    with h5py.File(folder / "cells.h5ad", "a") as file:
        first, *others = np.array_split(rows[order], pool.max() + 1)
        write_elem(file, "X", bank[first], dataset_kwargs={"chunks": (2**18,)} if others else {})
        for part in others:
            sparse_dataset(file["X"]).append(bank[part])


def run_pseudocell_rules(folder, **settings):
    cohort = {
        "expression": "cells.h5ad",
        "genotypes": "donors.vcf.gz",
        "genes": "genes.tsv",
        "chromosomes": [1],
        "donor": "donor",
        "batch": "pool",
        "donor_blocks": 2,
    }
    started = time.perf_counter()
    config = {"cohorts": {"c": cohort | settings}}
    printed = run_workflow(folder, config, "results/cohorts/c/cells.tsv.gz")
    seconds = time.perf_counter() - started
    samples = pd.read_parquet(folder / "results/work/cohorts/c/samples.parquet")
    return Run(seconds, job_table(folder, printed), len(samples))
