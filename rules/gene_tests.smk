GENE_TABLE_FILES = {
    "table": "results/traits/{trait}/genes.tsv",
    "genes": TRAIT_GENES,
    "correlation": GENE_CORRELATION,
    "ledger": f"{TRAIT_WORK}/ledger/gene_tests.parquet",
}

TARGETS["gene_tests"] += expand(GENE_TABLE_FILES["table"], trait=NAMES.gene_tested)
LEDGERS += expand(GENE_TABLE_FILES["ledger"], trait=NAMES.gene_tested)


rule run_gene_tests:
    input:
        aligned=ALIGNED,
        assignment=rules.prune_genes.output.assignment,
        dosages=of_panel(PANEL_DOSAGES),
    output:
        genes=f"{TRAIT_WORK}/gene_tests/{{chrom}}.genes.parquet",
        correlation=f"{TRAIT_WORK}/gene_tests/{{chrom}}.correlation.parquet",
    log:
        "results/logs/traits/{trait}/gene_tests.{chrom}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1800, 1.5, of="dosages"),
        runtime=request(30, 0.3, of="dosages"),
    params:
        settings=trait.settings("min_mac", "window_genes"),
        combined=trait.setting("combined_test"),
        code=code_hash("run_gene_tests"),
    script:
        "../scripts/run_gene_tests.py"


use rule run_gene_tests as run_gene_tests_together with:
    input:
        **together(rules.run_gene_tests.input),
    output:
        **together(rules.run_gene_tests.output),
    log:
        "results/logs/traits/{trait}/gene_tests.log",
    wildcard_constraints:
        trait=one_of(TOGETHER["traits"]),


ruleorder: run_gene_tests_together > run_gene_tests


rule gather_gene_tests:
    input:
        annotation=of_panel(PANEL_GENES),
        genes=by_panel_chromosome(rules.run_gene_tests.output.genes),
        correlation=by_panel_chromosome(rules.run_gene_tests.output.correlation),
    output:
        **GENE_TABLE_FILES,
    log:
        "results/logs/traits/{trait}/gene_tests.log",
    wildcard_constraints:
        trait=one_of(NAMES.pruned),
    localrule: True
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(800, 8, of="correlation"),
        runtime=request(10),
    params:
        code=code_hash("gather_gene_tests"),
    script:
        "../scripts/gather_gene_tests.py"


rule import_gene_scores:
    input:
        checked=GATE,
        scores=trait.file("gene_scores"),
        annotation=trait.file("genes"),
    output:
        **GENE_TABLE_FILES,
    log:
        "results/logs/traits/{trait}/gene_tests.log",
    wildcard_constraints:
        trait=one_of(NAMES.scored),
    localrule: True
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1000),
        runtime=request(10),
    params:
        stamps=stamps(*trait.files("gene_scores", "genes")),
        code=code_hash("import_gene_scores"),
    script:
        "../scripts/import_gene_scores.py"
