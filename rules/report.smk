rule profile_top_hits:
    input:
        **GENE_FILES,
        model=MODEL,
        contexts=CONTEXTS,
        interactions=INTERACTION_GENES,
        dosages=cohort.by_chromosome(DOSAGES),
    output:
        top_hits=f"{COHORT_WORK}/interactions/top_hits.parquet",
    log:
        "results/logs/cohorts/{cohort}/top_hits.log",
    localrule: True
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1200, 9, of="covariates"),
        runtime=request(10, 0.05, of="covariates"),
    params:
        settings=cohort.settings("chromosomes", "efdr"),
        code=code_hash("profile_top_hits"),
    script:
        "../scripts/profile_top_hits.py"


rule write_report:
    input:
        tables=[path for name, paths in TARGETS.items() if name != "figures" for path in paths],
        top_hits=expand(rules.profile_top_hits.output, cohort=COHORTS),
        models=expand(rules.count_model.output.table, cohort=COHORTS),
        covariates=expand(rules.covariates.output.table, cohort=COHORTS),
        samples=expand(SAMPLES, cohort=COHORTS),
        expression_pcs=expand(EXPRESSION_PCS, cohort=COHORTS),
        housekeeping=SETTINGS["housekeeping_genes"] or [],
        checked=GATE,
    output:
        page=report("results/report.html", "../resources/captions/report.rst", category="Report"),
        findings="results/findings.txt",
    log:
        "results/logs/report.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500 + 30 * len(TRAITS) * (1 + len(COHORTS))),
        runtime=request(10 + len(TRAITS) * len(ATLASES)),
    params:
        settings={key: value for key, value in SETTINGS.items() if key != "figures"},
        stamps=stamps(SETTINGS["housekeeping_genes"]),
        code=code_hash("write_report", "report"),
    script:
        "../scripts/write_report.py"


TARGETS["report"] += rules.write_report.output
