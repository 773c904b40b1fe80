"""What a run found, in plain sentences."""

import textwrap
from collections.abc import Iterator

import pandas as pd

from surgepic.cohort import gene_status
from surgepic.epic import gene_table
from surgepic.epic.gene_table import gaps_in_scores, gaps_in_variants
from surgepic.errors import Settings
from surgepic.genome.signatures import LEAST_SHOWN
from surgepic.genome.variants import chromosomes_in_words
from surgepic.interpret.confounding import MOSTLY
from surgepic.io.counts.metadata import annotation_name
from surgepic.links.coloc_tables import UNTAGGED
from surgepic.links.trait_signals import DISAGREES
from surgepic.pvalues import SIGNIFICANCE
from surgepic.report.cell_scores import score_sentences, with_markers
from surgepic.report.cell_types import cell_type_sentences, known_sentences
from surgepic.report.donors import donor_sentences
from surgepic.report.replication import replication_sentences
from surgepic.report.run import Run
from surgepic.report.verdict import verdicts
from surgepic.report.words import UNITS, counted, listed, p_value, some_genes
from surgepic.surge.selection import WEAK_AGREEMENT

FEWEST_CHROMOSOMES = 11
MIDDLE = 0.5  # SDs from the mean of a context
# Genes that the config or the annotation put out of scope. They say nothing of why a test failed.
OUT_OF_SCOPE = [
    *(gene_status.UNLISTED, "not in the gene annotation", "matches several annotated genes"),
    *(gene_table.UNLISTED, gene_table.NOT_AUTOSOMAL, gene_table.IN_MHC),
]
COLOC_KINDS = {
    "standard": "standard",
    "cell_types": "cell-type",
    "surge": "interaction",
    "pc": "PC",
    "known": "known-context",
}
Sentences = dict[str, list[str]]


def find(run: Run) -> Sentences:
    """Sentences under a heading for each cohort, trait and link."""
    settings = run.settings
    return (
        {f"Cohort {name}": list(_cohort(run, name)) for name in settings["cohorts"]}
        | {f"Trait {name}": list(_trait(run, name)) for name in settings["traits"]}
        | {f"Cohort {c} and trait {t}": list(_link(run, c, t)) for c, t in run.links}
    )


def as_text(findings: Sentences, *, simulated: bool) -> str:
    lines = ["Findings of the demo (simulated data)" if simulated else "Findings"]
    for heading, sentences in findings.items():
        lines += ["", heading]
        lines += [
            textwrap.fill(sentence, 100, initial_indent="  - ", subsequent_indent="    ")
            for sentence in sentences
        ]
    return "\n".join(lines) + "\n"


