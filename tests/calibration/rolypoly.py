"""RolyPoly's false and true cell types, for GWAS simulated on the LD of five chromosomes."""

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.epic.rolypoly import rolypoly_table, window_ld_scores, window_sums
from tests.calibration.enrichment import (
    ALPHA,
    MOST_FAMILY_WISE,
    POLYGENIC,
    draw_effects,
    error_rates,
    null_scenarios,
    planted_scenario,
)
from tests.support.epic_gwas import simulate_z
from tests.support.epic_panels import CHROMOSOMES, prepare_chromosome
from tests.support.needs import shared
from tests.support.rates import Rate, share

NULL = "null GWAS"
STUDIES = {
    "45 tissues": {"atlas": "gtex_v8"},
    "15 brain cell types": {"atlas": "dronc_brain"},
    "4 brain cell types": {"atlas": "dronc_brain", "cell_types": ["ASC1", "exPFC1", "MG", "ODC1"]},
    "15 brain cell types, chromosome 22": {"atlas": "dronc_brain", "chromosomes": ["22"]},
}
PLANTED = {"45 tissues": "Liver", "15 brain cell types": "MG"}


class Study:
    """An atlas and the chromosomes' genes that it has, with the sums that no GWAS changes."""

    def __init__(self, atlas, cell_types=None, chromosomes=CHROMOSOMES):
        table = pd.read_csv(shared(f"data/atlases/{atlas}.tsv.gz"), sep="\t", index_col=0)
        table = table[cell_types] if cell_types else table.drop(columns="Average")
        self.chromosomes = [prepare_chromosome(chrom) for chrom in chromosomes]
        parts = [windows_of(chromosome, table.index) for chromosome in self.chromosomes]
        genes, self.ld_scores = zip(*parts, strict=True)
        self.genes = pd.concat(genes, ignore_index=True)
        self.expression = table.loc[self.genes["gene_id"]]

    def p_values(self, scenario, replicates, rng):
        """Replicates x cell types."""
        plain, weighted = [], []
        for chromosome, ld in zip(self.chromosomes, self.ld_scores, strict=True):
            z = simulate_z(chromosome, draw_effects(chromosome, rng, replicates, **scenario), rng)
            se = chromosome.variants[["se"]].to_numpy()
            outcome = (z * se) ** 2 - se**2
            plain.append(ld.sign() @ outcome)
            weighted.append(ld @ outcome)
        tables = (
            rolypoly_table(self.genes.assign(outcome=y, ld_outcome=ld_y), self.expression, rng)
            for y, ld_y in zip(np.vstack(plain).T, np.vstack(weighted).T, strict=True)
        )
        p = pd.DataFrame([table.set_index("cell_type")["p"] for table in tables])
        assert p.notna().all(axis=None)
        return p


def windows_of(chromosome, gene_ids):
    """The genes with their sums, and their LD scores as genes x variants."""

    def genotypes(rows):
        return chromosome.gwas_dosages[rows].astype(float)

    wanted = chromosome.genes["gene_id"].isin(gene_ids)
    windows = {g: test.variants for g, test in chromosome.prepared.snp_mean.items() if wanted[g]}
    ld = sparse.lil_array((len(windows), len(chromosome.variants)))
    for row, window in enumerate(windows.values()):
        ld[row, window] = window_ld_scores(genotypes(window))
    sums = window_sums(genotypes, list(windows.values()), *np.ones((2, ld.shape[1])))
    return chromosome.genes.loc[list(windows)].reset_index(drop=True).join(sums), ld.tocsr()


def null_rows(label, p, *, judged):
    family_wise, worst = error_rates(p.to_numpy())
    goal = f"at most {MOST_FAMILY_WISE}" if judged else ""
    met = not judged or family_wise.value <= MOST_FAMILY_WISE
    yield Rate(label, "family-wise error", family_wise, None, goal, met)
    yield Rate(label, "worst cell type, p < 0.05", worst, None)


def planted_rows(label, p, cell_type):
    found = {
        "ranked first": p.idxmin(axis=1) == cell_type,
        "passes Bonferroni's threshold": p[cell_type] < ALPHA / p.shape[1],
    }
    return [Rate(label, name, share(hits.sum(), len(p)), None) for name, hits in found.items()]


def run(quick=False):
    """Only the null GWAS has a goal: the model lacks a term for what all genes share."""
    rng = np.random.default_rng(1)
    replicates = 100 if quick else 500
    rows = []
    for name in PLANTED if quick else STUDIES:
        study = Study(**STUDIES[name])
        scenarios = null_scenarios(study)
        for scenario in [NULL] if quick else [NULL, POLYGENIC, "strongly polygenic"]:
            p = study.p_values(scenarios[scenario], replicates, rng)
            rows += null_rows(f"{name}: {scenario}", p, judged=scenario == NULL)
        if cell_type := PLANTED.get(name):
            for fold in [30] if quick else [3, 30]:
                planted = planted_scenario(study, cell_type) | {"fold": fold}
                p = study.p_values(planted, replicates // 2, rng)
                rows += planted_rows(f"{name}: {cell_type} planted, {fold}x", p, cell_type)
    return rows
