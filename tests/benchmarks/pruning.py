"""LD pruning in process, against one PLINK call per gene.

Ours includes reading the genotypes, but not the start of Python and numba, once a chromosome.
"""

import tempfile
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from surgepic.epic.assignment import assign_chromosome
from surgepic.genome.regions import gene_windows
from surgepic.ledger import Ledger
from surgepic.stages.demo import write_plink
from surgepic.work.epic import panel_genotypes
from tests.support.dosages import write_dosages
from tests.support.epic_panels import PRUNING, annotated_genes, panel_prefix, read_panel
from tests.support.epic_plink import plink_prune
from tests.support.epic_simulated import simulate_chromosome
from tests.support.timing import Figure, seconds

GOAL = 50


def compare(what, genes, variants, calls, prefix, folder, *, plink_calls):
    """Ours on every gene; PLINK on an even sample of those with variants to prune."""
    write_dosages(calls, folder / "store.npy")
    variants = variants.assign(panel_row=np.arange(len(variants)))
    assigned = []

    def prune():
        rows = panel_genotypes(folder / "store.npy", variants, np.float32)
        assigned[:] = assign_chromosome(rows, variants, genes, Ledger(), rare_maf=0.01, **PRUNING)

    with threadpool_limits(1):
        total = seconds(prune, repeats=2)
    prunable = genes[[len(gene.common) > 1 for gene in assigned]]
    sample = prunable.iloc[:: max(len(prunable) // plink_calls, 1)]
    flanks = {side: PRUNING[side] for side in ("upstream", "downstream")}
    windows = gene_windows(sample["start"], sample["end"], sample["strand"], **flanks)

    def call_plink():
        for low, high in zip(*windows, strict=True):
            plink_prune(prefix, genes["chrom"].iloc[0], low, high, 0.8, folder / "plink")

    ours, theirs = total / len(prunable), seconds(call_plink) / len(sample)
    return Figure(
        f"LD pruning, {what}: {len(variants):,} variants, {len(prunable):,} genes",
        f"{ours * 1000:.2f} ms a gene against PLINK's {theirs * 1000:.0f} ms: {theirs / ours:.0f}x",
        f"at least {GOAL}x",
        theirs / ours >= GOAL,
    )


def run(quick=False):
    plink_calls = 5 if quick else 40
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        variants, calls = read_panel("20")
        frequency = calls.mean(axis=1) / 2
        variants = variants.assign(effect_allele_frequency=frequency, panel_frequency=frequency)
        real = (annotated_genes("20"), variants, calls, panel_prefix("20"))
        # An average chromosome of a genome with 8 million variants and 20,000 genes.
        dense = simulate_chromosome(np.random.default_rng(1), 50 if quick else 910)
        write_plink(*dense[1:], [f"P{n}" for n in range(dense[2].shape[1])], folder / "dense.bed")
        return [
            compare("1000 Genomes chromosome 20", *real, folder, plink_calls=plink_calls),
            compare("simulated LD", *dense, folder / "dense", folder, plink_calls=plink_calls),
        ]