def _cohort(run: Run, name: str) -> Iterator[str]:
    settings, folder = run.settings["cohorts"][name], f"cohorts/{name}"
    samples, eqtls = run.table(f"{folder}/samples.tsv"), run.tested(f"{folder}/eqtl/genes.tsv")
    found = int((eqtls["fdr"] <= SIGNIFICANCE).sum())
    yield (
        f"In {counted(len(samples), 'pseudocell' if settings['from_counts'] else 'sample')} of "
        f"{counted(samples['donor_id'].nunique(), 'donor')}, {found:,} of {len(eqtls):,} tested "
        f"genes have a standard eQTL (FDR {SIGNIFICANCE})."
    )
    if (model := run.model(folder))["model"] == "counts":
        yield f"Effects are {UNITS[model['beta_unit']]} per allele. {_ambient(model, settings)}"
    yield from donor_sentences(run, folder, settings)
    if settings["fine_mapping"] and found:
        yield _signals(eqtls, run.table(f"{folder}/eqtl/credible_sets.tsv"))
    if settings["cell_type_eqtls"]:
        yield from cell_type_sentences(run, folder)
    variance = run.table(f"{folder}/surge/variance.tsv")
    contexts = variance["context"]
    if run.table(f"{folder}/surge/elbo.tsv").empty:
        yield "That is too few to train SURGE, so no context was looked for."
    elif contexts.empty:
        yield "SURGE found no context in which the genetic control of expression changes."
    else:
        yield f"SURGE found {counted(len(contexts), 'context')} in which genetic control changes."
    tests, on_other_scale = run.tested(f"{folder}/interactions/genes.tsv"), set()

    def describe(rows: pd.DataFrame, column: str) -> str:
        on_other_scale.update(_following(rows[rows[column] <= settings["efdr"]]))
        return _interactions(rows, column, settings["efdr"])

    for verdict, shown in zip(verdicts(run, name), variance["expression_r2"], strict=True):
        own = tests[(tests["kind"] == "surge") & (tests["context"] == verdict.context)]
        yield (
            f"{verdict.context} {verdict.meaning}. Expression explains {shown:.0%} of it. It has "
            f"{describe(own, 'efdr')}. {verdict.sentence}"
        )
    if len(contexts) > 1:
        joint = run.tested(f"{folder}/interactions/any_context.tsv")
        found_jointly = some_genes(joint[joint["fdr"] <= settings["efdr"]])
        yield f"Tested together, the contexts change {found_jointly} at FDR {settings['efdr']}."
    for other in settings["replicate_in"]:
        yield from replication_sentences(run, folder, other)
    for kind, label in [("pc", "expression PCs"), ("known", "known contexts")]:
        if len(rows := tests[tests["kind"] == kind]):
            yield f"The {label} have {describe(rows, 'efdr_all_contexts')}."
    yield from known_sentences(tests[tests["kind"] == "known"], settings)
    if on_other_scale:
        yield f"Take care: {_scale_caution(settings)}"
    for caution in _cautions(run, folder, settings):
        yield f"Take care: {caution}"


def _signals(eqtls: pd.DataFrame, sets: pd.DataFrame) -> str:
    sizes = sets.drop_duplicates(["gene_id", "signal"])["set_size"]
    if sizes.empty:
        return "Fine-mapping gives no credible set."
    several = eqtls[eqtls["n_signals"] > 1]
    return (
        f"Fine-mapping gives {counted(len(sizes), 'credible set')} in "
        f"{sets['gene_id'].nunique():,} of the genes with an eQTL, of a median of "
        f"{counted(round(sizes.median()), 'variant')}."
    ) + (f" There is more than one signal in {some_genes(several)}." if len(several) else "")


def _ambient(model: pd.Series, settings: Settings) -> str:
    share = f"{100 * model['ambient']:.2g}% of counts"
    if settings["ambient"] != "auto":
        return f"Ambient RNA is set to {share}."
    if model["ambient_genes"] > 0:
        return f"Ambient RNA is estimated at {share}."
    return "Ambient RNA is taken to be 0, as it needs eQTLs and repeated samples to be estimated."


def _interactions(tests: pd.DataFrame, column: str, threshold: float) -> str:
    if tests.empty:
        return "no gene that could be tested"
    hits = tests[tests[column] <= threshold].drop_duplicates("gene_id")
    if len(hits):
        found = f"interaction eQTLs for {some_genes(hits)} at eFDR {threshold}"
        if not (following := _following(tests[tests[column] <= threshold])):
            return found
        others = hits[~hits["gene_id"].isin(following)]
        if others.empty:
            return f"{found}, but only where the eQTL grows with the gene's level"
        return (
            f"{found}. In {len(following):,} of them the eQTL grows where the gene is higher, "
            f"which leaves {some_genes(others)} where it does not"
        )
    return f"no interaction eQTL at eFDR {threshold} (the least is {tests[column].min():.2g})"


def _following(hits: pd.DataFrame) -> set[str]:
    """The genes whose every hit could be a constant fold change, seen on another scale."""
    doubtful = hits["follows_expression"].eq(True) & (hits["beta_unit"] == "sd")
    return set(hits["gene_id"]) - set(hits.loc[~doubtful, "gene_id"])


