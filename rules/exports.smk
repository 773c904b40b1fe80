for name in NAMES.exported:
    for scan in scans_of(COHORTS[name]):
        target = "interactions" if scan in context_kinds(COHORTS[name]) else "eqtl"
        TARGETS[target].append(f"results/cohorts/{name}/exports/{scan}.tsv.gz")


rule export_pairs:
    input:
        pairs=lambda w: cohort.by_chromosome(PAIRS[w.scan])(w),
        variants=cohort.by_chromosome(VARIANTS),
        dosages=cohort.by_chromosome(DOSAGES),
        samples=SAMPLES,
        model=MODEL,
        summed=branch(lambda w: w.scan == "cell_types", rules.sum_cell_types.output.samples),
    output:
        table="results/cohorts/{cohort}/exports/{scan}.tsv.gz",
        index_file="results/cohorts/{cohort}/exports/{scan}.tsv.gz.tbi",
    log:
        "results/logs/cohorts/{cohort}/export_pairs.{scan}.log",
    wildcard_constraints:
        scan=one_of(PAIRS),
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 1, of="variants"),
        runtime=request(15, 0.02, of="pairs"),
    params:
        settings=cohort.settings("known_contexts"),
        code=code_hash("export_pairs"),
    script:
        "../scripts/export_pairs.py"
