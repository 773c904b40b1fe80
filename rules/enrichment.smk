rule enrich_cell_types:
    input:
        checked=GATE,
        genes=TRAIT_GENES,
        correlation=GENE_CORRELATION,
        atlas_genes=ATLAS_GENES,
        profiles=PROFILES,
        specificity=SPECIFICITY,
        gene_sets=SETTINGS["gene_sets"],
    output:
        enrichment="results/traits/{trait}/enrichment/{atlas}.tsv",
        conditional="results/traits/{trait}/enrichment/{atlas}.conditional.tsv",
        dfbetas="results/traits/{trait}/enrichment/{atlas}.dfbetas.tsv",
        gene_sets="results/traits/{trait}/enrichment/{atlas}.gene_sets.tsv",
        overlap="results/traits/{trait}/enrichment/{atlas}.overlap.tsv",
        ledger=f"{TRAIT_WORK}/ledger/enrichment.{{atlas}}.parquet",
    log:
        "results/logs/traits/{trait}/enrichment.{atlas}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1600, 15, of="profiles"),
        runtime=request(15, 0.2, of="profiles"),
    params:
        adjusted=trait.setting("adjusted_enrichment"),
        stamps=stamps(SETTINGS["gene_sets"]),
        code=code_hash("enrich_cell_types"),
    script:
        "../scripts/enrich_cell_types.py"


TARGETS["enrichment"] += expand(
    rules.enrich_cell_types.output.enrichment, trait=NAMES.gene_tested, atlas=ATLASES
)
LEDGERS += expand(rules.enrich_cell_types.output.ledger, trait=NAMES.gene_tested, atlas=ATLASES)
