use rule surge_fit as permuted_surge_fit with:
    input:
        **FIT_FILES,
        real=rules.surge_contexts.output.fit,
    output:
        fit=START_FIT,
    log:
        "results/logs/cohorts/{cohort}/surge_fit.{run}.{start}.log",
    wildcard_constraints:
        run=r"permutation_\d+",


use rule surge_contexts as permuted_surge_contexts with:
    output:
        contexts=RUN_CONTEXTS,
    log:
        "results/logs/cohorts/{cohort}/surge_contexts.{run}.log",
    wildcard_constraints:
        run=r"permutation_\d+",
