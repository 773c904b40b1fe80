from snakemake.utils import min_version

min_version("9.27")


include: "rules/settings.smk"
include: "rules/paths.smk"
include: "rules/lookups.smk"
include: "rules/demo.smk"
include: "rules/downloads.smk"
include: "rules/check.smk"
include: "rules/inputs.smk"
include: "rules/pseudocells.smk"
include: "rules/donors.smk"
include: "rules/covariates.smk"
include: "rules/eqtl.smk"
include: "rules/cell_types.smk"
include: "rules/surge.smk"
include: "rules/permutations.smk"
include: "rules/interactions.smk"
include: "rules/efdr.smk"
include: "rules/interpretation.smk"
include: "rules/signatures.smk"
include: "rules/exports.smk"
include: "rules/gwas.smk"
include: "rules/pruning.smk"
include: "rules/gene_tests.smk"
include: "rules/atlases.smk"
include: "rules/enrichment.smk"
include: "rules/cell_scores.smk"
include: "rules/rolypoly.smk"
include: "rules/links.smk"
include: "rules/heritability.smk"
include: "rules/ledgers.smk"
include: "rules/figures.smk"
include: "rules/report.smk"
include: "rules/hooks.smk"


rule all:
    default_target: True
    input:
        CHECK,
        [path for name, paths in TARGETS.items() if name != "figures" for path in paths],


rule eqtl:
    input:
        CHECK,
        TARGETS["eqtl"],


rule surge:
    input:
        CHECK,
        TARGETS["surge"],


rule interactions:
    input:
        CHECK,
        TARGETS["interactions"],


rule gene_tests:
    input:
        CHECK,
        TARGETS["gene_tests"],


rule enrichment:
    input:
        CHECK,
        TARGETS["enrichment"],


rule links:
    input:
        CHECK,
        TARGETS["links"],


rule report:
    input:
        CHECK,
        TARGETS["report"],


rule figures:
    input:
        CHECK,
        TARGETS["figures"],
