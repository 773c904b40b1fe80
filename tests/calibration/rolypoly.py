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

# Each atlas's file and planted cell type.
ATLASES = {"GTEx": ("gtex_v8", "Liver"), "brain nuclei": ("dronc_brain", "MG")}
NULL = "null GWAS"


class Study:
    """An atlas and the chromosomes' genes that it has, with the sums that no GWAS changes."""

    def __init__(self, atlas):
        table = pd.read_csv(shared(f"data/atlases/{atlas}.tsv.gz"), sep="\t", index_col=0)
        self.chromosomes = [prepare_chromosome(chrom) for chrom in CHROMOSOMES]
        parts = [windows_of(chromosome, table.index) for chromosome in self.chromosomes]
        genes, self.ld_scores = zip(*parts, strict=True)
        self.genes = pd.concat(genes, ignore_index=True)
        self.expression = table.drop(columns="Average", errors="ignore").loc[self.genes["gene_id"]]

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
    """Only the null GWAS has a goal: the model has no term for heritability that all genes share."""
    rng = np.random.default_rng(1)
    replicates = 100 if quick else 500
    rows = []
    for name, (atlas, cell_type) in ATLASES.items():
        study = Study(atlas)
        scenarios = null_scenarios(study)
        for scenario in (NULL, POLYGENIC) if quick else scenarios:
            p = study.p_values(scenarios[scenario], replicates, rng)
            rows += null_rows(f"RolyPoly, {name}: {scenario}", p, judged=scenario == NULL)
        for fold in () if quick else (3, 30):
            planted = planted_scenario(study, cell_type) | {"fold": fold}
            p = study.p_values(planted, replicates // 2, rng)
            rows += planted_rows(f"RolyPoly, {name}: {cell_type} planted, {fold}x", p, cell_type)
    return rows
