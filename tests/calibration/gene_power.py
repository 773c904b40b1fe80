"""The gene tests' power in the EPIC paper's grid of case-control studies, on real LD."""

import numpy as np
import pandas as pd

from surgepic.plan.settings import resolve
from surgepic.simulate.case_control import power_counts
from surgepic.simulate.panel_genes import Chromosome, choose_genes
from tests.support.epic_panels import CHROMOSOMES, annotated_genes, read_panel
from tests.support.rates import Rate, share


def real_chromosome(chrom):
    variants, calls = read_panel(chrom)
    variants = variants.assign(effect_allele_frequency=calls.mean(axis=1) / 2)
    return Chromosome(lambda rows: calls[rows].astype(float), variants, annotated_genes(chrom))


def run(quick=False):
    rng, figures = np.random.default_rng(1), resolve({})["figures"]
    chromosomes, genes = (["22"], 6) if quick else (CHROMOSOMES, figures["epic_genes"])
    grid = {name: figures[f"epic_{name}"] for name in ("people", "causal_shares", "effects")}
    counts = pd.DataFrame(
        row
        for chromosome, gene in choose_genes([*map(real_chromosome, chromosomes)], genes, rng)
        for row in power_counts(rng, chromosome.prepare(gene), replicates=50, **grid)
    )
    rows = []
    for (direction, causal, effect), own in counts.groupby(["direction", "causal_share", "effect"]):
        totals = own.groupby("test")[["rejected", "trials"]].sum()
        power = {test: share(*row) for test, row in totals.iterrows()}
        ours, mean = power["calibrated"], power["snp_mean"]
        scenario = f"{causal:.0%} causal, {direction} signs, log odds ratio {effect}"
        goal = f"at least the SNP-wise mean's {mean.value:.3g}"
        rows.append(
            Rate(scenario, "p < 1e-6", ours, power["published"], goal, ours.value >= mean.value)
        )
    return rows
