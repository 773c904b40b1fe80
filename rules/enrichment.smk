rule enrich_cell_types:
    input:
        checked=CHECKED,
        genes=GENE_TABLE_FILES["genes"],
        correlation=GENE_TABLE_FILES["correlation"],
        atlas_genes="results/work/atlases/{atlas}/genes.parquet",
        profiles="results/work/atlases/{atlas}/profiles.parquet",
        specificity="results/work/atlases/{atlas}/specificity.parquet",
        gene_sets=SETTINGS["gene_sets"],
    output:
        enrichment="results/traits/{trait}/enrichment/{atlas}.tsv",
        conditional="results/traits/{trait}/enrichment/{atlas}.conditional.tsv",
        dfbetas="results/traits/{trait}/enrichment/{atlas}.dfbetas.tsv",
        gene_sets="results/traits/{trait}/enrichment/{atlas}.gene_sets.tsv",
        overlap="results/traits/{trait}/enrichment/{atlas}.overlap.tsv",
        ledger="results/work/traits/{trait}/ledger/enrichment.{atlas}.parquet",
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
    rules.enrich_cell_types.output.enrichment, trait=GENE_TESTED, atlas=ATLASES
)
LEDGERS += expand(rules.enrich_cell_types.output.ledger, trait=GENE_TESTED, atlas=ATLASES)
