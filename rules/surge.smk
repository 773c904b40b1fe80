from surgepic.plan.resources import fit_memory

TARGETS["surge"] += expand(
    "results/cohorts/{cohort}/surge/{table}.tsv",
    cohort=COHORTS,
    table=["contexts", "variance", "training_pairs", "elbo", "signatures"],
)

# What every fit reads, and what the fits that leave a fold out read as well.
FIT_FILES = {
    "expression": f"{COHORT_WORK}/surge/expression.npy",
    "weights": f"{COHORT_WORK}/surge/weights.npy",
    "dosages": f"{COHORT_WORK}/surge/dosages.npy",
    "donors": f"{COHORT_WORK}/surge/donors.npy",
    "programmes": f"{COHORT_WORK}/surge/programmes.npz",
    "covariates": COVARIATES,
}
FIT_SETTINGS = ["donor_effects", "ratio_scaling", "max_sweeps", "informed_contexts"]
FOLD_FILES = {
    "pairs": f"{COHORT_WORK}/surge/pairs.parquet",
    "genes": GENES,
}
FOLD_SETTINGS = ["held_out", "folds", "cis_window"]
START_FITS = lambda w: expand(
    START_FIT, cohort=w.cohort, run=w.get("run", "real"), start=range(1, cohort.of(w)["seeds"] + 1)
)
FIT_THREADS = beside_others(threads_for("expression", 50))
FIT_MEMORY = lambda w, input, attempt: fit_memory(cohort.of(w), dict(input), attempt)


wildcard_constraints:
    start=r"\d+",


rule training_pairs:
    input:
        **GENE_FILES,
        eqtls=EQTL_GENES,
        scaled=SCALED,
        model=MODEL,
        expression_pcs=EXPRESSION_PCS,
        dosages=cohort.by_chromosome(DOSAGES),
    output:
        pairs=FOLD_FILES["pairs"],
        expression=FIT_FILES["expression"],
        weights=FIT_FILES["weights"],
        dosages=FIT_FILES["dosages"],
        donors=FIT_FILES["donors"],
        programmes=FIT_FILES["programmes"],
        ledger=f"{COHORT_WORK}/ledger/training_pairs.parquet",
    log:
        "results/logs/cohorts/{cohort}/training_pairs.log",
    priority: LONGEST_CHAIN
    conda:
        "../envs/surgepic.yaml"
    threads: beside_others(threads_for("counts", 500))
    resources:
        mem_mb=total(
            request(1500, 0.5, of="counts"),
            request(0, 2.3, of="expression"),
            request(0, 10, of="covariates"),
        ),
        runtime=request(10, 0.02, of="expression"),
    params:
        settings=cohort.settings(
            "training_fdr", "training_pairs", "chromosomes", "informed_contexts", *FOLD_SETTINGS
        ),
        code=code_hash("training_pairs"),
    script:
        "../scripts/training_pairs.py"


rule surge_fit:
    input:
        **FIT_FILES,
    output:
        fit=START_FIT.replace("{run}", "real"),
    log:
        "results/logs/cohorts/{cohort}/surge_fit.real.{start}.log",
    priority: LONGEST_CHAIN
    conda:
        "../envs/surgepic.yaml"
    threads: FIT_THREADS
    resources:
        mem_mb=FIT_MEMORY,
        runtime=request(30, 0.02),
    params:
        settings=cohort.settings(*FIT_SETTINGS, "max_contexts", "min_pve"),
        seed=SEED,
        code=code_hash("surge_fit"),
    script:
        "../scripts/surge_fit.py"


rule surge_contexts:
    input:
        **FIT_FILES,
        **FOLD_FILES,
        fits=START_FITS,
        samples=SAMPLES,
    output:
        contexts=CONTEXTS,
        fit=f"{COHORT_WORK}/surge/real/selected.npz",
        contexts_tsv="results/cohorts/{cohort}/surge/contexts.tsv",
        variance="results/cohorts/{cohort}/surge/variance.tsv",
        pairs="results/cohorts/{cohort}/surge/training_pairs.tsv",
        signatures="results/cohorts/{cohort}/surge/signatures.tsv",
        elbo="results/cohorts/{cohort}/surge/elbo.tsv",
        ledger=f"{COHORT_WORK}/ledger/surge.parquet",
    log:
        "results/logs/cohorts/{cohort}/surge_contexts.real.log",
    priority: LONGEST_CHAIN
    conda:
        "../envs/surgepic.yaml"
    threads: FIT_THREADS
    resources:
        mem_mb=FIT_MEMORY,
        runtime=request(60, 0.05),
    params:
        settings=cohort.settings(*FIT_SETTINGS, *FOLD_SETTINGS, "rotate"),
        seed=SEED,
        code=code_hash("surge_contexts"),
    script:
        "../scripts/surge_contexts.py"


for stage in (rules.training_pairs, rules.surge_contexts):
    LEDGERS += expand(stage.output.ledger, cohort=COHORTS)
