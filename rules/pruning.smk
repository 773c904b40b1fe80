rule prune_genes:
    input:
        aligned=ALIGNED,
        genes=of_panel(PANEL_GENES),
        dosages=of_panel(PANEL_DOSAGES),
    output:
        assignment=f"{TRAIT_WORK}/pruned/{{chrom}}.parquet",
        ledger=f"{TRAIT_WORK}/ledger/pruning.{{chrom}}.parquet",
    log:
        "results/logs/traits/{trait}/pruning.{chrom}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 1.5, of="dosages"),
        runtime=request(15, 0.05, of="dosages"),
    params:
        settings=trait.settings("upstream", "downstream", "rare_maf", "prune_r2", "max_gene_snps"),
        code=code_hash("prune_genes"),
    script:
        "../scripts/prune_genes.py"


use rule prune_genes as prune_genes_together with:
    input:
        **together(rules.prune_genes.input),
    output:
        **together(rules.prune_genes.output),
    log:
        "results/logs/traits/{trait}/pruning.log",
    wildcard_constraints:
        trait=one_of(TOGETHER["traits"]),


ruleorder: prune_genes_together > prune_genes


for name in NAMES.pruned:
    chromosomes = PANELS[TRAITS[name]["panel"]]["chromosomes"]
    LEDGERS += expand(rules.prune_genes.output.ledger, trait=name, chrom=chromosomes)
