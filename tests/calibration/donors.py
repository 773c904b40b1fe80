"""Wrong labels, duplicated donors and two ancestries, planted in real counts."""

import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from surgepic.io.results import read_tsv, write_tsv
from surgepic.seeds import generator
from tests.calibration.planted_counts import mean, process_pool
from tests.support.epic_panels import real_loci
from tests.support.interaction_studies import ratio_over_studies
from tests.support.planted import SOURCES, Planting, Staged, real_cells, thinned, write_study
from tests.support.rates import Rate, share

SEEDS, VARIANTS, FST = 5, 10, 0.15
# The source, whether it is a table by donor and type, and the share of genes with an eQTL.
LABELS = {
    "OneK1K cells": ("OneK1K", False, 0.7),
    "OneK1K table": ("OneK1K", True, 0.7),
    "Kang cells": ("Kang", False, 0.14),
    "Kang table, few eGenes": ("Kang", True, 0.14),
    "Kang table, many eGenes": ("Kang", True, 0.7),
}


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        yield Path(folder)


def cells_of(source, rng):
    real, cells, genes = real_cells(source)
    dealt = SOURCES[source][1]
    donors = rng.integers(dealt, size=len(cells)) if dealt else pd.factorize(cells["donor"])[0]
    return real, cells, genes, donors, pd.factorize(cells["cell_type"])[0]


def named(cells, donors):
    return cells.assign(donor=[f"D{number}" for number in donors])


