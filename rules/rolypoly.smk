rule sum_gene_windows:
    input:
        aligned=ALIGNED,
        assignment=rules.prune_genes.output.assignment,
        dosages=of_panel(PANEL_DOSAGES),
    output:
        sums=f"{TRAIT_WORK}/rolypoly/{{chrom}}.parquet",
    log:
        "results/logs/traits/{trait}/sum_gene_windows.{chrom}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1800, 1.5, of="dosages"),
        runtime=request(15, 0.1, of="dosages"),
    params:
        code=code_hash("sum_gene_windows"),
    script:
        "../scripts/sum_gene_windows.py"


use rule sum_gene_windows as sum_gene_windows_together with:
    input:
        **together(rules.sum_gene_windows.input),
    output:
        **together(rules.sum_gene_windows.output),
    log:
        "results/logs/traits/{trait}/sum_gene_windows.log",
    wildcard_constraints:
        trait=one_of(TOGETHER["traits"]),


ruleorder: sum_gene_windows_together > sum_gene_windows


rule rolypoly:
    input:
        sums=by_panel_chromosome(rules.sum_gene_windows.output.sums),
        genes=TRAIT_GENES,
        atlas_genes=ATLAS_GENES,
        profiles=PROFILES,
    output:
        table="results/traits/{trait}/rolypoly/{atlas}.tsv",
    log:
        "results/logs/traits/{trait}/rolypoly.{atlas}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 15, of="profiles"),
        runtime=request(10, 0.2, of="profiles"),
    params:
        seed=SEED,
        code=code_hash("rolypoly"),
    script:
        "../scripts/rolypoly.py"


ROLYPOLY_TABLES = [
    rules.rolypoly.output.table.format(trait=t, atlas=a) for t, a in NAMES.rolypoly_pairs
]
TARGETS["enrichment"] += ROLYPOLY_TABLES