def _scale_caution(settings: Settings) -> str:
    scale, remedy = "log-transformed counts", "set `model: counts`"
    if not settings["from_counts"]:
        scale = "the supplied values"
        if settings["normalise"]:
            scale += " (normalised, and log-transformed if they were counts or TPM)"
        remedy += " and give counts or TPM, or log2(1 + those) with `scale: log2p1`"
    return (
        "interactions in which the eQTL grows where the gene is higher (`follows_expression`) "
        f"hold on the scale of {scale}, where a constant fold change can look like an interaction. "
        f"To test fold changes, {remedy}."
    )


def _cautions(run: Run, folder: str, settings: Settings) -> Iterator[str]:
    yield from run.table(f"{folder}/surge/warnings.tsv")["message"]
    traces = run.table(f"{folder}/surge/elbo.tsv")
    for last in traces[traces["best"].eq(True)].tail(1).itertuples():
        if last.sweep >= settings["max_sweeps"]:
            yield "the fit had not converged. Raise `max_sweeps`."
        if last.contexts >= settings["max_contexts"]:
            yield "every starting context survived, so there may be more. Raise `max_contexts`."
    variance = run.table(f"{folder}/surge/variance.tsv")
    if weak := listed(variance.loc[variance["fold_agreement"] < WEAK_AGREEMENT, "context"]):
        yield f"leaving out one fold of genes largely loses {weak}, so their tests are weak."
    unshown = listed(variance.loc[variance["expression_r2"] < LEAST_SHOWN, "context"])
    if unshown and settings["from_counts"]:
        yield f"expression says little of {unshown}, so use pseudocells' values, not single cells'."
    if settings["cell_type"]:
        rows = run.table(f"{folder}/surge/annotations.tsv")
        rows = rows[rows["annotation"] == annotation_name(settings["cell_type"])]
        if len(of_types := rows.loc[rows["r2_adjusted"] > MOSTLY, "context"]) > 1:
            yield (
                f"{listed(of_types)} are contrasts between several cell types, so an interaction "
                "with one need not be specific to the type that it names. Compare the gene's "
                "effects by type."
            )


def _trait(run: Run, name: str) -> Iterator[str]:
    if not run.has_gene_tests(name):
        yield "It has no LD panel, so it is used for colocalisation only."
        return
    settings, path = run.settings["traits"][name], f"traits/{name}/genes.tsv"
    genes = run.tested(path)
    if genes.empty:
        yield _untested(run.table(path), "No gene could be tested")
        return
    associated = genes[genes["p_bonferroni"] < SIGNIFICANCE]
    yield (
        f"Of {counted(len(genes), 'tested gene')}, the trait is associated with "
        f"{some_genes(associated)} after Bonferroni correction."
    )
    gaps = gaps_in_variants(run.table(path))
    if settings["gene_scores"]:
        gaps = gaps_in_scores(run.table(path), annotated=bool(settings["genes"]))
    yield from (f"Take care: {gap}." for gap in gaps)
    if run.settings["atlases"] and len(covered := set(genes["chrom"])) < FEWEST_CHROMOSOMES:
        yield (
            f"Take care: its enrichments rest on {chromosomes_in_words(covered)} alone. They need "
            "the whole genome for their power, and to hold their error rate."
        )
    for atlas in run.settings["atlases"]:
        yield _enrichment(run, f"traits/{name}/enrichment/{atlas}", atlas)
        if run.settings["atlases"][atlas]["cell_scores"]:
            yield from score_sentences(run, f"traits/{name}/cells/{atlas}", atlas)


