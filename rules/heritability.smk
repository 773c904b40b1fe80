from surgepic.file_names import ldsc_files

TARGETS["links"] += [f"results/links/{c}/{t}/heritability.tsv" for c, t in NAMES.heritability_links]
TARGETS["enrichment"] += [f"results/traits/{t}/ldsc_seg/{a}.tsv" for t, a in NAMES.seg_pairs]

PANEL_AUTOSOME_FILES = {
    "variants": lambda w: expand(PANEL_VARIANTS, panel=w.panel, chrom=NAMES.autosomes[w.panel]),
    "dosages": lambda w: expand(PANEL_DOSAGES, panel=w.panel, chrom=NAMES.autosomes[w.panel]),
}


rule score_baseline:
    input:
        **PANEL_AUTOSOME_FILES,
        checked=GATE,
        supplied=lambda w: ldsc_files(panel.of(w)),
    output:
        baseline=f"{PANEL_WORK}/ldsc/baseline.npz",
    log:
        "results/logs/panels/{panel}/score_baseline.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 0.7),
        runtime=request(15, 0.05, of="dosages"),
    params:
        settings=panel.settings("baseline_ld", "ld_weights", "ld_window"),
        chromosomes=lambda w: NAMES.autosomes[w.panel],
        stamps=stamps(lambda w: ldsc_files(panel.of(w))),
        code=code_hash("score_baseline"),
    script:
        "../scripts/score_baseline.py"


rule score_eqtl_effects:
    input:
        unpack(chains_between(cohort_and_panel_builds)),
        **PANEL_AUTOSOME_FILES,
        checked=GATE,
        supplied=lambda w: ldsc_files(panel.of(w)),
        baseline=rules.score_baseline.output.baseline,
        contexts=CONTEXTS,
        sizes=SIZES,
        model=MODEL,
        cohort_variants=cohort.by_chromosome(VARIANTS),
        standard=cohort.by_chromosome(rules.eqtl_scan.output.pairs),
        surge=cohort.by_chromosome(rules.interaction_scan.output.pairs.replace("{kind}", "surge")),
    output:
        scores=f"{COHORT_WORK}/ldsc/{{panel}}.npz",
        ledger=f"{COHORT_WORK}/ledger/heritability.{{panel}}.parquet",
    log:
        "results/logs/cohorts/{cohort}/score_eqtl_effects.{panel}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=total(request(1500, 12, of="variants"), request(0, 10, of="cohort_variants")),
        runtime=request(20, 0.05, of="dosages"),
    params:
        settings=panel.settings("baseline_ld", "ld_window"),
        chromosomes=lambda w: NAMES.autosomes[w.panel],
        cohort_chromosomes=cohort.setting("chromosomes"),
        builds=cohort_and_panel_builds,
        stamps=stamps(lambda w: ldsc_files(panel.of(w)), chain_files(cohort_and_panel_builds)),
        code=code_hash("score_eqtl_effects"),
    script:
        "../scripts/score_eqtl_effects.py"


LEDGERS += dict.fromkeys(
    rules.score_eqtl_effects.output.ledger.format(cohort=c, panel=TRAITS[t]["panel"])
    for c, t in NAMES.heritability_links
)


rule heritability_curves:
    input:
        aligned=ALIGNED,
        baseline=of_panel(rules.score_baseline.output.baseline),
        scores=of_panel(rules.score_eqtl_effects.output.scores),
        contexts=CONTEXTS,
    output:
        table="results/links/{cohort}/{trait}/heritability.tsv",
    log:
        "results/logs/links/{cohort}/{trait}/heritability.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 2.2),
        runtime=request(10),
    params:
        positions=cohort.setting("context_positions"),
        subtract_noise=cohort.setting("subtract_noise"),
        code=code_hash("heritability_curves"),
    script:
        "../scripts/heritability_curves.py"


rule score_specific_genes:
    input:
        **PANEL_AUTOSOME_FILES,
        baseline=rules.score_baseline.output.baseline,
        specificity=SPECIFICITY,
        atlas_genes=ATLAS_GENES,
        panel_genes=PANEL_GENES,
    output:
        scores=f"{ATLAS_WORK}/ldsc/{{panel}}.npz",
    log:
        "results/logs/atlases/{atlas}/score_specific_genes.{panel}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 12, of="variants"),
        runtime=request(20, 0.05, of="dosages"),
    params:
        window=panel.setting("ld_window"),
        chromosomes=lambda w: NAMES.autosomes[w.panel],
        code=code_hash("score_specific_genes"),
    script:
        "../scripts/score_specific_genes.py"


rule ldsc_seg:
    input:
        aligned=ALIGNED,
        baseline=of_panel(rules.score_baseline.output.baseline),
        scores=of_panel(rules.score_specific_genes.output.scores),
    output:
        table="results/traits/{trait}/ldsc_seg/{atlas}.tsv",
    log:
        "results/logs/traits/{trait}/ldsc_seg.{atlas}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 3),
        runtime=request(10),
    params:
        code=code_hash("ldsc_seg"),
    script:
        "../scripts/ldsc_seg.py"
