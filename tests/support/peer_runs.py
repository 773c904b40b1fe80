"""Timing our command and its peers on two cores, and comparing the genes that they find."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from surgepic.io.results import read_tsv
from surgepic.pvalues import benjamini_hochberg
from tests.support.command import surgepic
from tests.support.timing import Figure

CORES, FDR = 2, 0.05
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@dataclass(frozen=True)
class Pass:
    """A program's wall time, and each gene's `n_variants`, lead `variant_id` and `p_gene`."""

    name: str
    seconds: float
    genes: pd.DataFrame


def run_ours(folder, config, *arguments):
    """The seconds that the `surgepic` command takes."""
    folder.mkdir(exist_ok=True)
    (folder / "study.yaml").write_text(json.dumps(config, default=str))
    started = time.perf_counter()
    status, printed = surgepic(folder, *arguments, "--configfile", "study.yaml", "--cores", CORES)
    assert status == 0, printed[-6000:]
    return time.perf_counter() - started


def our_pass(folder, config, rounds, **settings):
    """The best time of the target `eqtl`, each from nothing, and the folder of its tables."""
    ((name, cohort),) = config["cohorts"].items()
    folder.mkdir()
    changed = {"cohorts": {name: cohort | settings}}
    best = min(run_ours(folder / str(turn), changed, "eqtl") for turn in range(rounds))
    tables = folder / "0/results/cohorts" / name / "eqtl"
    genes = read_tsv(tables / "genes.tsv").query("status == 'tested'").set_index("gene_id")
    return Pass("surgepic", best, genes), tables


def at_once(folder, commands):
    """The seconds until the last of a peer's commands ends. They share the cores evenly."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= dict.fromkeys(THREAD_LIMITS, str(CORES // len(commands)))

    def run(command):
        words = [*map(str, command)]
        done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]

    started = time.perf_counter()
    with ThreadPoolExecutor(len(commands)) as pool:
        list(pool.map(run, commands))
    return time.perf_counter() - started


def in_processes(count):
    return "in one process" if count == 1 else f"in {count} processes"


def fastest(passes):
    """The faster way to use the cores, and a row with the time of each."""
    times = "; ".join(f"{one.name}: {one.seconds:.1f} s" for one in passes)
    return min(passes, key=lambda one: one.seconds), Figure("Threads or processes", times)


def speed(what, ours, theirs, least):
    ratio = theirs.seconds / ours.seconds
    measured = f"{ours.seconds:.1f} s against {theirs.seconds:.1f} s: {ratio:.2f}x as fast"
    return Figure(f"{what}, against {theirs.name}", measured, f"at least {least}x", ratio >= least)


def egenes(genes):
    """A gene without a p-value counts as tested, and not found."""
    return genes.index[benjamini_hochberg(genes["p_gene"].fillna(1).to_numpy()) <= FDR]


def agreement(ours, theirs, tables):
    """Rows that compare two passes over the same genes. `tables` has our pairs."""
    own, other = ours.genes, theirs.genes.reindex(ours.genes.index)
    found, wanted = egenes(own), egenes(other)
    both = found.intersection(wanted)
    pairs = pd.read_parquet(tables / "pairs", columns=["gene_id", "variant_id", "log10_p"])
    leads = other.loc[both, ["variant_id"]].rename_axis("gene_id").reset_index()
    at_leads = leads.merge(pairs.drop_duplicates(["gene_id", "variant_id"]), how="left")["log10_p"]
    same = np.isclose(at_leads, own.loc[both, "log10_p"], rtol=1e-6)
    p = pd.DataFrame({"own": own["p_gene"], "other": other["p_gene"]}).dropna()
    # Further out, permutation passes extrapolate.
    resolved = p[p.max(axis=1) > 0.001]
    return [
        Figure(
            f"eGenes at FDR {FDR} of {len(own)} genes, beside {theirs.name}",
            f"{len(found)} against {len(wanted)}, with {len(both)} in common: "
            f"{len(both) / max(len(wanted), 1):.1%} of theirs and "
            f"{len(both) / max(len(found), 1):.1%} of ours",
        ),
        Figure(
            "Their leads and genes' p-values",
            f"the same lead, or one tied with it, in {same.sum()} of those {len(both)}; "
            f"rank correlation {spearmanr(p['own'], p['other']).statistic:.3f} in {len(p)} genes; "
            f"ours a median {(resolved['own'] / resolved['other']).median():.2f}x theirs where "
            f"either is over 0.001; {own['n_variants'].sum():,.0f} pairs against "
            f"{other['n_variants'].sum():,.0f}",
        ),
    ]
