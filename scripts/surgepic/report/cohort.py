"""The report's section on one cohort."""

from collections.abc import Iterator

import pandas as pd

from surgepic.figures.contexts import group_summary
from surgepic.genome.genes import gene_names
from surgepic.plots.contexts import context_boxes
from surgepic.plots.fit import context_maps, elbo_traces, pseudocell_sizes, variance_bars
from surgepic.plots.interactions import discovery_curves, genotype_by_context, permuted_qq
from surgepic.report.cell_types import cell_type_topics
from surgepic.report.donors import donor_topics
from surgepic.report.page import Section, Topic, picture, table
from surgepic.report.replication import replication_topic
from surgepic.report.run import Run
from surgepic.report.words import UNITS

MOST_CONTEXTS = 12
MOST_ANNOTATIONS = 2
LEAD = "variant_id effect_allele"
PROFILES = {
    "sd": "Expression, less covariates, by genotype along the context.",
    "log_fold_change": "The natural-log fold change of counts over what depth and covariates "
    "predict, by genotype along the context. Where the gene is nearly silent there is no point.",
}


def cohort_section(run: Run, name: str) -> Section:
    folder, settings = f"cohorts/{name}", run.settings["cohorts"][name]
    topics = [_pseudocells(run, folder)] if settings["from_counts"] else []
    topics += [*donor_topics(run, folder), _eqtls(run, folder)]
    if len(sets := run.table(path := f"{folder}/eqtl/credible_sets.tsv")):
        topics.append(_credible_sets(sets, path))
    if settings["cell_type_eqtls"]:
        topics += cell_type_topics(run, folder)
    topics += _fit(run, folder)
    if len(run.table(f"{folder}/surge/variance.tsv")):
        topics += _contexts(run, folder)
    if len(run.tested(f"{folder}/interactions/genes.tsv")):
        topics += _interactions(run, folder, settings["efdr"])
        topics += [replication_topic(run, folder, other) for other in settings["replicate_in"]]
    return Section(f"Cohort {name}", topics)


def _pseudocells(run: Run, folder: str) -> Topic:
    return Topic(
        "Pseudocells",
        "Each pseudocell pools similar cells of one donor. Very small ones are noisy.",
        [picture(pseudocell_sizes(run.table(f"{folder}/samples.tsv")))],
    )


def _eqtls(run: Run, folder: str) -> Topic:
    path = f"{folder}/eqtl/genes.tsv"
    return Topic(
        "Standard eQTLs",
        f"Each gene's lead variant. Effects are {UNITS[run.model(folder)['beta_unit']]} per copy "
        "of the effect allele.",
        [table(run.tested(path), path, f"gene_id symbol {LEAD} beta se p fdr")],
    )


def _credible_sets(sets: pd.DataFrame, path: str) -> Topic:
    leads = sets.drop_duplicates(["gene_id", "signal"]).sort_values("log10_p", kind="stable")
    return Topic(
        "Credible sets",
        "The likeliest variant of each signal. A set holds the causal variant with a probability "
        "of 95%, and PIP is that of this variant alone.",
        [table(leads, path, f"gene_id symbol signal {LEAD} pip set_size beta p")],
    )


def _fit(run: Run, folder: str) -> Iterator[Topic]:
    traces, path = run.table(f"{folder}/surge/elbo.tsv"), f"{folder}/surge/variance.tsv"
    if traces.empty:
        yield Topic("The fit", "Too few genes have a standard eQTL to train the model.")
        return
    yield Topic(
        "The fit",
        "Each random start climbs the ELBO, and the highest is kept. Starts that end far apart "
        "call for more seeds.",
        [picture(elbo_traces(traces))],
    )
    variance = run.table(path)
    if variance.empty:
        yield Topic("Contexts", "No context is supported by the data.")
        return
    yield Topic(
        "Variance explained and stability",
        "PVE is a context's share of the variance of the training genes. Agreement is its least "
        "correlation with the other seeds' fits, and with the fits that leave a fold of genes out. "
        "The last column is the share of a context that expression explains.",
        [picture(variance_bars(variance)), table(variance, path)],
    )


def _contexts(run: Run, folder: str) -> Iterator[Topic]:
    names = run.table(f"{folder}/surge/variance.tsv")["context"].head(MOST_CONTEXTS)
    contexts = run.table(f"{folder}/surge/contexts.tsv")[names]
    pcs = run.of_cohort(folder, "expression_pcs")
    yield Topic(
        "Contexts on an embedding",
        "The samples on the first two expression PCs, coloured by each context. A context need "
        "not follow them.",
        [picture(context_maps(pcs, contexts))],
    )

    path = f"{folder}/surge/annotations.tsv"
    annotations = run.tested(path).sort_values("r2_adjusted", ascending=False, kind="stable")
    labelled = annotations.query("kind == 'categorical'")["annotation"].unique()[:MOST_ANNOTATIONS]
    samples = run.of_cohort(folder, "samples")
    boxes = {name: group_summary(contexts, samples[name]) for name in labelled}
    yield Topic(
        "Contexts by annotation",
        "The fit saw no annotation except as a covariate. The tests take donors as their unit."
        if len(annotations)
        else "The samples have no annotation that could be tested.",
        [
            *([picture(context_boxes(boxes))] if boxes else []),
            table(annotations, path, "context annotation r2 r p fdr"),
        ],
    )
    if run.settings["gene_sets"]:
        path = f"{folder}/surge/gene_sets.tsv"
        sets = run.table(path).sort_values("p", kind="stable")
        yield Topic(
            "Contexts by gene set",
            "Gene sets among the genes whose expression follows each context most closely.",
            [table(sets, path, "context gene_set n_set n_overlap odds_ratio p fdr")],
        )


def _interactions(run: Run, folder: str, efdr: float) -> Iterator[Topic]:
    path = f"{folder}/interactions/genes.tsv"
    genes, quantiles = run.tested(path), run.table(f"{folder}/interactions/quantiles.tsv")
    unit = run.model(folder)["beta_unit"]
    columns = f"gene_id symbol context {LEAD} beta se p efdr"
    shown = quantiles["context"].unique()[:MOST_CONTEXTS]
    yield Topic(
        "Real against permuted p-values",
        "All variant-gene pairs. The permuted run gives each donor another's genotype in the "
        "interaction term, so real points above it are signal.",
        [picture(permuted_qq({name: quantiles[quantiles["context"] == name] for name in shown}))],
    )
    yield Topic(
        "Interaction eQTLs",
        "Genes found at each eFDR, and each gene's lead variant for each context. The effect is "
        "the change in the eQTL's effect per SD of the context. "
        f"Effects are {UNITS[unit]} per allele.",
        [
            picture(discovery_curves(genes[genes["context"].isin(shown)], efdr)),
            table(genes, path, f"{columns} follows_expression" if unit == "sd" else columns),
        ],
    )
    hits = run.of_cohort(folder, "top_hits")
    if len(hits):
        yield Topic(
            "Genotype by context at the top hits",
            f"{PROFILES[unit]} Bars are standard errors over donors. Lines that are not parallel "
            "show the interaction.",
            [picture(genotype_by_context(_by_hit(hits)))],
        )


def _by_hit(hits: pd.DataFrame) -> dict[str, pd.DataFrame]:
    titles = gene_names(hits) + ", " + hits["variant_id"] + ", " + hits["context"]
    return {str(title): rows for title, rows in hits.groupby(titles, sort=False)}
