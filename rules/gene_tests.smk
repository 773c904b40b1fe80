SCORED = [name for name, settings in TRAITS.items() if settings["gene_scores"]]
GENE_TESTED = PRUNED + SCORED

GENE_TABLE_FILES = {
    "table": "results/traits/{trait}/genes.tsv",
    "genes": "results/work/traits/{trait}/genes.parquet",
    "correlation": "results/work/traits/{trait}/gene_correlation.parquet",
    "ledger": "results/work/traits/{trait}/ledger/gene_tests.parquet",
}

TARGETS["gene_tests"] += expand(GENE_TABLE_FILES["table"], trait=GENE_TESTED)
LEDGERS += expand(GENE_TABLE_FILES["ledger"], trait=GENE_TESTED)


rule run_gene_tests:
    input:
        aligned=rules.prune_genes.input.aligned,
        assignment=rules.prune_genes.output.assignment,
        dosages=rules.prune_genes.input.dosages,
    output:
        genes="results/work/traits/{trait}/gene_tests/{chrom}.genes.parquet",
        correlation="results/work/traits/{trait}/gene_tests/{chrom}.correlation.parquet",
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
        exact_tail=trait.setting("exact_tail"),
        code=code_hash("run_gene_tests"),
    script:
        "../scripts/run_gene_tests.py"


rule gather_gene_tests:
    input:
        annotation=rules.prune_genes.input.genes,
        genes=lambda w: expand(
            rules.run_gene_tests.output.genes,
            trait=w.trait,
            chrom=PANELS[trait.of(w)["panel"]]["chromosomes"],
        ),
        correlation=lambda w: expand(
            rules.run_gene_tests.output.correlation,
            trait=w.trait,
            chrom=PANELS[trait.of(w)["panel"]]["chromosomes"],
        ),
    output:
        **GENE_TABLE_FILES,
    log:
        "results/logs/traits/{trait}/gene_tests.log",
    wildcard_constraints:
        trait=one_of(PRUNED),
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
        checked=CHECKED,
        scores=trait.file("gene_scores"),
        annotation=trait.file("genes"),
    output:
        **GENE_TABLE_FILES,
    log:
        "results/logs/traits/{trait}/gene_tests.log",
    wildcard_constraints:
        trait=one_of(SCORED),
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
