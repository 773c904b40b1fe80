TARGETS["interactions"] += [
    f"results/cohorts/{name}/interactions/pairs/{kind}/{chrom}.parquet"
    for name in COHORTS
    for kind in context_kinds(COHORTS[name])
    for chrom in COHORTS[name]["chromosomes"]
]


wildcard_constraints:
    kind="surge|pc|known",


rule interaction_scan:
    input:
        unpack(context_files),
        **SCAN_FILES,
        signals=SIGNALS,
    output:
        pairs="results/cohorts/{cohort}/interactions/pairs/{kind}/{chrom}.parquet",
        leads=LEADS.replace("{run}", "real"),
        p_counts=P_COUNTS.replace("{run}", "real"),
    log:
        "results/logs/cohorts/{cohort}/interaction_scan.{kind}.real.{chrom}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 18, of="covariates"),
        runtime=request(30, 2, of="dosages"),
    params:
        settings=cohort.settings(
            "cis_window", "donor_effects", "donor_slopes", "gene_p", "null_draws", "structure"
        ),
        known=known_columns,
        seed=SEED,
        code=code_hash("interaction_scan"),
    script:
        "../scripts/interaction_scan.py"


use rule interaction_scan as interaction_scan_together with:
    input:
        unpack(context_files),
        **together(rules.interaction_scan.input),
    output:
        **together(rules.interaction_scan.output),
    log:
        "results/logs/cohorts/{cohort}/interaction_scan.{kind}.real.log",
    wildcard_constraints:
        cohort=one_of(TOGETHER["cohorts"]),


ruleorder: interaction_scan_together > interaction_scan


use rule interaction_scan as permuted_interaction_scan with:
    output:
        leads=LEADS,
        p_counts=P_COUNTS,
    log:
        "results/logs/cohorts/{cohort}/interaction_scan.{kind}.{run}.{chrom}.log",
    wildcard_constraints:
        run=r"permutation_\d+",


use rule interaction_scan as permuted_interaction_scan_together with:
    input:
        unpack(context_files),
        **together(rules.interaction_scan.input),
    output:
        **together(rules.permuted_interaction_scan.output),
    log:
        "results/logs/cohorts/{cohort}/interaction_scan.{kind}.{run}.log",
    wildcard_constraints:
        cohort=one_of(TOGETHER["cohorts"]),
        run=r"permutation_\d+",


ruleorder: permuted_interaction_scan_together > permuted_interaction_scan
