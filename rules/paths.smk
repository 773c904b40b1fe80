# The work files that several stages read. Any other is named by the rule that writes it, and taken
# from there as `rules.NAME.output`.
WORK = "results/work"
COHORT_WORK = f"{WORK}/cohorts/{{cohort}}"
PANEL_WORK = f"{WORK}/panels/{{panel}}"
TRAIT_WORK = f"{WORK}/traits/{{trait}}"
ATLAS_WORK = f"{WORK}/atlases/{{atlas}}"
LINK_WORK = f"{WORK}/links/{{cohort}}/{{trait}}"

EXPRESSION = f"{COHORT_WORK}/expression.npy"
COUNTS = f"{COHORT_WORK}/counts.npy"
SCALED = f"{COHORT_WORK}/scaled.npz"
SIZES = f"{COHORT_WORK}/sizes.parquet"
MODEL = f"{COHORT_WORK}/model.parquet"
SAMPLES = f"{COHORT_WORK}/samples.parquet"
GENES = f"{COHORT_WORK}/genes.parquet"
EXPRESSION_PCS = f"{COHORT_WORK}/expression_pcs.parquet"
GENOTYPE_PCS = f"{COHORT_WORK}/genotype_pcs.parquet"
COVARIATES = f"{COHORT_WORK}/covariates.parquet"
VARIANTS = f"{COHORT_WORK}/genotypes/{{chrom}}.parquet"
DOSAGES = f"{COHORT_WORK}/genotypes/{{chrom}}.npy"
KINSHIP = f"{COHORT_WORK}/kinship.parquet"
CELLS = "results/cohorts/{cohort}/cells.tsv.gz"
SIGNALS = f"{COHORT_WORK}/eqtl/{{chrom}}.signals.parquet"
EQTL_GENES = f"{COHORT_WORK}/eqtl/genes.parquet"
START_FIT = f"{COHORT_WORK}/surge/{{run}}/start_{{start}}.npz"
RUN_CONTEXTS = f"{COHORT_WORK}/contexts/surge/{{run}}.npz"
CONTEXTS = RUN_CONTEXTS.replace("{run}", "real")
LEADS = f"{COHORT_WORK}/interactions/{{kind}}/{{run}}/{{chrom}}.leads.parquet"
P_COUNTS = f"{COHORT_WORK}/interactions/{{kind}}/{{run}}/{{chrom}}.p_counts.parquet"
INTERACTION_GENES = f"{COHORT_WORK}/interactions/genes.parquet"
# Every pair of each scan.
PAIRS = {
    "standard": "results/cohorts/{cohort}/eqtl/pairs/{chrom}.parquet",
    "cell_types": "results/cohorts/{cohort}/cell_types/pairs/{chrom}.parquet",
} | {
    kind: f"results/cohorts/{{cohort}}/interactions/pairs/{kind}/{{chrom}}.parquet"
    for kind in ("surge", "pc", "known")
}

PANEL_GENES = f"{PANEL_WORK}/genes.parquet"
PANEL_VARIANTS = f"{PANEL_WORK}/genotypes/{{chrom}}.parquet"
PANEL_DOSAGES = f"{PANEL_WORK}/genotypes/{{chrom}}.npy"

SUMSTATS = f"{TRAIT_WORK}/sumstats.parquet"
ALIGNED = f"{TRAIT_WORK}/aligned.parquet"
TRAIT_GENES = f"{TRAIT_WORK}/genes.parquet"
GENE_CORRELATION = f"{TRAIT_WORK}/gene_correlation.parquet"

ATLAS_GENES = f"{ATLAS_WORK}/genes.parquet"
PROFILES = f"{ATLAS_WORK}/profiles.parquet"
SPECIFICITY = f"{ATLAS_WORK}/specificity.parquet"

# A cohort in use, whether from a table or from cells.
COHORT_FILES = {
    "expression": EXPRESSION,
    "counts": COUNTS,
    "scaled": SCALED,
    "sizes": SIZES,
    "samples": SAMPLES,
    "genes": GENES,
    "expression_pcs": EXPRESSION_PCS,
}
# The same before the checks of its donors.
prepared = lambda path: path.replace(COHORT_WORK, f"{COHORT_WORK}/prepared")
PREPARED_FILES = {name: prepared(path) for name, path in COHORT_FILES.items()}
PREPARED_FILES["left_out"] = f"{COHORT_WORK}/prepared/left_out.parquet"
# What every model of the cohort's genes reads, and every scan of a chromosome.
GENE_FILES = {
    "expression": EXPRESSION,
    "counts": COUNTS,
    "sizes": SIZES,
    "samples": SAMPLES,
    "genes": GENES,
    "covariates": COVARIATES,
}
SCAN_FILES = GENE_FILES | {
    "model": MODEL,
    "kinship": KINSHIP,
    "variants": VARIANTS,
    "dosages": DOSAGES,
}
