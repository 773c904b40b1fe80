"""Credible sets, and colocalisation by signal, with signals planted on real LD."""

from functools import partial

import numpy as np
import pandas as pd

from surgepic.eqtl.cis import Analysis, Chromosome, scan_chromosome
from surgepic.eqtl.scans import StandardScan
from surgepic.eqtl.signals import Signals
from surgepic.links.coloc import Priors
from surgepic.links.coloc_signals import Sides, eqtl_signals
from surgepic.links.coloc_tables import colocalise_pairs, with_trait_evidence
from surgepic.links.trait_signals import DISAGREES, FINE_MAPPED, TraitSignals
from surgepic.matrices import standard_columns, unit_rows
from surgepic.seeds import generator
from tests.calibration.donors import named, scratch
from tests.calibration.planted_counts import process_pool
from tests.support.epic_panels import real_loci
from tests.support.links_coloc import gwas_table, variant_table
from tests.support.planted import Planting, Staged, real_cells, thinned, write_study
from tests.support.rates import Rate, share

PEOPLE, VARIANTS, GENES = 489, 200, 600
EQTL_SHARES = np.array([0.2, 0.08])  # of the variance: z is about 11 and 7
# The z of the trait at the gene's weaker signal, and at variants of its own; its swapped alleles.
TRAITS = {
    "shares the weaker signal": (8, [], 0),
    "shares it, and has a stronger one of its own": (8, [12], 0),
    "one distinct variant": (0, [8], 0),
    "two distinct variants": (0, [8, 12], 0),
    "one distinct variant of z = 30": (0, [30], 0),
    "one distinct variant, 2% of alleles swapped": (0, [12], 0.02),
}


def scanned(dosages, expression, donors):
    """A gene's tests, fine-mapped."""
    scan = StandardScan(donors, np.empty((len(donors), 0)), donor_effects=True, donor_df=True)
    genes = pd.DataFrame({"gene_id": ["gene"], "tss": 1000, "row": 0})
    positions = variant_table(len(dosages))["pos"].to_numpy()
    chromosome = Chromosome(genes, positions, lambda _: expression[None], dosages.__getitem__)
    (tests,) = scan_chromosome(chromosome, [Analysis(scan, fine_mapping=True)], cis_window=10**6)
    return tests


def gaussian_sets(samples, genes, seed=1):
    """Whether each set holds a causal variant. Each of 1 to 3 explains 2% to 15% between donors."""
    rng, held = generator(seed, "sets", samples), []
    donors = np.repeat(np.arange(PEOPLE), samples)
    for dosages in real_loci(genes, VARIANTS, PEOPLE, rng).astype(float):
        causal = rng.choice(VARIANTS, rng.integers(1, 4), replace=False)
        shares = rng.uniform(0.02, 0.15, len(causal))
        y = standard_columns(dosages[causal].T) @ (
            np.sqrt(shares) * rng.choice([-1, 1], len(causal))
        )
        y = (y + rng.normal(0, np.sqrt(1 - shares.sum()), PEOPLE))[donors]
        tests = scanned(dosages, y + rng.normal(0, samples > 1, len(donors)), donors)
        for signal in tests.fine_map.signals if tests.fine_map else []:
            held.append(np.isin(tests.variant_rows[signal.members], causal).any())
    return held


def count_sets(seed, donors=200, each=60):
    """The same for Kang's cells, overall and by type. Each signal is a log fold change to 0.6."""
    rng, (real, cells, genes) = generator(seed, "count sets"), real_cells("Kang")
    dealt, loci = rng.integers(donors, size=len(cells)), real_loci(len(genes), each, donors, rng)
    effects = np.zeros((len(genes), each))
    for row in effects:
        causal = rng.choice(each, rng.integers(1, 4), replace=False)
        row[causal] = rng.choice([-1, 1], len(causal)) * rng.uniform(0.15, 0.6, len(causal))
    logs = np.einsum("gv,gvd->dg", effects, loci)
    # As a dosage from 0 to 2, with the effect that gives those fold changes.
    spans = np.ptp(logs, axis=0) / 2
    counts = thinned(real, dealt, 0 * dealt, (logs - logs.min(axis=0)) / spans, spans[None], rng)
    causal = [f"{genes[gene]}_{variant}" for gene, variant in np.argwhere(effects)]
    with scratch() as folder:
        config = write_study(folder, counts, named(cells, dealt), genes, loci, Planting(), rng)
        cohort = Staged(folder, config | {"min_cells_per_donor": 20}, seed=seed)
        tables = cohort.sets.assign(cell_type=""), cohort.cell_types()["sets"]
    return [
        sets["variant_id"]
        .isin(causal)
        .groupby([sets[k] for k in ("gene_id", "cell_type", "signal")])
        .any()
        for sets in tables
    ]


