TARGETS["eqtl"] += expand(
    "results/cohorts/{cohort}/{table}.tsv", cohort=COHORTS, table=["identity", "relatives"]
)

CHECKED_FILES = COHORT_FILES | {
    "kinship": KINSHIP,
    "samples_tsv": "results/cohorts/{cohort}/samples.tsv",
    "left_out": "results/cohorts/{cohort}/left_out.tsv",
    "identity": "results/cohorts/{cohort}/identity.tsv",
    "relatives": "results/cohorts/{cohort}/relatives.tsv",
    "ledger": f"{COHORT_WORK}/ledger/donors.parquet",
}
UNCHECKED_FILES = PREPARED_FILES | {
    name: cohort.by_chromosome(rules.cohort_genotypes.output[name])
    for name in ("variants", "dosages")
}


rule check_donors:
    input:
        **UNCHECKED_FILES,
    output:
        **CHECKED_FILES,
    log:
        "results/logs/cohorts/{cohort}/check_donors.log",
    wildcard_constraints:
        cohort=one_of(NAMES.table_cohorts),
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=total(
            request(1500, 2.2, of="expression"),
            request(0, 2, of="counts"),
            request(0, 2, of="scaled"),
        ),
        runtime=total(request(15, 0.02, of="expression"), request(0, 0.05, of="dosages")),
    params:
        settings=cohort.settings(
            "chromosomes", "cis_window", "from_counts", "relatives", "mismatches"
        ),
        code=code_hash("check_donors"),
    script:
        "../scripts/check_donors.py"


use rule check_donors as check_donors_of_cells with:
    input:
        **UNCHECKED_FILES,
        cells=rules.gather_pseudocells.output.cells,
    output:
        **CHECKED_FILES,
        cells=CELLS,
    wildcard_constraints:
        cohort=one_of(NAMES.cell_cohorts),
    resources:
        mem_mb=total(request(1700, 2.2, of="scaled"), request(0, 25, of="cells")),
        runtime=total(request(15, 0.02, of="expression"), request(0, 0.05, of="dosages")),


rule keep_donors:
    input:
        variants=rules.cohort_genotypes.output.variants,
        dosages=rules.cohort_genotypes.output.dosages,
        prepared=PREPARED_FILES["samples"],
        samples=SAMPLES,
    output:
        variants=VARIANTS,
        dosages=DOSAGES,
        ledger=f"{COHORT_WORK}/ledger/kept_genotypes.{{chrom}}.parquet",
    log:
        "results/logs/cohorts/{cohort}/keep_donors.{chrom}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=total(request(800, 10, of="variants"), request(0, 1, of="dosages")),
        runtime=request(10, 0.02, of="dosages"),
    params:
        settings=cohort.settings("min_maf"),
        code=code_hash("keep_donors"),
    script:
        "../scripts/keep_donors.py"


use rule keep_donors as keep_donors_together with:
    input:
        **together(rules.keep_donors.input),
    output:
        **together(rules.keep_donors.output),
    log:
        "results/logs/cohorts/{cohort}/keep_donors.log",
    wildcard_constraints:
        cohort=one_of(TOGETHER["cohorts"]),


ruleorder: keep_donors_together > keep_donors


LEDGERS += expand(CHECKED_FILES["ledger"], cohort=COHORTS)
for name, settings in COHORTS.items():
    LEDGERS += expand(rules.keep_donors.output.ledger, cohort=name, chrom=settings["chromosomes"])
