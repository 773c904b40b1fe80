TYPE_WORK = f"{COHORT_WORK}/cell_types"
TYPE_TABLES = "results/cohorts/{cohort}/cell_types"

TARGETS["eqtl"] += expand(
    f"{TYPE_TABLES}/{{table}}.tsv",
    cohort=NAMES.typed_cohorts,
    table=["types", "genes", "effects", "sharing", "credible_sets"],
)
for name in NAMES.typed_cohorts:
    TARGETS["eqtl"] += expand(PAIRS["cell_types"], cohort=name, chrom=COHORTS[name]["chromosomes"])


rule sum_cell_types:
    input:
        **GENE_FILES,
        model=MODEL,
        scaled=SCALED,
        cells=branch(cohort.setting("from_counts"), rules.normalise_cells.output.cells),
        cell_genes=branch(cohort.setting("from_counts"), rules.normalise_cells.output.genes),
        blocks=branch(cohort.setting("from_counts"), by_block(rules.cluster_cells.output.types)),
    output:
        sums=f"{TYPE_WORK}/sums.npy",
        samples=f"{TYPE_WORK}/samples.parquet",
        sizes=f"{TYPE_WORK}/sizes.parquet",
        covariates=f"{TYPE_WORK}/covariates.parquet",
        types=f"{TYPE_WORK}/types.parquet",
        ledger=f"{COHORT_WORK}/ledger/cell_types.parquet",
    log:
        "results/logs/cohorts/{cohort}/sum_cell_types.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=total(
            request(1200, 3, of="blocks"),
            request(0, 30, of="cells"),
            request(0, 4, of="covariates"),
            unless_counts_are_summed,
        ),
        runtime=request(15, 0.01),
    params:
        settings=cohort.settings(
            "cell_type", "batch", "from_counts", "expression_pcs", "pcs_from_data"
        ),
        code=code_hash("sum_cell_types"),
    script:
        "../scripts/sum_cell_types.py"


rule cell_type_scan:
    input:
        **{name: path for name, path in rules.sum_cell_types.output.items() if name != "ledger"},
        genes=GENES,
        model=MODEL,
        kinship=KINSHIP,
        variants=VARIANTS,
        dosages=DOSAGES,
    output:
        pairs=PAIRS["cell_types"],
        leads=f"{TYPE_WORK}/{{chrom}}.leads.parquet",
        effects=f"{TYPE_WORK}/{{chrom}}.effects.parquet",
        elsewhere=f"{TYPE_WORK}/{{chrom}}.elsewhere.parquet",
        sets=f"{TYPE_WORK}/{{chrom}}.sets.parquet",
        signals=f"{TYPE_WORK}/{{chrom}}.signals.parquet",
    log:
        "results/logs/cohorts/{cohort}/cell_type_scan.{chrom}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 1, of="sums"),
        runtime=request(30, 5, of="dosages"),
    params:
        settings=cohort.settings("cis_window", "gene_p", "fine_mapping", "structure"),
        seed=SEED,
        code=code_hash("cell_type_scan"),
    script:
        "../scripts/cell_type_scan.py"


use rule cell_type_scan as cell_type_scan_together with:
    input:
        **together(rules.cell_type_scan.input),
    output:
        **together(rules.cell_type_scan.output),
    log:
        "results/logs/cohorts/{cohort}/cell_type_scan.log",
    wildcard_constraints:
        cohort=one_of(TOGETHER["cohorts"]),


ruleorder: cell_type_scan_together > cell_type_scan


rule cell_type_genes:
    input:
        **{
            name: cohort.by_chromosome(rules.cell_type_scan.output[name])
            for name in ("leads", "effects", "elsewhere", "sets")
        },
        types=rules.sum_cell_types.output.types,
        genes=GENES,
        eqtls=EQTL_GENES,
    output:
        genes=f"{TYPE_WORK}/genes.parquet",
        tsv=f"{TYPE_TABLES}/genes.tsv",
        effects=f"{TYPE_TABLES}/effects.tsv",
        sharing=f"{TYPE_TABLES}/sharing.tsv",
        sets=f"{TYPE_TABLES}/credible_sets.tsv",
        types=f"{TYPE_TABLES}/types.tsv",
    log:
        "results/logs/cohorts/{cohort}/cell_type_genes.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1000, 20),
        runtime=request(10, 0.05),
    params:
        settings=cohort.settings("fine_mapping"),
        code=code_hash("cell_type_genes"),
    script:
        "../scripts/cell_type_genes.py"


LEDGERS += expand(rules.sum_cell_types.output.ledger, cohort=NAMES.typed_cohorts)
