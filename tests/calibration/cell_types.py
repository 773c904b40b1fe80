"""eQTLs by cell type, planted in real counts on real LD."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from surgepic.seeds import generator
from tests.calibration.planted_counts import process_pool
from tests.support.epic_panels import real_loci
from tests.support.interaction_studies import ratio_over_studies
from tests.support.planted import Planting, Staged, real_cells, thinned, write_study
from tests.support.rates import Rate

SEEDS, VARIANTS = 5, 20
# The source, the donors that its cells are dealt to, the largest effect, and what else is wrong.
STUDIES = {
    "OneK1K, 40 donors": ("OneK1K", None, 0.8, Planting()),
    "OneK1K, as a table": ("OneK1K", None, 0.8, Planting(table=True)),
    "Kang, 60 donors": ("Kang", 60, 0.8, Planting()),
    "Kang, 10% ambient": ("Kang", 60, 0.8, Planting(ambient=0.1)),
    "Kang, 200 donors, effects up to 1.5": ("Kang", 200, 1.5, Planting()),
}


def planted_types(folder, source, dealt, largest, planting, rng):
    """A third of genes have no eQTL, a third a constant one, and a third one in a single type."""
    real, cells, genes = real_cells(source)
    donors = rng.integers(dealt, size=len(cells)) if dealt else pd.factorize(cells["donor"])[0]
    types, labels = pd.factorize(cells["cell_type"])
    loci = real_loci(len(genes), VARIANTS, donors.max() + 1, rng)
    kinds = rng.choice(["none", "constant", "one type"], len(genes))
    own = rng.integers(len(labels), size=len(genes))
    acts = (kinds == "constant") | (
        (kinds == "one type") & (np.arange(len(labels))[:, None] == own)
    )
    effects = acts * rng.choice([-1, 1], len(genes)) * rng.uniform(0.2, largest, len(genes))
    counts = thinned(real, donors, types, loci[:, VARIANTS // 2].T, effects, rng)
    cells = cells.assign(donor=[f"D{number}" for number in donors])
    truth = pd.DataFrame({"kind": kinds, "own_type": labels[own]}, genes)
    return write_study(folder, counts, cells, genes, loci, planting, rng), truth


def study(name, seed):
    """Each measure's count, and what it is a share of."""
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        config, truth = planted_types(Path(folder), *STUDIES[name], generator(seed, "types", name))
        tables = Staged(Path(folder), config, seed=seed).cell_types()
    genes, effects = (tables[key].join(truth, on="gene_id") for key in ("genes", "effects"))
    for table in (genes, effects):
        table["own"] = (table["kind"] == "one type") & (table["cell_type"] == table["own_type"])
    found = genes[genes["fdr"] <= 0.05]
    false = ~found["own"] & (found["kind"] != "constant")
    p = effects.query("kind == 'constant'").drop_duplicates("gene_id")["p_heterogeneity"].dropna()
    differing = effects[effects["differs"]]
    specific = differing.query("kind == 'one type'").groupby("gene_id")["own"].all()
    seen = found.loc[found["own"], "gene_id"]
    measures = {
        "false eGenes": false,
        "constant effects: p_heterogeneity < 0.05": p < 0.05,
        "constant effects: p_heterogeneity < 0.001": p < 0.001,
        "false among genes that differ": differing.drop_duplicates("gene_id")["kind"] != "one type",
        "one-type eGenes that differ": seen.isin(specific.index),
        "of those that differ, given to their type alone": specific,
    }
    measures |= {f"false eGenes in {t}": rows for t, rows in false.groupby(found["cell_type"])}
    return {measure: (values.sum(), len(values)) for measure, values in measures.items()}


GOALS = {
    "false eGenes": (0, 0.06),
    "false eGenes, worst type": (0, 0.06),
    "constant effects: p_heterogeneity < 0.05": (0, 0.06),
    "constant effects: p_heterogeneity < 0.001": (0, 0.002),
    "false among genes that differ": (0, 0.06),
    "of those that differ, given to their type alone": (0.9, 1),
}


def pooled(studies):
    totals = {
        measure: ratio_over_studies(*np.transpose([s.get(measure, (0, 0)) for s in studies]))
        for measure in dict.fromkeys(measure for one in studies for measure in one)
    }
    by_type = [totals.pop(measure) for measure in list(totals) if " eGenes in " in measure]
    return {"false eGenes, worst type": max(by_type, key=lambda found: found.value)} | totals


def run(quick=False):
    rows = []
    with process_pool() as pool:
        for name in STUDIES:
            studies = list(pool.map(partial(study, name), range(1, (2 if quick else SEEDS) + 1)))
            for measure, found in pooled(studies).items():
                low, high = GOALS.get(measure, (0, 1))
                goal = f"at least {low}" if low else f"at most {high}" if high < 1 else ""
                rows.append(Rate(name, measure, found, None, goal, low <= found.value <= high))
    return rows
