FIGURES = SETTINGS["figures"]
SIMULATION_BLOCKS = 4
LD_PANEL = FIGURES["panel"]
LD_CHROMOSOMES = PANELS[LD_PANEL]["chromosomes"] if LD_PANEL else []
WITH_DE_GENES = [name for name in NAMES.gene_tested if TRAITS[name]["de_genes"] and ATLASES]
WITH_LITERATURE = [
    name for name in NAMES.gene_tested if TRAITS[name]["literature_counts"] and ATLASES
]
WITH_COLOC = [name for name in COHORTS if NAMES.coloc_traits[name]]


rule simulate_context_recovery:
    output:
        fits=f"{WORK}/figures/context_recovery.{{block}}.parquet",
    log:
        "results/logs/figures/simulate_context_recovery.{block}.log",
    wildcard_constraints:
        block=r"\d+",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(800 + max(FIGURES["surge_samples"]) * FIGURES["surge_tests"] / 10_000),
        runtime=request(10 + FIGURES["surge_replicates"] * FIGURES["surge_tests"] / 500),
    params:
        grid={
            key: FIGURES[f"surge_{key}"]
            for key in ("samples", "effects", "contexts", "replicates")
        },
        tests=FIGURES["surge_tests"],
        blocks=SIMULATION_BLOCKS,
        seed=SEED,
        code=code_hash("simulate_context_recovery"),
    script:
        "../scripts/simulate_context_recovery.py"


rule draw_context_recovery:
    input:
        fits=expand(rules.simulate_context_recovery.output.fits, block=range(SIMULATION_BLOCKS)),
    output:
        **figure_files("surge_fig1c", "surge_fig1d"),
    log:
        "results/logs/figures/draw_context_recovery.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(800),
        runtime=request(5),
    params:
        code=code_hash("draw_context_recovery"),
    script:
        "../scripts/draw_context_recovery.py"


rule simulate_gene_tests:
    input:
        genes=PANEL_GENES.format(panel=LD_PANEL) if LD_PANEL else [],
        variants=expand(PANEL_VARIANTS, panel=LD_PANEL, chrom=LD_CHROMOSOMES),
        dosages=expand(PANEL_DOSAGES, panel=LD_PANEL, chrom=LD_CHROMOSOMES),
    output:
        null=f"{WORK}/figures/gene_tests.{{block}}.null.parquet",
        power=f"{WORK}/figures/gene_tests.{{block}}.power.parquet",
    log:
        "results/logs/figures/simulate_gene_tests.{block}.log",
    wildcard_constraints:
        block=r"\d+",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 1, of="dosages"),
        runtime=request(
            20
            + FIGURES["epic_genes"]
            * (FIGURES["epic_null_replicates"] + 10 * FIGURES["epic_power_replicates"])
            / 10_000
        ),
    params:
        panel=LD_PANEL,
        chromosomes=LD_CHROMOSOMES,
        genes=FIGURES["epic_genes"],
        null={"people": FIGURES["epic_people"], "replicates": FIGURES["epic_null_replicates"]},
        power={
            "people": FIGURES["epic_people"],
            "replicates": FIGURES["epic_power_replicates"],
            "causal_shares": FIGURES["epic_causal_shares"],
            "effects": FIGURES["epic_effects"],
        },
        blocks=SIMULATION_BLOCKS,
        seed=SEED,
        code=code_hash("simulate_gene_tests"),
    script:
        "../scripts/simulate_gene_tests.py"


rule permute_expression:
    input:
        genes=[TRAIT_GENES.format(trait=t) for t, _ in NAMES.enriched_pairs],
        correlation=[GENE_CORRELATION.format(trait=t) for t, _ in NAMES.enriched_pairs],
        atlas_genes=[ATLAS_GENES.format(atlas=a) for _, a in NAMES.enriched_pairs],
        profiles=[PROFILES.format(atlas=a) for _, a in NAMES.enriched_pairs],
    output:
        counts=f"{WORK}/figures/permuted_expression.parquet",
    log:
        "results/logs/figures/permute_expression.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1600, 15 / max(len(NAMES.gene_tested), 1), of="profiles"),
        runtime=request(10 + len(NAMES.enriched_pairs) * FIGURES["epic_permutations"] / 50),
    params:
        pairs=NAMES.enriched_pairs,
        permutations=FIGURES["epic_permutations"],
        seed=SEED,
        code=code_hash("permute_expression"),
    script:
        "../scripts/permute_expression.py"


