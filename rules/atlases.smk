from surgepic.file_names import matrix_files

ATLAS_FILES = {
    "profiles": PROFILES,
    "specificity": SPECIFICITY,
    "genes": ATLAS_GENES,
    "profiles_tsv": "results/atlases/{atlas}/profiles.tsv.gz",
    "ledger": f"{ATLAS_WORK}/ledger/profiles.parquet",
}
LEDGERS += expand(ATLAS_FILES["ledger"], atlas=ATLASES)
TARGETS["enrichment"] += expand(ATLAS_FILES["profiles_tsv"], atlas=ATLASES)


rule atlas_from_table:
    input:
        expression=atlas.file("expression"),
        checked=GATE,
    output:
        **ATLAS_FILES,
    log:
        "results/logs/atlases/{atlas}/from_table.log",
    wildcard_constraints:
        atlas=one_of(name for name in ATLASES if name not in NAMES.cell_atlases),
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1000, 25),
        runtime=request(10, 0.05),
    params:
        settings=atlas.settings("scale", "pseudocount", "min_specificity"),
        stamps=stamps(atlas.file("expression")),
        code=code_hash("atlas_from_table"),
    script:
        "../scripts/atlas_from_table.py"


rule atlas_from_counts:
    input:
        expression=atlas.file("expression"),
        matrix_files=lambda w: matrix_files(atlas.of(w)["expression"]),
        samples=atlas.file("samples"),
        genes=atlas.file("genes"),
        # Only RPKM needs them.
        lengths=lambda w: (
            atlas.of(w)["genes"]
            if atlas.of(w)["full_length"] or not atlas.of(w)["pooled_counts"]
            else []
        ),
        checked=GATE,
    output:
        **ATLAS_FILES,
        cell_types="results/atlases/{atlas}/cell_types.tsv",
        embedding="results/atlases/{atlas}/embedding.tsv.gz",
    log:
        "results/logs/atlases/{atlas}/from_counts.log",
    wildcard_constraints:
        atlas=one_of(NAMES.cell_atlases),
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1900, 0.1),
        runtime=request(10, 0.01),
    params:
        layer=atlas.setting("layer"),
        cell_type=atlas.setting("cell_type"),
        cell_filters=atlas.settings("min_genes_per_cell", "max_mitochondrial"),
        gene_filters=atlas.settings("min_cells_per_gene", "variable_genes"),
        profiles=atlas.settings("pooled_counts", "pseudocount"),
        seed=SEED,
        stamps=stamps(*atlas.files("expression", "samples", "genes")),
        code=code_hash("atlas_from_counts"),
    script:
        "../scripts/atlas_from_counts.py"