def mislabelled(folder, source, table, with_eqtl, rng, *, faults=True):
    """Constant fold changes. Returns the config, and the true donor of each wrong label's `id`.

    Two pairs of donors are swapped, and 3% of a table's samples get a random donor.
    """
    real, cells, genes, donors, types = cells_of(source, rng)
    count = donors.max() + 1
    loci = real_loci(len(genes), VARIANTS, count, rng)
    effects = rng.choice([-1, 1], len(genes)) * rng.uniform(0.2, 0.8, len(genes))
    effects = np.tile(effects * (rng.random(len(genes)) < with_eqtl), (types.max() + 1, 1))
    counts = thinned(real, donors, types, loci[:, VARIANTS // 2].T, effects, rng)
    labels = np.arange(count)
    swapped = rng.choice(count, 4 * faults, replace=False)
    labels[swapped] = swapped[::-1]
    config = write_study(
        folder, counts, named(cells, labels[donors]), genes, loci, Planting(table=table), rng
    )
    truth = pd.Series({f"D{label}": f"D{donor}" for donor, label in enumerate(labels)})
    if not table:
        return config, truth[truth != truth.index]
    samples = read_tsv(config["samples"]).set_index("sample_id")
    truth = samples["donor"].map(truth)
    for sample in rng.choice(samples.index, round(0.03 * len(samples)) * faults, replace=False):
        samples.loc[sample, "donor"] = rng.choice(np.setdiff1d(truth, [truth[sample]]))
    write_tsv(samples.reset_index(), config["samples"])
    return config, truth[truth != samples["donor"]]


def label_study(name, seed, *, faults=True, **settings):
    with scratch() as folder:
        rng = generator(seed, "labels", name)
        config, truth = mislabelled(folder, *LABELS[name], rng, faults=faults)
        cohort = Staged(folder, config | settings, seed=seed)
        verdicts = cohort.identity.set_index("id")
        wrong, right = (
            verdicts.reindex(truth.index).dropna(how="all"),
            verdicts.drop(truth.index, errors="ignore"),
        )
        return {
            "egenes": (cohort.eqtls["fdr"] <= 0.05).sum(),
            "wrong": len(wrong),
            "left out": (wrong["status"] == "mismatch").sum(),
            "named": (wrong["best_donor_id"] == truth[wrong.index]).sum(),
            "right": len(right),
            "lost": (right["status"] == "mismatch").sum(),
            "related": len(cohort.relatives),
            "contexts": len(cohort.learn()) if faults else 0,
        }


def duplicated(folder, copied, split, rng):
    """No eQTL. A share of OneK1K's donors have two names, with the same cells or half each."""
    real, cells, genes, donors, _ = cells_of("OneK1K", rng)
    count = donors.max() + 1
    twice = rng.choice(count, round(copied * count), replace=False)
    people = np.append(np.arange(count), twice)
    rows, labels = [np.arange(len(donors))], [donors]
    for copy, donor in enumerate(twice, start=count):
        own = np.flatnonzero(donors == donor)
        if split:
            donors[rng.permutation(own)[: len(own) // 2]] = copy
        else:
            rows, labels = [*rows, own], [*labels, np.full(len(own), copy)]
    rows = np.concatenate(rows)
    loci = real_loci(len(genes), VARIANTS, count, rng)[..., people]
    cells, planting = named(cells.iloc[rows], np.concatenate(labels)), Planting(table=True)
    return write_study(
        folder, real.toarray()[rows], cells.reset_index(drop=True), genes, loci, planting, rng
    )


def two_ancestries(folder, rng):
    """No eQTL. Every gene differs between the ancestries, in each cell type by another amount."""
    real, cells, genes, donors, types = cells_of("Kang", rng)
    group = np.arange(donors.max() + 1) % 2
    common = rng.uniform(0.2, 0.8, (len(genes), VARIANTS, 1))
    frequencies = rng.beta(
        *(p * (1 / FST - 1) for p in (common, 1 - common)), (*common.shape[:2], 2)
    )
    effects = rng.normal(0, 0.2, (types.max() + 1, len(genes)))
    counts = thinned(real, donors, types, np.outer(group, np.ones(len(genes))), effects, rng)
    loci, planting = rng.binomial(2, frequencies[..., group]), Planting(table=True)
    config = write_study(folder, counts, named(cells, donors), genes, loci, planting, rng)
    return config | {"genotype_pcs": 2, "expression_pcs": 0, "covariate_columns": ["cell_type"]}


NULLS = {
    "A fifth of donors copied": partial(duplicated, copied=0.2, split=False),
    "Every donor a pair of twins": partial(duplicated, copied=1, split=True),
    "Two ancestries": two_ancestries,
}


def null_study(name, seed, *, remedy=True):
    """By scan, how many pairs have a p under 0.05, and of how many."""
    with scratch() as folder:
        config = NULLS[name](folder, rng=generator(seed, name))
        switches = {} if remedy else {"structure": False, "relatives": "keep"}
        cohort = Staged(folder, config | {"gene_p": "bonferroni"}, seed=seed, **switches)
        cohort.cell_types()
        paths = {"standard": folder / "eqtl/pairs", "cell types": folder / "types/scan/pairs"}
        paths["interactions"] = cohort.scan("known")["pairs"]
        p = {scan: pd.read_parquet(path)["p"] for scan, path in paths.items()}
        found = {scan: ((values < 0.05).sum(), len(values)) for scan, values in p.items()}
        return found, cohort.relatives


def label_rows(name, studies, clean):
    def total(key, of=studies):
        return sum(study[key] for study in of)

    yield Rate(name, "eGenes", mean([study["egenes"] for study in studies]), None)
    for key, measure in (("left out", "left out"), ("named", "given their true donor")):
        found = share(total(key), total("wrong"))
        yield Rate(name, f"wrong labels {measure}", found, None, "all", found.value == 1)
    lost = share(total("lost", studies + clean), total("right", studies + clean))
    yield Rate(name, "right labels left out", lost, None, "at most 0.01", lost.value <= 0.01)
    runs = share(sum(study["contexts"] > 0 for study in studies), len(studies))
    yield Rate(name, "runs with a context", runs, None, "none", runs.value == 0)


def run(quick=False):
    rows, seeds = [], range(1, (2 if quick else SEEDS) + 1)
    with process_pool() as pool:
        for name in LABELS:
            studies = (list(pool.map(partial(label_study, name, faults=f), seeds)) for f in (1, 0))
            rows += label_rows(name, *studies)
        for name in NULLS:
            on, off = (list(pool.map(partial(null_study, name, remedy=r), seeds)) for r in (1, 0))
            for scan in on[0][0]:
                found, bare = (
                    ratio_over_studies(*np.transpose([s[0][scan] for s in side]))
                    for side in (on, off)
                )
                measure = f"{scan}: p < 0.05 (unchecked: {bare.value:.3f})"
                rows.append(Rate(name, measure, found, None, "at most 0.06", found.value <= 0.06))
    return rows
