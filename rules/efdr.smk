TARGETS["interactions"] += expand("results/cohorts/{cohort}/interactions/genes.tsv", cohort=COHORTS)


rule efdr:
    input:
        leads=of_every_scan(LEADS),
        p_counts=of_every_scan(P_COUNTS),
        genes=GENES,
    output:
        tsv="results/cohorts/{cohort}/interactions/genes.tsv",
        genes=INTERACTION_GENES,
        any="results/cohorts/{cohort}/interactions/any_context.tsv",
        draws="results/cohorts/{cohort}/interactions/null_draws.parquet",
        permuted="results/cohorts/{cohort}/interactions/permuted_genes.tsv",
        quantiles="results/cohorts/{cohort}/interactions/quantiles.tsv",
    log:
        "results/logs/cohorts/{cohort}/efdr.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1200, 15),
        runtime=request(10, 0.05),
    params:
        settings=cohort.settings("permutations", "efdr_pseudocount", "null_draws"),
        code=code_hash("efdr"),
    script:
        "../scripts/efdr.py"
