# The papers' kinds are those that coloc_counts.tsv compares.
COMPARED_KINDS = {
    name: ["standard", *(kind for kind in context_kinds(settings) if kind != "known")]
    for name, settings in COHORTS.items()
}

TARGETS["links"] += [f"results/links/{c}/{t}/genes.tsv" for c, t in NAMES.links]
TARGETS["links"] += [
    f"results/links/{c}/{t}/{table}.tsv"
    for c, t in NAMES.coloc_links
    for table in ("coloc", "coloc_signals")
]
TARGETS["links"] += [f"results/links/{c}/{t}/bridge.tsv" for c, t in NAMES.bridge_links]
TARGETS["links"] += [
    f"results/links/{c}/coloc_counts.tsv" for c in COHORTS if NAMES.coloc_traits[c]
]


rule colocalise:
    input:
        unpack(chains_between(lambda w: link_builds(w).values())),
        unpack(
            lambda w: {
                scan: cohort.by_chromosome(PAIRS[scan])(w) for scan in scans_of(cohort.of(w))
            }
        ),
        checked=GATE,
        sumstats=SUMSTATS,
        aligned=branch(lambda w: w.trait in NAMES.pruned, ALIGNED),
        sizes=SIZES,
        model=MODEL,
        variants=cohort.by_chromosome(VARIANTS),
        cohort_genes=GENES,
        genes=EQTL_GENES,
        interactions=INTERACTION_GENES,
        by_type=branch(cohort.setting("cell_type_eqtls"), rules.cell_type_genes.output.genes),
        standard_signals=cohort.by_chromosome(SIGNALS),
        cell_types_signals=branch(
            cohort.setting("cell_type_eqtls"),
            cohort.by_chromosome(rules.cell_type_scan.output.signals),
        ),
        panel_dosages=branch(lambda w: w.trait in NAMES.pruned, by_panel_chromosome(PANEL_DOSAGES)),
    output:
        table="results/links/{cohort}/{trait}/coloc.tsv",
        signals="results/links/{cohort}/{trait}/coloc_signals.tsv",
        locus="results/links/{cohort}/{trait}/locus.tsv",
        coloc=f"{LINK_WORK}/coloc.parquet",
        ledger=f"{COHORT_WORK}/ledger/coloc.{{trait}}.parquet",
    log:
        "results/logs/links/{cohort}/{trait}/coloc.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=total(request(1500, 7, of="sumstats"), request(0, 20, of="variants")),
        runtime=request(15, 0.002),
    params:
        settings=cohort.settings(
            "chromosomes",
            "coloc_p1",
            "coloc_p2",
            "coloc_p12",
            "coloc_min_snps",
            "coloc_gwas_p",
            "coloc_pp_h4",
            "fine_mapping",
            "cis_window",
        ),
        kinds=lambda w: scans_of(cohort.of(w)),
        panel_chromosomes=lambda w: PANELS.get(trait.of(w)["panel"], {}).get("chromosomes"),
        case_fraction=trait.setting("case_fraction"),
        builds=link_builds,
        stamps=stamps(chain_files(lambda w: link_builds(w).values())),
        code=code_hash("colocalise"),
    script:
        "../scripts/colocalise.py"


rule count_colocalisations:
    input:
        coloc=lambda w: expand(
            rules.colocalise.output.coloc, cohort=w.cohort, trait=NAMES.coloc_traits[w.cohort]
        ),
    output:
        counts="results/links/{cohort}/coloc_counts.tsv",
        tests="results/links/{cohort}/coloc_tests.tsv",
    log:
        "results/logs/links/{cohort}/coloc_counts.log",
    localrule: True
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(800, 10),
        runtime=request(10),
    params:
        traits=lambda w: NAMES.coloc_traits[w.cohort],
        kinds=lambda w: COMPARED_KINDS[w.cohort],
        code=code_hash("count_colocalisations"),
    script:
        "../scripts/count_colocalisations.py"


rule bridge_contexts:
    input:
        expression=EXPRESSION,
        counts=COUNTS,
        sizes=SIZES,
        model=MODEL,
        cohort_genes=GENES,
        contexts=CONTEXTS,
        trait_genes=TRAIT_GENES,
        correlation=GENE_CORRELATION,
    output:
        bridge="results/links/{cohort}/{trait}/bridge.tsv",
        table="results/links/{cohort}/{trait}/drivers.tsv",
        drivers=f"{LINK_WORK}/drivers.parquet",
        gene_tests=f"{LINK_WORK}/gene_tests.parquet",
        ledger=f"{COHORT_WORK}/ledger/bridge.{{trait}}.parquet",
    log:
        "results/logs/links/{cohort}/{trait}/bridge.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        # The job maps the expression or the counts, which are as large, and never both.
        mem_mb=total(request(1800, 1.1, of="expression"), request(0, 0.2, of="counts")),
        runtime=total(request(15, 0.002, of="expression"), request(0, 0.01, of="counts")),
    params:
        settings=cohort.settings("context_positions"),
        code=code_hash("bridge_contexts"),
    script:
        "../scripts/bridge_contexts.py"


rule rank_genes:
    input:
        genes=GENES,
        interactions=INTERACTION_GENES,
        coloc=branch(lambda w: w.trait in NAMES.with_sumstats, rules.colocalise.output.coloc),
        gene_tests=branch(
            lambda w: w.trait in NAMES.gene_tested, rules.bridge_contexts.output.gene_tests
        ),
        drivers=branch(lambda w: w.trait in NAMES.gene_tested, rules.bridge_contexts.output.drivers),
        dfbetas=branch(
            lambda w: w.trait in NAMES.gene_tested,
            expand(rules.enrich_cell_types.output.dfbetas, atlas=ATLASES, allow_missing=True),
        ),
    output:
        table="results/links/{cohort}/{trait}/genes.tsv",
    log:
        "results/logs/links/{cohort}/{trait}/genes.log",
    localrule: True
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(800, 15),
        runtime=request(10),
    params:
        settings=cohort.settings("efdr", "coloc_pp_h4"),
        atlases=lambda w: list(ATLASES) if w.trait in NAMES.gene_tested else [],
        code=code_hash("rank_genes"),
    script:
        "../scripts/rank_genes.py"


for stage, links in (
    (rules.colocalise, NAMES.coloc_links),
    (rules.bridge_contexts, NAMES.bridge_links),
):
    LEDGERS += [stage.output.ledger.format(cohort=c, trait=t) for c, t in links]
