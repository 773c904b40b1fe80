rule harmonise:
    input:
        unpack(chains_between(trait_and_panel_builds)),
        sumstats=trait.file("sumstats"),
        variants=by_panel_chromosome(PANEL_VARIANTS),
        dosages=by_panel_chromosome(PANEL_DOSAGES),
        checked=GATE,
    output:
        sumstats=SUMSTATS,
        aligned=ALIGNED,
        ledger=f"{TRAIT_WORK}/ledger/harmonise.parquet",
    log:
        "results/logs/traits/{trait}/harmonise.log",
    wildcard_constraints:
        trait=one_of(NAMES.pruned),
    conda:
        "../envs/surgepic.yaml"
    threads: 1
    resources:
        # Memory follows the panel. Of the GWAS only a workbook is read whole.
        mem_mb=total(
            lambda w, input, attempt: amount(
                1100, 20 * input.sumstats.endswith("xlsx"), input.sumstats, attempt
            ),
            request(0, 16, of="variants"),
        ),
        runtime=request(10, 0.02, of="sumstats"),
    params:
        settings=trait.settings("columns", "n", "min_imputation_r2", "panel"),
        builds=trait_and_panel_builds,
        chromosomes=lambda w: PANELS[trait.of(w)["panel"]]["chromosomes"],
        stamps=stamps(trait.file("sumstats"), chain_files(trait_and_panel_builds)),
        code=code_hash("harmonise"),
    script:
        "../scripts/harmonise.py"


use rule harmonise as harmonise_without_panel with:
    input:
        sumstats=trait.file("sumstats"),
        variants=[],
        checked=GATE,
    output:
        sumstats=SUMSTATS,
        ledger=rules.harmonise.output.ledger,
    wildcard_constraints:
        trait=one_of(name for name in NAMES.with_sumstats if not TRAITS[name]["panel"]),
    params:
        settings=trait.settings("columns", "n", "min_imputation_r2", "panel"),
        builds=[],
        chromosomes=[],
        stamps=stamps(trait.file("sumstats")),
        code=code_hash("harmonise"),


LEDGERS += expand(rules.harmonise.output.ledger, trait=NAMES.with_sumstats)
