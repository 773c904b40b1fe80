LEDGERS_OF = {
    section: [f"results/{section}/{name}/ledger.tsv" for name in SETTINGS[section]]
    for section in ("cohorts", "panels", "traits", "atlases")
}

# Each goes with the first target that runs all of its data set's filters.
TARGETS["gene_tests"] += LEDGERS_OF["panels"] + ([] if ATLASES else LEDGERS_OF["traits"])
TARGETS["enrichment"] += LEDGERS_OF["panels"] + LEDGERS_OF["traits"] + LEDGERS_OF["atlases"]
for name, ledger in zip(COHORTS, LEDGERS_OF["cohorts"]):
    for target in ["links"] if COHORTS[name]["traits"] else ["surge", "interactions"]:
        TARGETS[target].append(ledger)


rule ledger:
    input:
        parts=lambda w: [
            part for part in LEDGERS if part.startswith(f"{WORK}/{w.section}/{w.name}/")
        ],
    output:
        ledger="results/{section}/{name}/ledger.tsv",
    log:
        "results/logs/{section}/{name}/ledger.log",
    wildcard_constraints:
        section="cohorts|panels|traits|atlases",
        name="[^/]+",
    localrule: True
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(500),
        runtime=request(5),
    params:
        code=code_hash("ledger"),
    script:
        "../scripts/ledger.py"
