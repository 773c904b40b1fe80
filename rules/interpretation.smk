TARGETS["surge"] += expand("results/cohorts/{cohort}/surge/annotations.tsv", cohort=COHORTS)


rule interpret_contexts:
    input:
        checked=GATE,
        contexts=CONTEXTS,
        expression=EXPRESSION,
        samples=SAMPLES,
        genes=GENES,
        expression_pcs=EXPRESSION_PCS,
        genotype_pcs=GENOTYPE_PCS,
        gene_sets=SETTINGS["gene_sets"],
    output:
        annotations="results/cohorts/{cohort}/surge/annotations.tsv",
        groups="results/cohorts/{cohort}/surge/annotation_groups.tsv",
        warnings="results/cohorts/{cohort}/surge/warnings.tsv",
        pcs="results/cohorts/{cohort}/surge/pc_correlations.tsv",
        genes="results/cohorts/{cohort}/surge/context_genes.tsv",
        gene_sets="results/cohorts/{cohort}/surge/gene_sets.tsv",
        h5ad="results/cohorts/{cohort}/surge/samples.h5ad",
    log:
        "results/logs/cohorts/{cohort}/interpret_contexts.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1200, 10, of="expression_pcs"),
        runtime=request(15, 0.01, of="expression"),
    params:
        columns=cohort.settings("batch", "ancestry", "cell_type"),
        context_genes=cohort.setting("context_genes"),
        seed=SEED,
        stamps=stamps(SETTINGS["gene_sets"]),
        code=code_hash("interpret_contexts"),
    script:
        "../scripts/interpret_contexts.py"
