from surgepic.file_names import ldsc_files, regression_chromosomes

HERITABILITY_LINKS = [(name, linked) for name, linked in LINKS if linked in PRUNED]
SEG_PAIRS = [(t, a) for t in PRUNED for a in ATLASES if ATLASES[a]["ldsc_seg"]]

TARGETS["links"] += [f"results/links/{c}/{t}/heritability.tsv" for c, t in HERITABILITY_LINKS]
TARGETS["enrichment"] += [f"results/traits/{t}/ldsc_seg/{a}.tsv" for t, a in SEG_PAIRS]

AUTOSOMES_OF = {name: regression_chromosomes(settings) for name, settings in PANELS.items()}
PANEL_AUTOSOME_FILES = {
    "variants": lambda w: [
        f"results/work/panels/{w.panel}/genotypes/{chrom}.parquet"
        for chrom in AUTOSOMES_OF[w.panel]
    ],
    "dosages": lambda w: [
        f"results/work/panels/{w.panel}/genotypes/{chrom}.npy" for chrom in AUTOSOMES_OF[w.panel]
    ],
}


rule score_baseline:
    input:
        **PANEL_AUTOSOME_FILES,
        checked=CHECKED,
        supplied=lambda w: ldsc_files(panel.of(w)),
    output:
        baseline="results/work/panels/{panel}/ldsc/baseline.npz",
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
        chromosomes=lambda w: AUTOSOMES_OF[w.panel],
        stamps=stamps(lambda w: ldsc_files(panel.of(w))),
        code=code_hash("score_baseline"),
    script:
        "../scripts/score_baseline.py"


rule score_eqtl_effects:
    input:
        **PANEL_AUTOSOME_FILES,
        checked=CHECKED,
        supplied=lambda w: ldsc_files(panel.of(w)),
        baseline=rules.score_baseline.output.baseline,
        contexts=rules.bridge_contexts.input.contexts,
        cohort_variants=rules.colocalise.input.variants,
        standard=rules.colocalise.input.standard,
        surge=rules.colocalise.input.surge,
    output:
        scores="results/work/cohorts/{cohort}/ldsc/{panel}.npz",
    log:
        "results/logs/cohorts/{cohort}/score_eqtl_effects.{panel}.log",
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=request(1500, 12, of="variants"),
        runtime=request(20, 0.05, of="dosages"),
    params:
        settings=panel.settings("baseline_ld", "ld_window"),
        chromosomes=lambda w: AUTOSOMES_OF[w.panel],
        cohort_chromosomes=cohort.setting("chromosomes"),
        stamps=stamps(lambda w: ldsc_files(panel.of(w))),
        code=code_hash("score_eqtl_effects"),
    script:
        "../scripts/score_eqtl_effects.py"


rule heritability_curves:
    input:
        aligned="results/work/traits/{trait}/aligned.parquet",
        baseline=lambda w: f"results/work/panels/{trait.of(w)['panel']}/ldsc/baseline.npz",
        scores=lambda w: f"results/work/cohorts/{w.cohort}/ldsc/{trait.of(w)['panel']}.npz",
        contexts=rules.bridge_contexts.input.contexts,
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
        specificity="results/work/atlases/{atlas}/specificity.parquet",
        atlas_genes="results/work/atlases/{atlas}/genes.parquet",
        panel_genes="results/work/panels/{panel}/genes.parquet",
    output:
        scores="results/work/atlases/{atlas}/ldsc/{panel}.npz",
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
        chromosomes=lambda w: AUTOSOMES_OF[w.panel],
        code=code_hash("score_specific_genes"),
    script:
        "../scripts/score_specific_genes.py"


rule ldsc_seg:
    input:
        aligned=rules.heritability_curves.input.aligned,
        baseline=rules.heritability_curves.input.baseline,
        scores=lambda w: f"results/work/atlases/{w.atlas}/ldsc/{trait.of(w)['panel']}.npz",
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
