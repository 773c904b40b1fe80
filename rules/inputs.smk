# What the last preparing job of a cohort writes, from a table here or from cells.
COHORT_FILES = {
    "expression": "results/work/cohorts/{cohort}/expression.npy",
    "samples": "results/work/cohorts/{cohort}/samples.parquet",
    "genes": "results/work/cohorts/{cohort}/genes.parquet",
    "expression_pcs": "results/work/cohorts/{cohort}/expression_pcs.parquet",
    "samples_tsv": "results/cohorts/{cohort}/samples.tsv",
    "left_out": "results/cohorts/{cohort}/left_out.tsv",
}

LEDGERS += expand("results/work/cohorts/{name}/ledger/table.parquet", name=TABLE_COHORTS)
LEDGERS += [
    f"results/work/{section}/{name}/ledger/genotypes.{chrom}.parquet"
    for section in ("cohorts", "panels")
    for name, dataset in SETTINGS[section].items()
    for chrom in dataset["chromosomes"]
]
LEDGERS += expand("results/work/cohorts/{name}/ledger/covariates.parquet", name=COHORTS)
LEDGERS += expand("results/work/panels/{name}/ledger/genes.parquet", name=PANELS)


rule table_cohort:
    input:
        checked=CHECKED,
        expression=cohort.file("expression"),
        genes=cohort.file("genes"),
        samples=cohort.file("samples"),
        covariates=cohort.file("covariates"),
        genotypes=lambda w: genotype_files(cohort.of(w)),
    output:
        **COHORT_FILES,
        ledger="results/work/cohorts/{cohort}/ledger/table.parquet",
    log:
        "results/logs/cohorts/{cohort}/table_cohort.log",
    wildcard_constraints:
        cohort=one_of(TABLE_COHORTS),
    conda:
        "../envs/surgepic.yaml"
    threads: 4
    resources:
        mem_mb=lambda wildcards, input, attempt: request(
            1000, 20 if input.expression[0].endswith("gz") else 7, of="expression"
        )(wildcards, input, attempt),
        runtime=request(15, 0.03, of="expression"),
    params:
        settings=cohort.settings(
            "chromosomes",
            "donor",
            "keep",
            "batch",
            "cell_type",
            "ancestry",
            "normalise",
            "outlier_z",
            "expression_pcs",
            "max_contexts",
        ),
        stamps=stamps(
            *cohort.files("expression", "genes", "samples", "covariates"),
            lambda w: genotype_files(cohort.of(w)),
        ),
        code=code_hash("table_cohort"),
    script:
        "../scripts/table_cohort.py"


rule cohort_genotypes:
    input:
        checked=CHECKED,
        genotypes=lambda w: genotype_files(cohort.of(w), w.chrom),
        samples=COHORT_FILES["samples"],
    output:
        variants="results/work/cohorts/{cohort}/genotypes/{chrom}.parquet",
        dosages="results/work/cohorts/{cohort}/genotypes/{chrom}.npy",
        ledger="results/work/cohorts/{cohort}/ledger/genotypes.{chrom}.parquet",
    log:
        "results/logs/cohorts/{cohort}/genotypes.{chrom}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        # Genotypes are streamed; only one chromosome's list of variants is held.
        mem_mb=request(1500, 0.005, of="genotypes"),
        runtime=request(15, 0.05, of="genotypes"),
    params:
        settings=cohort.settings(
            "genotypes",
            "chromosomes",
            "genotype_field",
            "min_call_rate",
            "min_imputation_r2",
            "min_maf",
        ),
        stamps=stamps(lambda w: genotype_files(cohort.of(w), w.chrom)),
        code=code_hash("store_genotypes"),
    script:
        "../scripts/store_genotypes.py"


rule covariates:
    input:
        checked=CHECKED,
        covariates=cohort.file("covariates"),
        annotation=cohort.file("genes"),
        table=lambda w: cohort.of(w)["expression"] if w.cohort in TABLE_COHORTS else [],
        genes=COHORT_FILES["genes"],
        samples=COHORT_FILES["samples"],
        expression=COHORT_FILES["expression"],
        expression_pcs=COHORT_FILES["expression_pcs"],
        variants=cohort.by_chromosome("results/work/cohorts/{cohort}/genotypes/{chrom}.parquet"),
        dosages=cohort.by_chromosome("results/work/cohorts/{cohort}/genotypes/{chrom}.npy"),
    output:
        genotype_pcs="results/work/cohorts/{cohort}/genotype_pcs.parquet",
        covariates="results/work/cohorts/{cohort}/covariates.parquet",
        table="results/cohorts/{cohort}/covariates.tsv",
        ledger="results/work/cohorts/{cohort}/ledger/covariates.parquet",
    log:
        "results/logs/cohorts/{cohort}/covariates.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1800, 6, of="expression_pcs"),
        runtime=request(15, 0.1, of="expression_pcs"),
    params:
        settings=cohort.settings(
            "genotypes",
            "chromosomes",
            "build",
            "covariate_columns",
            "expression_pcs",
            "genotype_pcs",
            "batch",
            "cell_type",
            "ancestry",
            "pseudocell",
        ),
        stamps=stamps(*cohort.files("covariates", "genes", "expression")),
        code=code_hash("covariates"),
    script:
        "../scripts/covariates.py"


rule panel_genotypes:
    input:
        checked=CHECKED,
        genotypes=lambda w: genotype_files(panel.of(w), w.chrom),
        every_chromosome=lambda w: genotype_files(panel.of(w)),
    output:
        variants="results/work/panels/{panel}/genotypes/{chrom}.parquet",
        dosages="results/work/panels/{panel}/genotypes/{chrom}.npy",
        ledger="results/work/panels/{panel}/ledger/genotypes.{chrom}.parquet",
    log:
        "results/logs/panels/{panel}/genotypes.{chrom}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1900, 0.005, of="genotypes"),
        runtime=request(15, 0.05, of="genotypes"),
    params:
        settings=panel.settings(
            "genotypes", "chromosomes", "genotype_field", "min_call_rate", "min_imputation_r2"
        ),
        stamps=stamps(lambda w: genotype_files(panel.of(w))),
        code=code_hash("store_genotypes"),
    script:
        "../scripts/store_genotypes.py"


rule panel_genes:
    input:
        checked=CHECKED,
        genes=panel.file("genes"),
        variants=panel.by_chromosome("results/work/panels/{panel}/genotypes/{chrom}.parquet"),
    output:
        genes="results/work/panels/{panel}/genes.parquet",
        ledger="results/work/panels/{panel}/ledger/genes.parquet",
    log:
        "results/logs/panels/{panel}/genes.log",
    localrule: True
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(800),
        runtime=request(10),
    params:
        settings=panel.settings("genotypes", "chromosomes", "build"),
        stamps=stamps(panel.file("genes")),
        code=code_hash("panel_genes"),
    script:
        "../scripts/panel_genes.py"
