"""The report's sections on one trait, and on its link to one cohort."""

from collections.abc import Iterator

from surgepic.genome.gene_sets import listed
from surgepic.plots.drivers import dfbetas_plot
from surgepic.plots.enrichment import enrichment_bars
from surgepic.plots.genome import gene_qq, manhattan
from surgepic.plots.interactions import bridge_curves
from surgepic.plots.links import heritability_curves, locus_plot
from surgepic.pvalues import SIGNIFICANCE
from surgepic.report.cell_scores import (
    atlas_topic,
    cluster_topic,
    is_clustered,
    link_topic,
    with_markers,
)
from surgepic.report.page import Section, Topic, picture, table
from surgepic.report.run import Run

# By the atlas's setting, which also names the folder: the method, its text and its own columns.
SECOND_OPINIONS = {
    "ldsc_seg": (
        "LDSC-SEG",
        "A second opinion, from the heritability near each cell type's most specific genes.",
        "baseline coefficient",
    ),
    "rolypoly": (
        "RolyPoly",
        "A second opinion. It has little power, and polygenic traits give it false cell types.",
        "beta se",
    ),
}


def trait_section(run: Run, name: str, housekeeping: list[str]) -> Section:
    topics = [_gene_tests(run, name, housekeeping)]
    for atlas in run.settings["atlases"]:
        if is_clustered(run, atlas):
            topics.append(cluster_topic(run, atlas))
        topics += _enrichment(run, name, atlas)
        if run.settings["atlases"][atlas]["cell_scores"]:
            topics.append(atlas_topic(run, name, atlas))
    return Section(f"Trait {name}", topics)


def link_section(run: Run, cohort: str, trait: str) -> Section:
    folder = f"links/{cohort}/{trait}"
    topics = []
    if run.has_gene_tests(trait):
        topics.append(_bridge(run, folder))
        if run.settings["cohorts"][cohort]["cell_scores"]:
            topics.append(link_topic(run, folder))
    if run.has_variants(trait):
        topics.append(_colocalisation(run, folder))
    if run.has_variants(trait) and run.has_gene_tests(trait):
        topics.append(_heritability(run, folder))
    path = f"{folder}/genes.tsv"
    ranked = Topic(
        "Genes ranked by all evidence",
        "A point of evidence each for an interaction eQTL, a colocalisation, a gene-level "
        "association, and driving an enrichment with a gene-level p under 0.05.",
        [table(run.table(path), path, "gene_id symbol context evidence efdr pp_h4 p driver")],
    )
    return Section(f"Cohort {cohort} and trait {trait}", [*topics, ranked])


def _gene_tests(run: Run, name: str, housekeeping: list[str]) -> Topic:
    path = f"traits/{name}/genes.tsv"
    genes = run.tested(path)
    if genes.empty:
        return Topic("Gene tests", "No gene could be tested; the ledger above says why.")
    groups = {"All genes": genes}
    if housekeeping:
        groups["Housekeeping genes"] = genes[listed(housekeeping, genes)]
    return Topic(
        "Gene tests",
        "The dashed line is the Bonferroni threshold. A polygenic trait leaves the diagonal of "
        "the QQ plot early, without any fault.",
        [
            picture(manhattan(genes, SIGNIFICANCE / len(genes))),
            picture(gene_qq(groups)),
            table(genes, path, "gene_id symbol chrom start n_snps p p_common p_rare p_bonferroni"),
        ],
    )


def _enrichment(run: Run, name: str, atlas: str) -> Iterator[Topic]:
    stem = f"traits/{name}/enrichment/{atlas}"
    tested = run.tested(f"{stem}.tsv")
    every = run.table(f"{stem}.tsv")
    every = every.assign(cell_type=with_markers(run, atlas, every["cell_type"]))
    columns = "cell_type beta se p p_bonferroni p_common p_rare p_snp_mean"
    yield Topic(
        f"Cell types of the atlas {atlas}",
        "Whether genes that a cell type expresses more have stronger associations.",
        [
            picture(enrichment_bars({"": every})),
            table(tested, f"{stem}.tsv", columns),
        ],
    )
    for key, (method, text, estimates) in SECOND_OPINIONS.items():
        if run.settings["atlases"][atlas][key] and run.has_variants(name):
            path = f"traits/{name}/{key}/{atlas}.tsv"
            shown = table(run.table(path), path, f"cell_type status {estimates} p p_bonferroni")
            yield Topic(f"{method} on the atlas {atlas}", text, [shown])
    if (tested["p_bonferroni"] < SIGNIFICANCE).sum() > 1:
        path = f"{stem}.conditional.tsv"
        yield Topic(
            f"Independent signals in the atlas {atlas}",
            "Each enriched cell type, tested again beside the stronger ones.",
            [table(run.table(path), path, "cell_type p p_conditional independent explained_by")],
        )
    influence = run.table(f"{stem}.dfbetas.tsv")
    if len(influence):
        first = tested["cell_type"].iloc[0]
        drivers = influence[influence["driver"]].sort_values("dfbetas", ascending=False)
        yield Topic(
            f"Driver genes in the atlas {atlas}",
            "DFBETAS is how much of an enrichment goes when one gene is left out.",
            [
                picture(dfbetas_plot({first: influence[influence["cell_type"] == first]})),
                table(
                    drivers, f"{stem}.dfbetas.tsv", "cell_type gene_id symbol dfbetas associated"
                ),
            ],
        )


def _bridge(run: Run, folder: str) -> Topic:
    title, bridge = "Enrichment along contexts", run.tested(f"{folder}/bridge.tsv")
    if bridge.empty:
        return Topic(title, "No position could be tested; the findings above say why.")
    return Topic(
        title,
        "Whether genes that are expressed more at a position have stronger associations. The "
        "dashed line is p = 0.05, corrected for all positions and contexts.",
        [picture(bridge_curves(bridge, SIGNIFICANCE))],
    )


def _colocalisation(run: Run, folder: str) -> Topic:
    path = f"{folder}/coloc.tsv"
    tested = run.tested(path)
    if tested.empty:
        return Topic("Colocalisation", "No gene has enough shared variants and a GWAS signal.")
    return Topic(
        "Colocalisation",
        "PP.H4 is the probability that the trait and the eQTL share a causal variant, for the pair "
        "of their signals in which it is highest.",
        [
            picture(locus_plot({"": run.table(f"{folder}/locus.tsv")})),
            table(
                tested,
                path,
                "gene_id symbol eqtl eqtl_signal trait_signal pp_h3 pp_h4 variant_id trait_model",
            ),
        ],
    )


def _heritability(run: Run, folder: str) -> Topic:
    return Topic(
        "Heritability along contexts",
        "Enrichment of the trait's heritability in eQTL effects predicted at each position, with "
        "95% intervals, against that in standard eQTLs.",
        [picture(heritability_curves({"": run.table(f"{folder}/heritability.tsv")}))],
    )
