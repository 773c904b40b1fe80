WITH_SUMSTATS = [name for name, settings in TRAITS.items() if settings["sumstats"]]
LEDGERS += expand("results/work/traits/{trait}/ledger/harmonise.parquet", trait=WITH_SUMSTATS)


rule harmonise:
    input:
        sumstats=trait.file("sumstats"),
        variants=lambda w: expand(
            "results/work/panels/{panel}/genotypes/{chrom}.parquet",
            panel=trait.of(w)["panel"],
            chrom=PANELS[trait.of(w)["panel"]]["chromosomes"],
        ),
        dosages=lambda w: expand(
            "results/work/panels/{panel}/genotypes/{chrom}.npy",
            panel=trait.of(w)["panel"],
            chrom=PANELS[trait.of(w)["panel"]]["chromosomes"],
        ),
        checked=CHECKED,
    output:
        sumstats="results/work/traits/{trait}/sumstats.parquet",
        aligned="results/work/traits/{trait}/aligned.parquet",
        ledger="results/work/traits/{trait}/ledger/harmonise.parquet",
    log:
        "results/logs/traits/{trait}/harmonise.log",
    wildcard_constraints:
        trait=one_of(name for name in WITH_SUMSTATS if TRAITS[name]["panel"]),
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        mem_mb=lambda wildcards, input, attempt: sum(
            part(wildcards, input, attempt)
            for part in (
                request(1200, 13 if input.sumstats.endswith("gz") else 4, of="sumstats"),
                request(0, 10, of="variants"),
            )
        ),
        runtime=request(10, 0.02, of="sumstats"),
    params:
        settings=trait.settings("columns", "n", "min_imputation_r2", "panel", "build"),
        chromosomes=lambda w: PANELS[trait.of(w)["panel"]]["chromosomes"],
        stamps=stamps(trait.file("sumstats")),
        code=code_hash("harmonise"),
    script:
        "../scripts/harmonise.py"


use rule harmonise as harmonise_without_panel with:
    input:
        sumstats=trait.file("sumstats"),
        variants=[],
        checked=CHECKED,
    output:
        sumstats="results/work/traits/{trait}/sumstats.parquet",
        ledger="results/work/traits/{trait}/ledger/harmonise.parquet",
    wildcard_constraints:
        trait=one_of(name for name in WITH_SUMSTATS if not TRAITS[name]["panel"]),
    params:
        settings=trait.settings("columns", "n", "min_imputation_r2", "panel"),
        chromosomes=[],
        stamps=stamps(trait.file("sumstats")),
        code=code_hash("harmonise"),
