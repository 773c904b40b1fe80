"""Simulated counts with real cell-type profiles and real LD, in which eQTLs follow cell states.

A pseudocell is of one of Kang's four commonest types, and has a place on continuous programmes.
Each state changes the eQTL of 12% of the genes. A fifth of those act through another variant than
the main effect. Genotypes are those of 1000 Genomes' Europeans on chromosome 17.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.io.results import write_tsv
from surgepic.matrices import standard_columns
from surgepic.stages.demo import write_plink
from tests.support.epic_panels import read_panel
from tests.support.planted import real_cells

TYPES = {"CD4 T cells": 0.35, "CD14+ Monocytes": 0.25, "B cells": 0.2, "NK cells": 0.2}
INTERACTING_SHARE, ELSEWHERE = 0.12, 0.2
PROGRAMME_SHARE = 0.15  # of the genes follow each


@dataclass(frozen=True)
class Design:
    donors: int = 150
    each: int = 16
    genes: int = 1200
    variants: int = 200
    cells: float = 18  # a pseudocell's; given the states, Bonferroni then finds about 90 genes
    # The SD of the genes' log fold changes along each programme; 0 is one that none follows.
    programmes: tuple[float, ...] = (0.3,)
    # Each state's column among the first three types and then the programmes, and its effects' SD.
    states: tuple[tuple[int, float], ...] = ((0, 0.09), (1, 0.077), (2, 0.063), (3, 0.05))
    interacting: int = 0  # if set, just so many well-expressed genes interact, by exactly that SD


def simulate(folder, design, rng):
    """Write a study. Returns its cohort's config, its samples' states, and the genes' effects."""
    real, cells, names = real_cells("Kang")
    profiles = np.array([real.tocsr()[(cells["cell_type"] == t).to_numpy()].mean(0) for t in TYPES])
    chosen = np.sort(rng.choice(len(names), design.genes, replace=False))
    donors = np.repeat(np.arange(design.donors), design.each)
    types = rng.choice(len(TYPES), len(donors), p=list(TYPES.values()))
    places = rng.standard_normal((len(donors), len(design.programmes)))
    columns, sds = np.array(design.states).reshape(-1, 2).T
    states = standard_columns(np.c_[np.eye(len(TYPES))[types, :3], places][:, columns.astype(int)])

    def effects(sds, share):
        shape = len(sds), design.genes
        return rng.normal(size=shape) * np.reshape(sds, (-1, 1)) * (rng.random(shape) < share)

    dosages = _windows(rng, design)
    main, other = rng.integers(design.variants, size=(2, design.genes))
    other = np.where(rng.random(design.genes) < ELSEWHERE, other, main)
    centred = dosages - dosages.mean(axis=2, keepdims=True)
    of_main, of_other = (centred[np.arange(design.genes), v].T[donors] for v in (main, other))
    interactions = effects(sds, INTERACTING_SHARE)
    if design.interacting:
        expressed = np.flatnonzero(profiles[:, chosen].min(axis=0) * design.cells > 1)
        strong = rng.choice(expressed, design.interacting, replace=False)
        interactions = np.outer(sds, np.isin(np.arange(design.genes), strong))
    logs = np.log(profiles[types][:, chosen] + 0.001)
    logs += places @ effects(design.programmes, PROGRAMME_SHARE)
    logs += rng.normal(0, 0.1, (design.donors, design.genes))[donors]
    logs += of_main * effects([0.3], 1) + of_other * (states @ interactions)
    phi = rng.lognormal(np.log(0.03), 0.6, design.genes)
    means = np.exp(logs) * design.cells * rng.lognormal(0, 0.4, (len(donors), 1))
    counts = rng.poisson(rng.gamma(1 / phi, phi * means))

    ids = [f"S{number:05d}" for number in range(len(donors))]
    states = pd.DataFrame(states, ids).add_prefix("state_")
    samples = states.assign(donor=[f"D{donor:03d}" for donor in donors])
    samples["cell_type"] = np.array(list(TYPES))[types]
    config = _write(folder, pd.DataFrame(counts.T, names[chosen], ids), samples, dosages)
    return config, states, pd.DataFrame(interactions.T, names[chosen])


def _windows(rng, design):
    """Genes x variants x donors: runs of neighbouring common variants, in people of their own."""
    calls = read_panel("17")[1]
    windows, span = [], 2 * design.variants + 40
    for start in rng.integers(len(calls) - span, size=design.genes):
        people = rng.choice(calls.shape[1], design.donors, replace=False)
        window = calls[start : start + span, people]
        windows.append(window[np.abs(window.mean(axis=1) - 1) < 0.89][: design.variants])
    return np.array(windows)


def _write(folder, counts, samples, dosages):
    write_tsv(counts.reset_index(names="gene_id"), folder / "counts.tsv")
    write_tsv(samples.reset_index(names="sample_id"), folder / "samples.tsv")
    starts = (1 + np.arange(len(counts))) * 1_000_000
    genes = pd.DataFrame({"gene_id": counts.index, "chrom": "1", "start": starts})
    write_tsv(genes.assign(end=starts + 999, strand="+"), folder / "genes.tsv")
    positions = (starts[:, None] + np.arange(dosages.shape[1])).ravel()
    variants = pd.DataFrame({"variant_id": positions.astype(str), "chrom": "1", "pos": positions})
    variants = variants.assign(effect_allele="A", other_allele="C")
    people = list(samples["donor"].unique())
    write_plink(variants, dosages.reshape(len(variants), -1), people, folder / "donors.bed")
    files = {"expression": "counts.tsv", "samples": "samples.tsv", "genes": "genes.tsv"}
    config = {key: folder / name for key, name in (files | {"genotypes": "donors.bed"}).items()}
    return config | {"donor": "donor", "chromosomes": ["1"], "genotype_pcs": 0, "seeds": 1}