def _enrichment(run: Run, stem: str, atlas: str) -> str:
    tested = run.tested(f"{stem}.tsv")
    if tested.empty:
        sentence = f"No cell type of the atlas {atlas} could be tested"
        return _untested(run.table(f"{stem}.tsv"), sentence)
    tested = tested.assign(cell_type=with_markers(run, atlas, tested["cell_type"]))
    enriched = tested[tested["p_bonferroni"] < SIGNIFICANCE]
    lead = f"{tested['cell_type'].iloc[0]} (p = {p_value(tested['log10_p'].iloc[0])})"
    if enriched.empty:
        return (
            f"None of the {len(tested)} cell types of the atlas {atlas} is enriched after "
            f"Bonferroni correction. The nearest is {lead}."
        )
    sentence = (
        f"In the atlas {atlas}, its genes are enriched in {len(enriched)} of {len(tested)} cell "
        f"types: {listed([lead, *enriched['cell_type'].iloc[1:]])}."
    )
    conditional = run.table(f"{stem}.conditional.tsv")
    if len(enriched) > 1:
        signals = int(conditional["independent"].sum())
        sentence += f" They carry {counted(signals, 'independent signal')}."
    return sentence


def _link(run: Run, cohort: str, trait: str) -> Iterator[str]:
    folder = f"links/{cohort}/{trait}"
    if run.has_gene_tests(trait):
        yield from _bridge(run, f"{folder}/bridge.tsv")
        if run.settings["cohorts"][cohort]["cell_scores"]:
            yield from score_sentences(run, f"{folder}/cells")
    if not run.has_variants(trait):
        return
    coloc = run.tested(f"{folder}/coloc.tsv")
    if coloc.empty:
        rows = run.table(f"{folder}/coloc.tsv").drop_duplicates(["gene_id", "status"])
        scanned = rows["gene_id"].isin(run.tested(f"cohorts/{cohort}/eqtl/genes.tsv")["gene_id"])
        rows = rows[scanned] if scanned.any() else rows
        yield _untested(rows, "No gene could be tested for colocalisation")
    for kind, label in COLOC_KINDS.items():
        if len(rows := coloc[coloc["kind"] == kind]):
            genes = rows[rows["colocalised"].eq(True)].drop_duplicates("gene_id")
            yield (
                f"The trait colocalises with the {label} eQTL of {some_genes(genes)}, of "
                f"{rows['gene_id'].nunique():,} tested."
            )
    rows = run.table(f"{folder}/coloc.tsv").query("kind == 'standard'")
    if untagged := (rows["status"] == UNTAGGED).sum():
        yield f"For {counted(untagged, 'gene')} there is no test, as {UNTAGGED}."
    if len(doubtful := coloc[coloc["trait_model"] == DISAGREES].drop_duplicates("gene_id")):
        yield (
            f"Take care: the panel's LD disagrees with the GWAS at {some_genes(doubtful)}, so the "
            "trait is taken to have one signal there. Check its ancestry and alleles."
        )


def _bridge(run: Run, path: str) -> Iterator[str]:
    bridge = run.tested(path)
    peaks = bridge[bridge["peak"].eq(True)]
    if run.table(path).empty:
        yield "There is no context along which the trait could be tested."
    elif bridge.empty:
        yield _untested(run.table(path), "The trait could not be tested along the contexts")
    elif peaks.empty and bridge["significant"].eq(True).any():
        yield "The trait's genes are enriched only in a gap of a context, where no sample lies."
    elif peaks.empty:
        yield "The trait's genes are not enriched at any part of a context."
    # All positions of a significant run rank the genes much alike, so its peak may lie at its edge.
    rows = run.table(path)
    runs = rows["significant"].ne(rows["significant"].shift()).cumsum()
    centres = rows.groupby(["context", runs])["position"].transform("median")
    for peak, centre in zip(peaks.itertuples(), centres[peaks.index], strict=True):
        part = "middle" if abs(centre) < MIDDLE else "high" if centre > 0 else "low"
        yield (
            f"The trait's genes are enriched in the {part} part of {peak.context}, most clearly at "
            f"{peak.position:+.1f} SD (p = {p_value(peak.log10_p_adjusted)}, corrected for all "
            "positions)."
        )


def _untested(rows: pd.DataFrame, sentence: str) -> str:
    candidates = ~rows["status"].isin(OUT_OF_SCOPE)
    reasons = (rows[candidates] if candidates.any() else rows)["status"].mode()
    return f"{sentence}. The commonest reason: {reasons[0]}." if len(reasons) else f"{sentence}."