def apart(units, count, rng):
    """Variants with r² under 0.5 between any two, as those in closer LD cannot be told apart."""
    while True:
        chosen = rng.choice(len(units), count, replace=False)
        if np.square(np.triu(units[chosen] @ units[chosen].T, 1)).max() < 0.5:
            return chosen


def planted_locus(population, trait, rng):
    """A gene's pairs, the trait's evidence and their signals. Cohort and panel are resampled."""
    shared, own, swapped = trait
    units = unit_rows(population.astype(float))
    causal = apart(units, 2 + len(own), rng)
    cohort, panel = (population[:, rng.integers(PEOPLE, size=PEOPLE)] * 1.0 for _ in range(2))
    y = standard_columns(cohort[causal[:2]].T) @ (np.sqrt(EQTL_SHARES) * rng.choice([-1, 1], 2))
    y += rng.normal(0, np.sqrt(1 - EQTL_SHARES.sum()), PEOPLE)
    tests, signals = scanned(cohort, y, np.arange(PEOPLE)), Signals()
    signals.add(tests)
    sizes = np.array([0, shared, *own]) * rng.choice([-1, 1], len(causal))
    z = units @ (sizes @ units[causal] + rng.standard_normal(PEOPLE))
    gwas = gwas_table(variant_table(len(z)), np.where(rng.random(len(z)) < swapped, -z, z))
    evidence = with_trait_evidence(gwas, gwas, case_fraction=None, name="t")
    aligned = gwas.assign(panel_row=gwas.index, variant_row=gwas.index)
    aligned["panel_frequency"] = panel.mean(axis=1) / 2
    fits = TraitSignals(aligned, panel.__getitem__, evidence, pd.Series({"gene": 1000}), 10**6)
    keys = {"gene_id": "gene", "context": "standard", "variant_row": tests.variant_rows}
    sides = Sides(False, eqtl_signals(signals.bayes_factors()), fits)
    return pd.DataFrame(keys | tests.columns), evidence, sides


def colocalised(name, genes, seed=1):
    """For each gene, the best PP.H4 by signal and with one signal a side, and the trait's model."""
    rng, rows = generator(seed, "coloc", name), []
    for population in real_loci(genes, VARIANTS, PEOPLE, rng):
        pairs, evidence, sides = planted_locus(population, TRAITS[name], rng)
        found, single = (colocalise_pairs(pairs, evidence, Priors(), s) for s in (sides, Sides()))
        rows.append((found["pp_h4"].max(), single["pp_h4"].item(), found["trait_model"].iloc[0]))
    return pd.DataFrame(rows, columns=["by_signal", "single", "model"])


def rate_of(values):
    return share(np.sum(values), len(values))


def run(quick=False):
    genes, rows = GENES // 6 if quick else GENES, []
    with process_pool() as pool:
        real = list(pool.map(count_sets, range(1, 3)))
        simulated = pool.map(partial(gaussian_sets, genes=2 * genes), [1, 3])
        names = ["Gaussian, one sample a donor", "Gaussian, three samples a donor"]
        names += ["Kang's counts, 200 donors", "Kang's counts, by cell type"]
        for name, held in zip(
            names, [*simulated, *map(np.concatenate, zip(*real, strict=True))], strict=True
        ):
            found, measure = rate_of(held), f"of {len(held):,} sets, those with a causal variant"
            rows.append(Rate(name, measure, found, None, "at least 0.93", found.value >= 0.93))
        for name, table in zip(
            TRAITS, pool.map(partial(colocalised, genes=genes), TRAITS), strict=True
        ):
            found, single = (rate_of(table[key] > 0.95) for key in ("by_signal", "single"))
            goal = (
                ("at least 0.8", found.value >= 0.8)
                if TRAITS[name][0]
                else ("under 0.05", found.value < 0.05)
            )
            rows.append(Rate(f"Trait: {name}", "PP.H4 > 0.95", found, single, *goal))
            for measure, model in (("several signals", FINE_MAPPED), ("LD disagrees", DISAGREES)):
                rows.append(Rate(f"Trait: {name}", measure, rate_of(table["model"] == model), None))
    return rows
