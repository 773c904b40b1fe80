# Beside Snakemake's records of what each result was made from. Without those it cannot tell a stale
# result, so when they are lost the gate is too, and every result is older than the new gate.
GATE = ".snakemake/surgepic_gate"
CHECK = ["results/check.txt", GATE]


rule check_inputs:
    input:
        files=input_files(SETTINGS),
        # The reader's memory grows with a table's columns, however few rows it takes.
        tables=[path for name in NAMES.table_cohorts for path in COHORTS[name]["expression"]],
    output:
        summary="results/check.txt",
    log:
        "results/logs/check_inputs.log",
    # First in line, and claiming every core, so that no local job starts beside it.
    priority: 100
    localrule: True
    conda:
        "../envs/surgepic.yaml"
    threads: 1024
    resources:
        mem_mb=request(1800, 0.15, of="tables"),
        runtime=request(20),
    params:
        settings=SETTINGS,
        stamps=stamps(input_files(SETTINGS)),
        code=code_hash("check_inputs"),
    script:
        "../scripts/check_inputs.py"


rule check:
    input:
        summary="results/check.txt",
    log:
        "results/logs/check.log",
    localrule: True
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(100),
        runtime=request(1),
    shell:
        "cat {input.summary:q} 2>{log:q}"


# Jobs depend on the check only until it first passes. A lasting dependency would rerun them all
# after each check. Nor can it be ancient(): Snakemake overlooks the changed settings and inputs of
# every job below one that must run, so it would leave stale results.
if not (os.path.exists(GATE) and os.path.exists("results")):

    rule gate:
        input:
            summary="results/check.txt",
            # Newer than any result that it has no record of, so that even a file target opens the gate.
            records=".snakemake",
        output:
            gate=touch(GATE),
        log:
            "results/logs/gate.log",
        localrule: True
        threads: 1
        resources:
            mem_mb=request(100),
            runtime=request(1),
