"""A trait's scores in single cells: speed beside scDRS, and a million cells (12 GB of disk)."""

import re
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.io import sparse_dataset, write_elem
from scipy import sparse

from tests.support import scdrs
from tests.support.needs import shared
from tests.support.real_traits import real_trait
from tests.support.scored_cells import genome_wide_cells, real_cells
from tests.support.timing import Figure, seconds
from tests.support.workflow import run_workflow

TRAIT = "lymphocytes"
LEAST_RATIO, MOST_MB = 20, 4096
JOBS = {
    "profiles": "atlases/a/from_counts",
    "neighbourhoods": "atlases/a/map_cells",
    "scores": "traits/t/cells.a",
}


def run_ours(folder):
    """The command's seconds on one core, and each job's seconds and peak megabytes."""
    trait = {
        "gene_scores": shared(f"data/gene_scores/{TRAIT}.magma.genes.out.gz"),
        "genes": shared("data/annotation/genes_GRCh37.tsv.gz"),
    }
    atlas = {"expression": "cells.h5ad", "cell_type": "cell_type", "min_genes_per_cell": 1}
    config = {"traits": {"t": trait}, "atlases": {"a": atlas | {"max_mitochondrial": 1}}}
    whole = seconds(
        lambda: run_workflow(folder, config, "results/traits/t/cells/a.tsv.gz", cores=1)
    )
    logs = {job: (folder / f"results/logs/{log}.log").read_text() for job, log in JOBS.items()}
    pattern = re.compile(r"in ([\d.]+) s, peak memory (\d+) MB")
    return whole, {job: [*map(float, pattern.search(text).groups())] for job, text in logs.items()}


def beside_scdrs(name, cells):
    trait = real_trait(TRAIT)
    with tempfile.TemporaryDirectory() as scratch:
        scdrs.write_inputs(cells, trait, Path(scratch))
        started = time.perf_counter()
        computing = scdrs.run_scdrs(Path(scratch))[1]
        command = time.perf_counter() - started
        whole = run_ours(Path(scratch))[0]
    first = seconds(lambda: replace(cells).scores(trait), repeats=2)
    further = seconds(lambda: cells.scores(trait), repeats=3)
    for what, ours, theirs in [
        ("from the command to the table", whole, command),
        ("in memory, with the search for neighbours", first, computing),
        ("in memory, each further trait", further, computing),
    ]:
        measured = f"{ours:.2f} s against scDRS's {theirs:.0f} s: {theirs / ours:.1f}x as fast"
        yield Figure(
            f"{name}, {what}", measured, f"at least {LEAST_RATIO}x", theirs >= LEAST_RATIO * ours
        )


def write_many(bank, copies, path, rng):
    """Each copy of the bank loses another tenth of its counts, so that no two cells are alike."""
    names = [f"c{number:08}" for number in range(copies * len(bank.types))]
    obs = pd.DataFrame({"cell_type": np.tile(bank.types, copies)}, names, dtype="category")
    AnnData(obs=obs, var=pd.DataFrame(index=bank.genes)).write_h5ad(path)
    with h5py.File(path, "a") as file:
        for copy in range(copies):
            part = sparse.csr_matrix(bank.counts, copy=True)
            part.data[rng.random(part.nnz, np.float32) < 0.1] = 0
            part.eliminate_zeros()
            if copy:
                sparse_dataset(file["X"]).append(part)
            else:
                part.indptr = part.indptr.astype(np.int64)
                write_elem(file, "X", part, dataset_kwargs={"chunks": (2**18,)})


def run(quick=False):
    rng = np.random.default_rng(1)
    bank, copies = genome_wide_cells(2000 if quick else 50_000, rng), 2 if quick else 20
    figures = [
        *beside_scdrs("Kang's 12,261 real cells and 1,287 genes", real_cells("Kang")),
        *beside_scdrs(f"{len(bank.types):,} simulated cells and {len(bank.genes):,} genes", bank),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        write_many(bank, copies, Path(scratch, "cells.h5ad"), rng)
        whole, jobs = run_ours(Path(scratch))
    each = "; ".join(f"{job} {time:.0f} s, {peak:.0f} MB" for job, (time, peak) in jobs.items())
    met = max(peak for _, peak in jobs.values()) <= MOST_MB
    what = f"{copies * len(bank.types):,} simulated cells, on one core"
    return [*figures, Figure(what, f"{whole:.0f} s: {each}", "no job over 4 GB", met)]
