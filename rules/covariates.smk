rule covariates:
    input:
        checked=GATE,
        covariates=cohort.file("covariates"),
        annotation=cohort.file("genes"),
        table=lambda w: cohort.of(w)["expression"] if w.cohort in NAMES.table_cohorts else [],
        genes=GENES,
        samples=SAMPLES,
        expression=EXPRESSION,
        sizes=SIZES,
        expression_pcs=EXPRESSION_PCS,
        variants=cohort.by_chromosome(VARIANTS),
        dosages=cohort.by_chromosome(DOSAGES),
    output:
        genotype_pcs=GENOTYPE_PCS,
        covariates=COVARIATES,
        table="results/cohorts/{cohort}/covariates.tsv",
        ledger=f"{COHORT_WORK}/ledger/covariates.parquet",
    log:
        "results/logs/cohorts/{cohort}/covariates.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=total(request(1800, 6, of="expression_pcs"), request(0, 8, of="sizes")),
        runtime=request(15, 0.1, of="expression_pcs"),
    params:
        settings=cohort.settings(
            "genotypes",
            "chromosomes",
            "build",
            "covariate_columns",
            "expression_pcs",
            "pcs_from_data",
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


LEDGERS += expand(rules.covariates.output.ledger, cohort=COHORTS)
