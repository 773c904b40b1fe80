# The work files that several stages read. Any other is named by the rule that writes it, and taken
# from there as `rules.NAME.output`.
WORK = "results/work"
COHORT_WORK = WORK + "/cohorts/{cohort}"
PANEL_WORK = WORK + "/panels/{panel}"
TRAIT_WORK = WORK + "/traits/{trait}"
ATLAS_WORK = WORK + "/atlases/{atlas}"
LINK_WORK = WORK + "/links/{cohort}/{trait}"

EXPRESSION = COHORT_WORK + "/expression.npy"
SAMPLES = COHORT_WORK + "/samples.parquet"
GENES = COHORT_WORK + "/genes.parquet"
EXPRESSION_PCS = COHORT_WORK + "/expression_pcs.parquet"
GENOTYPE_PCS = COHORT_WORK + "/genotype_pcs.parquet"
COVARIATES = COHORT_WORK + "/covariates.parquet"
VARIANTS = COHORT_WORK + "/genotypes/{chrom}.parquet"
DOSAGES = COHORT_WORK + "/genotypes/{chrom}.npy"
EQTL_GENES = COHORT_WORK + "/eqtl/genes.parquet"
START_FIT = COHORT_WORK + "/surge/{run}/start_{start}.npz"
RUN_CONTEXTS = COHORT_WORK + "/contexts/surge/{run}.npz"
CONTEXTS = RUN_CONTEXTS.replace("{run}", "real")
LEADS = COHORT_WORK + "/interactions/{kind}/{run}/{chrom}.leads.parquet"
P_COUNTS = COHORT_WORK + "/interactions/{kind}/{run}/{chrom}.p_counts.parquet"
INTERACTION_GENES = COHORT_WORK + "/interactions/genes.parquet"

PANEL_GENES = PANEL_WORK + "/genes.parquet"
PANEL_VARIANTS = PANEL_WORK + "/genotypes/{chrom}.parquet"
PANEL_DOSAGES = PANEL_WORK + "/genotypes/{chrom}.npy"

SUMSTATS = TRAIT_WORK + "/sumstats.parquet"
ALIGNED = TRAIT_WORK + "/aligned.parquet"
TRAIT_GENES = TRAIT_WORK + "/genes.parquet"
GENE_CORRELATION = TRAIT_WORK + "/gene_correlation.parquet"

ATLAS_GENES = ATLAS_WORK + "/genes.parquet"
PROFILES = ATLAS_WORK + "/profiles.parquet"
SPECIFICITY = ATLAS_WORK + "/specificity.parquet"

# What the last preparing job of a cohort writes, from a table or from cells.
COHORT_FILES = {
    "expression": EXPRESSION,
    "samples": SAMPLES,
    "genes": GENES,
    "expression_pcs": EXPRESSION_PCS,
    "samples_tsv": "results/cohorts/{cohort}/samples.tsv",
    "left_out": "results/cohorts/{cohort}/left_out.tsv",
}
# What every scan of a chromosome reads.
SCAN_FILES = {
    "expression": EXPRESSION,
    "samples": SAMPLES,
    "genes": GENES,
    "covariates": COVARIATES,
    "variants": VARIANTS,
    "dosages": DOSAGES,
}
