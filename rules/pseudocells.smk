from surgepic.file_names import matrix_files


rule normalise_cells:
    input:
        checked=GATE,
        expression=cohort.file("expression"),
        matrix_files=lambda w: matrix_files(cohort.of(w)["expression"]),
        samples=cohort.file("samples"),
        genes=cohort.file("genes"),
        covariates=cohort.file("covariates"),
        genotypes=lambda w: genotype_files(cohort.of(w)),
    output:
        store=temp(directory(f"{COHORT_WORK}/cells/counts")),
        cells=f"{COHORT_WORK}/cells/cells.parquet",
        annotations=f"{COHORT_WORK}/cells/annotations.parquet",
        genes=f"{COHORT_WORK}/cells/genes.parquet",
        normalisation=f"{COHORT_WORK}/cells/normalisation.npz",
        left_out=f"{COHORT_WORK}/cells/left_out.parquet",
        ledger=f"{COHORT_WORK}/ledger/cells.parquet",
    log:
        "results/logs/cohorts/{cohort}/normalise_cells.log",
    wildcard_constraints:
        cohort=one_of(NAMES.cell_cohorts),
    conda:
        "../envs/surgepic.yaml"
    threads: 4
    resources:
        mem_mb=request(1900, 0.15, of="expression"),
        runtime=request(15, 0.02, of="expression"),
    params:
        settings=cohort.settings(
            *"expression layer samples genes covariates chromosomes keep".split(),
            *"donor batch pseudocell cell_type ancestry min_cells_per_donor".split(),
            *"min_cell_fraction variable_genes scale_cap min_cell_counts model".split(),
        ),
        stamps=stamps(
            *cohort.files("expression", "genes", "samples", "covariates"),
            lambda w: genotype_files(cohort.of(w)),
        ),
        code=code_hash("normalise_cells"),
    script:
        "../scripts/normalise_cells.py"


rule cluster_cells:
    input:
        store=rules.normalise_cells.output.store,
        cells=rules.normalise_cells.output.cells,
        normalisation=rules.normalise_cells.output.normalisation,
    output:
        pseudocells=f"{COHORT_WORK}/cells/block_{{block}}.npz",
        types=f"{COHORT_WORK}/cells/types_{{block}}.npz",
    log:
        "results/logs/cohorts/{cohort}/cluster_cells.{block}.log",
    wildcard_constraints:
        block=r"\d+",
    conda:
        "../envs/surgepic.yaml"
    # More threads would round differently, and that can move a cell to another cluster.
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: amount(
            1600, 8 + 400 / cohort.of(w)["donor_blocks"], input.cells, attempt
        ),
        runtime=request(15, 0.02, of="store"),
    params:
        settings=cohort.settings("resolution", "neighbours", "clustering_pcs", "donor_blocks"),
        seed=SEED,
        code=code_hash("cluster_cells"),
    script:
        "../scripts/cluster_cells.py"


rule gather_pseudocells:
    input:
        blocks=by_block(rules.cluster_cells.output.pseudocells),
        cells=rules.normalise_cells.output.cells,
        annotations=rules.normalise_cells.output.annotations,
        genes=rules.normalise_cells.output.genes,
        left_out=rules.normalise_cells.output.left_out,
    output:
        **PREPARED_FILES,
        cells=f"{COHORT_WORK}/prepared/cells.parquet",
        ledger=f"{COHORT_WORK}/ledger/pseudocells.parquet",
    log:
        "results/logs/cohorts/{cohort}/gather_pseudocells.log",
    wildcard_constraints:
        cohort=one_of(NAMES.cell_cohorts),
    conda:
        "../envs/surgepic.yaml"
    threads: 4
    resources:
        mem_mb=total(request(1500, 1), request(0, 30, of="cells")),
        runtime=request(15, 0.02),
    params:
        settings=cohort.settings(
            "scale_cap", "outlier_z", "expression_pcs", "max_contexts", "batch"
        ),
        code=code_hash("gather_pseudocells"),
    script:
        "../scripts/gather_pseudocells.py"


for stage in (rules.normalise_cells, rules.gather_pseudocells):
    LEDGERS += expand(stage.output.ledger, cohort=NAMES.cell_cohorts)
