TARGETS["eqtl"] += expand(
    "results/cohorts/{cohort}/{table}.tsv",
    cohort=COHORTS,
    table=["model", "eqtl/genes", "eqtl/credible_sets"],
)
TARGETS["eqtl"] += [
    f"results/cohorts/{name}/eqtl/pairs/{chrom}.parquet"
    for name in COHORTS
    for chrom in COHORTS[name]["chromosomes"]
]


rule count_model:
    input:
        **GENE_FILES,
        expression_pcs=EXPRESSION_PCS,
        variants=cohort.by_chromosome(VARIANTS),
        dosages=cohort.by_chromosome(DOSAGES),
    output:
        model=MODEL,
        table="results/cohorts/{cohort}/model.tsv",
    log:
        "results/logs/cohorts/{cohort}/count_model.log",
    conda:
        "../envs/surgepic.yaml"
    threads: threads_for("counts", 500)
    resources:
        mem_mb=total(request(1500, 1, of="counts"), request(0, 20, of="covariates")),
        runtime=request(15, 2, of="covariates"),
    params:
        settings=cohort.settings("ambient", "from_counts", "chromosomes", "cis_window"),
        code=code_hash("count_model"),
    script:
        "../scripts/count_model.py"


rule eqtl_scan:
    input:
        **SCAN_FILES,
    output:
        pairs=PAIRS["standard"],
        leads=f"{COHORT_WORK}/eqtl/leads/{{chrom}}.parquet",
        sets=f"{COHORT_WORK}/eqtl/{{chrom}}.sets.parquet",
        signals=SIGNALS,
    log:
        "results/logs/cohorts/{cohort}/eqtl_scan.{chrom}.log",
    priority: LONGEST_CHAIN
    conda:
        "../envs/surgepic.yaml"
    threads: scan_threads
    resources:
        mem_mb=request(1200, 9, of="covariates"),
        runtime=request(15, 0.5, of="dosages"),
    params:
        settings=cohort.settings(
            "cis_window", "donor_effects", "donor_slopes", "gene_p", "structure", "fine_mapping"
        ),
        seed=SEED,
        code=code_hash("eqtl_scan"),
    script:
        "../scripts/eqtl_scan.py"


use rule eqtl_scan as eqtl_scan_together with:
    input:
        **together(rules.eqtl_scan.input),
    output:
        **together(rules.eqtl_scan.output),
    log:
        "results/logs/cohorts/{cohort}/eqtl_scan.log",
    wildcard_constraints:
        cohort=one_of(TOGETHER["cohorts"]),


ruleorder: eqtl_scan_together > eqtl_scan


rule eqtl_genes:
    input:
        leads=cohort.by_chromosome(rules.eqtl_scan.output.leads),
        sets=cohort.by_chromosome(rules.eqtl_scan.output.sets),
        genes=GENES,
    output:
        tsv="results/cohorts/{cohort}/eqtl/genes.tsv",
        sets="results/cohorts/{cohort}/eqtl/credible_sets.tsv",
        genes=EQTL_GENES,
        ledger=f"{COHORT_WORK}/ledger/eqtl.parquet",
    log:
        "results/logs/cohorts/{cohort}/eqtl_genes.log",
    localrule: True
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(600, 20),
        runtime=request(5),
    params:
        settings=cohort.settings("fine_mapping"),
        code=code_hash("eqtl_genes"),
    script:
        "../scripts/eqtl_genes.py"


LEDGERS += expand(rules.eqtl_genes.output.ledger, cohort=COHORTS)
