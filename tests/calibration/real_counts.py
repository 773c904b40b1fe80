"""Standard eQTLs in OneK1K's real CD4 counts, and a null of genes moved from other chromosomes."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from surgepic.pvalues import benjamini_hochberg
from tests.support.interaction_studies import ratio_over_studies
from tests.support.needs import shared
from tests.support.planted import Staged
from tests.support.rates import Rate

SMDT1 = "ENSG00000183172"
GROUPS = 20  # of moved genes, for intervals that allow for LD


def scan(model, moved):
    """The table of chromosome 22's genes, and p-values of `moved` others put among its variants."""
    folder = shared("data/onek1k")
    bed = pd.read_csv(folder / "CD4_counts.bed.gz", sep="\t")
    own = bed["Geneid"][bed["#Chr"] == 22]
    rng = np.random.default_rng(1)
    others = rng.choice(np.flatnonzero(bed["#Chr"] != 22), moved, replace=False)
    ends = rng.choice(bed["end"][own.index], moved)
    bed.loc[others, ["#Chr", "start", "end"]] = np.c_[np.full(moved, 22), ends - 1, ends]
    with tempfile.TemporaryDirectory() as scratch:
        bed.to_csv(path := Path(scratch, "counts.bed"), sep="\t", index=False)
        config = {"expression": path, "genotypes": folder / "chr22.bed", "chromosomes": [22]}
        config |= {"covariates": folder / "covariates.tsv", "genotype_pcs": 0, "model": model}
        genes = Staged(Path(scratch), config).eqtls.set_index("gene_id")
        pairs = pd.read_parquet(Path(scratch, "eqtl/pairs"), columns=["gene_id", "p"])
    return genes.loc[own].dropna(subset="p"), pairs[~pairs["gene_id"].isin(own)]


def egenes(genes):
    return int((benjamini_hochberg(genes["p_gene"]) <= 0.05).sum())


def run(quick=False):
    genes, null = scan("auto", 4000 if quick else 20_000)
    gaussian, _ = scan("gaussian", 0)
    name, lead = "OneK1K CD4, chromosome 22", genes["log10_p_gene"].idxmin()
    ours, theirs = egenes(genes), egenes(gaussian)
    rows = [
        Rate(name, "the first gene", lead, None, f"SMDT1 ({SMDT1})", lead == SMDT1),
        Rate(name, "eGenes", ours, None, f"over the Gaussian model's {theirs}", ours > theirs),
    ]
    groups = pd.factorize(null["gene_id"])[0] % GROUPS
    for level in (0.05, 1e-3, 1e-4, 1e-5):
        expected = np.bincount(groups) * level
        ratio = ratio_over_studies(np.bincount(groups, null["p"] < level), expected)
        goal = "0.5-2" if level == 1e-4 else ""
        measure = f"p < {level:g}, over nominal"
        met = not goal or 0.5 <= ratio.value <= 2
        rows.append(Rate(f"{len(null):,} pairs of moved genes", measure, ratio, None, goal, met))
    return rows