rule draw_epic_simulations:
    input:
        null=expand(rules.simulate_gene_tests.output.null, block=range(SIMULATION_BLOCKS)),
        power=expand(rules.simulate_gene_tests.output.power, block=range(SIMULATION_BLOCKS)),
        permuted=rules.permute_expression.output.counts,
    output:
        **figure_files("epic_type1_error", "epic_power", "epic_permuted_null"),
    log:
        "results/logs/figures/draw_epic_simulations.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(800),
        runtime=request(5),
    params:
        code=code_hash("draw_epic_simulations"),
    script:
        "../scripts/draw_epic_simulations.py"


rule draw_surge_figures:
    input:
        contexts=expand("results/cohorts/{cohort}/surge/contexts.tsv", cohort=COHORTS),
        samples=expand(SAMPLES, cohort=COHORTS),
        associations=expand("results/cohorts/{cohort}/surge/annotations.tsv", cohort=COHORTS),
        loci=[f"results/links/{c}/{t}/locus.tsv" for c, t in NAMES.coloc_links],
        counts=expand("results/links/{cohort}/coloc_counts.tsv", cohort=WITH_COLOC),
        curves=[f"results/links/{c}/{t}/heritability.tsv" for c, t in NAMES.heritability_links],
    output:
        **figure_files(*expand("surge_fig{panel}", panel="2a 2b 2c 2d 3a 3b 3c 3d 3e".split())),
    log:
        "results/logs/figures/draw_surge_figures.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 10),
        runtime=request(10 + len(NAMES.links)),
    params:
        cohorts={
            name: {key: settings[key] for key in ("cell_type", "ancestry", "composition_scores")}
            for name, settings in COHORTS.items()
        },
        loci=NAMES.coloc_links,
        counts=WITH_COLOC,
        curves=NAMES.heritability_links,
        code=code_hash("draw_surge_figures"),
    script:
        "../scripts/draw_surge_figures.py"


rule draw_epic_figures:
    input:
        **{
            name: [
                rules.enrich_cell_types.output[name].format(trait=t, atlas=a)
                for t, a in NAMES.enriched_pairs
            ]
            for name in ("enrichment", "dfbetas", "gene_sets", "overlap")
        },
        checked=GATE,
        ldsc_seg=[f"results/traits/{t}/ldsc_seg/{a}.tsv" for t, a in NAMES.seg_pairs],
        rolypoly=ROLYPOLY_TABLES,
        embeddings=expand("results/atlases/{atlas}/embedding.tsv.gz", atlas=NAMES.cell_atlases),
        specificity=expand(SPECIFICITY, atlas=ATLASES),
        atlas_genes=expand(ATLAS_GENES, atlas=ATLASES),
        de_genes=[TRAITS[name]["de_genes"] for name in WITH_DE_GENES],
        de_annotations=expand(TRAIT_GENES, trait=WITH_DE_GENES),
        literature=[TRAITS[name]["literature_counts"] for name in WITH_LITERATURE],
    output:
        **figure_files(
            *expand("epic_fig{panel}", panel="2 3a 3b 3c 3d 3e 4a 4b 4c".split()),
            *(["epic_fig4d"] if WITH_DE_GENES else []),
            *(["epic_fig5"] if WITH_LITERATURE else []),
        ),
    log:
        "results/logs/figures/draw_epic_figures.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 5),
        runtime=request(10 + len(NAMES.enriched_pairs)),
    params:
        pairs=NAMES.enriched_pairs,
        seg_pairs=NAMES.seg_pairs,
        rolypoly_pairs=NAMES.rolypoly_pairs,
        atlases=list(ATLASES),
        embedded=NAMES.cell_atlases,
        de_traits=WITH_DE_GENES,
        literature_traits=WITH_LITERATURE,
        stamps=stamps(
            *(
                TRAITS[t][key]
                for t in NAMES.gene_tested
                for key in ("de_genes", "literature_counts")
            )
        ),
        code=code_hash("draw_epic_figures"),
    script:
        "../scripts/draw_epic_figures.py"


TARGETS["figures"] += [*rules.draw_context_recovery.output, *rules.draw_epic_simulations.output]
TARGETS["figures"] += rules.draw_surge_figures.output if COHORTS else []
TARGETS["figures"] += rules.draw_epic_figures.output if ATLASES else []
