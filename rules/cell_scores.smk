TARGETS["enrichment"] += [f"results/traits/{t}/cells/{a}.tsv.gz" for t, a in NAMES.scored_pairs]
TARGETS["links"] += [f"results/links/{c}/{t}/cells.tsv.gz" for c, t in NAMES.scored_links]

ATLAS_CELLS = single_cells(atlas, rules.atlas_from_counts.output)
COHORT_CELLS = single_cells(cohort, rules.normalise_cells.output)
SCORED_TRAIT = {"trait_genes": TRAIT_GENES, "correlation": GENE_CORRELATION}


rule map_cells:
    input:
        **ATLAS_CELLS,
    output:
        cell_map=f"{ATLAS_WORK}/cell_map.npz",
    log:
        "results/logs/atlases/{atlas}/map_cells.log",
    conda:
        "../envs/surgepic.yaml"
    # More threads would round differently, and that can change a cell's neighbours.
    threads: 1
    resources:
        mem_mb=request(2000, 150, of="cells"),
        runtime=request(20, 0.02, of="expression"),
    params:
        settings=atlas.settings("expression", "layer", "samples"),
        seed=SEED,
        stamps=stamps(*atlas.files("expression", "samples")),
        code=code_hash("map_cells"),
    script:
        "../scripts/map_cells.py"


use rule map_cells as map_cohort_cells with:
    input:
        **COHORT_CELLS,
    output:
        cell_map=f"{COHORT_WORK}/cells/cell_map.npz",
    log:
        "results/logs/cohorts/{cohort}/map_cells.log",
    params:
        settings=cohort.settings("expression", "layer", "samples"),
        seed=SEED,
        stamps=stamps(*cohort.files("expression", "samples")),
        code=code_hash("map_cells"),


rule score_trait_in_cells:
    input:
        **ATLAS_CELLS,
        **SCORED_TRAIT,
        cell_genes=rules.atlas_from_counts.output.cell_genes,
        cell_map=rules.map_cells.output.cell_map,
    output:
        cells="results/traits/{trait}/cells/{atlas}.tsv.gz",
        cell_types="results/traits/{trait}/cells/{atlas}.cell_types.tsv",
    log:
        "results/logs/traits/{trait}/cells.{atlas}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1800, 18, of="cell_map"),
        runtime=request(15, 0.01, of="expression"),
    params:
        settings=atlas.settings("expression", "layer", "samples"),
        names=lambda w: {"section": "atlases", "name": w.atlas, "trait": w.trait},
        stamps=stamps(*atlas.files("expression", "samples")),
        code=code_hash("score_trait_in_cells"),
    script:
        "../scripts/score_trait_in_cells.py"


use rule score_trait_in_cells as score_trait_in_cohort with:
    input:
        **COHORT_CELLS,
        **SCORED_TRAIT,
        cell_genes=rules.normalise_cells.output.genes,
        cell_map=rules.map_cohort_cells.output.cell_map,
        contexts=rules.place_cells.output.contexts,
    output:
        cells="results/links/{cohort}/{trait}/cells.tsv.gz",
        cell_types="results/links/{cohort}/{trait}/cells.cell_types.tsv",
        contexts="results/links/{cohort}/{trait}/cells.contexts.tsv",
    log:
        "results/logs/links/{cohort}/{trait}/cells.log",
    params:
        settings=cohort.settings("expression", "layer", "samples"),
        names=lambda w: {"section": "cohorts", "name": w.cohort, "trait": w.trait},
        stamps=stamps(*cohort.files("expression", "samples")),
        code=code_hash("score_trait_in_cells"),
