rule table_cohort:
    input:
        checked=GATE,
        expression=cohort.file("expression"),
        genes=cohort.file("genes"),
        samples=cohort.file("samples"),
        covariates=cohort.file("covariates"),
        genotypes=lambda w: genotype_files(cohort.of(w)),
    output:
        **PREPARED_FILES,
        ledger=f"{COHORT_WORK}/ledger/table.parquet",
    log:
        "results/logs/cohorts/{cohort}/table_cohort.log",
    wildcard_constraints:
        cohort=one_of(NAMES.table_cohorts),
    conda:
        "../envs/surgepic.yaml"
    threads: 4
    resources:
        # Memory follows a block of text, which is at most 256 MB. A workbook is read whole.
        mem_mb=lambda w, input, attempt: min(
            amount(
                1200,
                20 if input.expression[0].endswith(("gz", "zip", "xlsx")) else 12,
                input.expression,
                attempt,
            ),
            amount(2000, 20 * input.expression[0].endswith("xlsx"), input.expression, attempt),
        ),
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
            "model",
            "scale",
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
        checked=GATE,
        genotypes=lambda w: genotype_files(cohort.of(w), w.get("chrom")),
        samples=PREPARED_FILES["samples"],
    output:
        variants=prepared(VARIANTS),
        dosages=prepared(DOSAGES),
        ledger=f"{COHORT_WORK}/ledger/genotypes.{{chrom}}.parquet",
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
        stamps=stamps(lambda w: genotype_files(cohort.of(w), w.get("chrom"))),
        code=code_hash("cohort_genotypes"),
    script:
        "../scripts/cohort_genotypes.py"


use rule cohort_genotypes as cohort_genotypes_together with:
    input:
        **together(rules.cohort_genotypes.input),
    output:
        **together(rules.cohort_genotypes.output),
    log:
        "results/logs/cohorts/{cohort}/genotypes.log",
    wildcard_constraints:
        cohort=one_of(TOGETHER["cohorts"]),


ruleorder: cohort_genotypes_together > cohort_genotypes


rule panel_genotypes:
    input:
        checked=GATE,
        genotypes=lambda w: genotype_files(panel.of(w), w.get("chrom")),
        every_chromosome=lambda w: genotype_files(panel.of(w)),
    output:
        variants=PANEL_VARIANTS,
        dosages=PANEL_DOSAGES,
        ledger=f"{PANEL_WORK}/ledger/genotypes.{{chrom}}.parquet",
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
        code=code_hash("panel_genotypes"),
    script:
        "../scripts/panel_genotypes.py"


use rule panel_genotypes as panel_genotypes_together with:
    input:
        **together(rules.panel_genotypes.input),
    output:
        **together(rules.panel_genotypes.output),
    log:
        "results/logs/panels/{panel}/genotypes.log",
    wildcard_constraints:
        panel=one_of(TOGETHER["panels"]),


ruleorder: panel_genotypes_together > panel_genotypes


rule panel_genes:
    input:
        checked=GATE,
        genes=panel.file("genes"),
        variants=panel.by_chromosome(PANEL_VARIANTS),
    output:
        genes=PANEL_GENES,
        ledger=f"{PANEL_WORK}/ledger/genes.parquet",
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


LEDGERS += expand(rules.table_cohort.output.ledger, cohort=NAMES.table_cohorts)
for name, settings in COHORTS.items():
    LEDGERS += expand(
        rules.cohort_genotypes.output.ledger, cohort=name, chrom=settings["chromosomes"]
    )
for name, settings in PANELS.items():
    LEDGERS += expand(
        rules.panel_genotypes.output.ledger, panel=name, chrom=settings["chromosomes"]
    )
LEDGERS += expand(rules.panel_genes.output.ledger, panel=PANELS)
