TARGETS["surge"] += expand(
    "results/cohorts/{cohort}/surge/cell_contexts.tsv.gz", cohort=NAMES.cell_cohorts
)
TARGETS["interactions"] += [
    f"results/cohorts/{name}/replication/{other}.tsv"
    for name in COHORTS
    for other in COHORTS[name]["replicate_in"]
]


rule place_cells:
    input:
        checked=GATE,
        expression=cohort.file("expression"),
        signatures=rules.surge_contexts.output.signatures,
        cells=rules.normalise_cells.output.cells,
        cell_genes=rules.normalise_cells.output.genes,
        normalisation=rules.normalise_cells.output.normalisation,
        pseudocells=CELLS,
    output:
        contexts="results/cohorts/{cohort}/surge/cell_contexts.tsv.gz",
        sample=f"{COHORT_WORK}/cells/sample.parquet",
    log:
        "results/logs/cohorts/{cohort}/place_cells.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=total(request(1900, 0.15, of="expression"), request(0, 35, of="cells")),
        runtime=request(15, 0.01, of="expression"),
    params:
        settings=cohort.settings(
            *"expression layer samples donor batch pseudocell cell_type ancestry".split()
        ),
        seed=SEED,
        stamps=stamps(*cohort.files("expression", "samples")),
        code=code_hash("place_cells"),
    script:
        "../scripts/place_cells.py"


rule replicate:
    input:
        unpack(of_other_cohort),
        unpack(chains_between(both_cohorts_builds)),
        checked=GATE,
        signatures=rules.surge_contexts.output.signatures,
        variance=rules.surge_contexts.output.variance,
        hits=INTERACTION_GENES,
        own_samples=SAMPLES,
        own_genes=GENES,
        own_variants=cohort.by_chromosome(VARIANTS),
        own_scaled=SCALED,
        own_expression=EXPRESSION,
    output:
        hits="results/cohorts/{cohort}/replication/{other}.tsv",
        summary="results/cohorts/{cohort}/replication/{other}.summary.tsv",
        contexts="results/cohorts/{cohort}/replication/{other}.contexts.tsv",
    log:
        "results/logs/cohorts/{cohort}/replicate.{other}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=total(
            request(1500, 18, of="covariates"),
            request(0, 1.5, of="expression"),
            request(0, 1, of="own_expression"),
            request(0, 10, of="variants"),
            request(0, 10, of="own_variants"),
        ),
        runtime=request(30, 5, of="covariates"),
    params:
        settings=cohort.settings("efdr", "build"),
        other=lambda w: cohort.settings(
            "build", "chromosomes", "donor_effects", "donor_slopes", "structure", "gene_p"
        )({"cohort": w.other}),
        stamps=stamps(chain_files(both_cohorts_builds)),
        code=code_hash("replicate"),
    script:
        "../scripts/replicate.py"
