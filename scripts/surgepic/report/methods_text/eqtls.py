"""A cohort's standard eQTLs: the scan, the cell types and fine-mapping."""

from collections.abc import Iterator

from surgepic.cohort.by_type import FEWEST_CELLS
from surgepic.eqtl.scans import StandardScan
from surgepic.genome import susie
from surgepic.genome.variants import chromosomes_in_words
from surgepic.ledger import REMOVED
from surgepic.pvalues import SIGNIFICANCE
from surgepic.report.methods_text.citations import Citations
from surgepic.report.methods_text.evidence import Evidence, covariates_named, design_of, has_counts
from surgepic.report.methods_text.prose import Paragraphs, bases, percent, series, span
from surgepic.report.words import counted


def eqtl_paragraphs(cohort: Evidence, cite: Citations) -> Paragraphs:
    if cohort.tested("eqtl/genes.tsv").empty:
        yield ["No gene could be tested for an eQTL."]
    else:
        yield [*_scan(cohort), *_model(cohort), *_genes(cohort, cite)]
    yield [*_cell_types(cohort, cite), *_fine_mapping(cohort, cite)]


def _scan(cohort: Evidence) -> Iterator[str]:
    genes, settings = cohort.tested("eqtl/genes.tsv"), cohort.settings
    yield f"The analysis covered {chromosomes_in_words(set(genes['chrom']))}."
    filters = cohort.filters("genes")
    if len(lost := filters[(filters["removed"] > 0) & (filters["fate"] == REMOVED)]):
        reasons = (f"{row.removed:,} ({row.reason.replace('`', '')})" for row in lost.itertuples())
        yield f"The genes left out numbered {series(reasons)}."
    yield (
        f"The scan tested {counted(len(genes), 'gene')} against the variants within "
        f"{bases(settings['cis_window'])} of their transcription start sites, which made "
        f"{counted(int(genes['n_variants'].sum()), 'test')}."
    )
    if covariates := list(_covariates(cohort)):
        yield f"Tests were adjusted for {series(covariates)}."
    scan = StandardScan(
        *design_of(cohort),
        donor_effects=settings["donor_effects"] is not False,
        donor_df=settings["donor_slopes"],
    )
    if scan.name == "donor intercepts":
        test = "maximum likelihood, with Wald tests"
        if settings["donor_slopes"]:
            test = (
                "restricted maximum likelihood, with t tests whose degrees of freedom count donors"
            )
        yield f"Each donor had a random intercept, and the model was fitted by {test}."


def _covariates(cohort: Evidence) -> Iterator[str]:
    expression, genotype = covariates_named(cohort, "pc"), covariates_named(cohort, "genotype_pc")
    if expression:
        chosen = " (those that stood above noise)" * bool(cohort.removed("expression PCs", "noise"))
        yield counted(len(expression), "expression PC") + chosen
    if genotype:
        yield counted(len(genotype), "genotype PC")
    others = cohort.table("covariates.tsv").columns.drop(["sample_id", *expression, *genotype])
    # A label has a column for each of its values, named `column=value`.
    yield from dict.fromkeys(name.partition("=")[0] for name in others)


def _model(cohort: Evidence) -> Iterator[str]:
    if not has_counts(cohort):
        yield "The model was Gaussian, so effects are in SDs of expression per allele."
        return
    yield (
        "The count model had a log link, a size-factor offset and the variance μ + φμ², so effects "
        "are natural-log fold changes per allele."
    )
    yield (
        "Variants were tested by one scoring step from each gene's fit without genotype. Where a "
        f"gene's p-value was at most {SIGNIFICANCE:g}, its lead variant's effect was fitted in "
        "full, and the standard error scaled to keep the test statistic."
    )
    model = cohort.table("model.tsv").iloc[0]
    if model["ambient"] > 0:
        source = "as set"
        if cohort.settings["ambient"] == "auto":
            source = (
                f"as estimated from the eQTLs of {counted(int(model['ambient_genes']), 'gene')}"
            )
        yield (
            f"A share of {percent(model['ambient'])} of counts, {source}, was taken to be ambient "
            "RNA, on which the donor's genotype does not act."
        )


def _genes(cohort: Evidence, cite: Citations) -> Iterator[str]:
    if cohort.settings["gene_p"] == "ld":
        yield (
            "A gene's p-value was the chance of so strong a lead variant given the linkage "
            "disequilibrium (LD) among its variants, from importance sampling or, for genes with "
            "outlying donors, from permutations."
        )
    else:
        yield "A gene's p-value was its least, Bonferroni-corrected for its number of variants."
    found = (cohort.tested("eqtl/genes.tsv")["fdr"] <= SIGNIFICANCE).sum()
    yield (
        f"At a Benjamini-Hochberg false discovery rate (FDR) {cite('fdr')} of {SIGNIFICANCE}, "
        f"{counted(found, 'gene')} had an eQTL."
    )


def _cell_types(cohort: Evidence, cite: Citations) -> Iterator[str]:
    if not cohort.settings["cell_type_eqtls"]:
        return
    if (types := cohort.tested("cell_types/types.tsv")).empty:
        return
    pooled = "samples"
    if cohort.settings["from_counts"]:
        pooled = f"cells (at least {FEWEST_CELLS})"
    yield (
        f"The scan was repeated within {counted(len(types), 'cell type')} of "
        f"{span(types['n_donors'])} donors each, with one "
        f"{'sum' if has_counts(cohort) else 'mean'} of each donor's {pooled} and the type's own "
        "expression PCs and FDR."
    )
    effects = cohort.table("cell_types/effects.tsv")
    if compared := effects.dropna(subset="p_heterogeneity")["gene_id"].nunique():
        yield (
            f"For {counted(compared, 'gene')}, one variant's effects were compared between types "
            f"by Cochran's Q {cite('cochran')}, allowing for the correlation from shared donors."
        )


def _fine_mapping(cohort: Evidence, cite: Citations) -> Iterator[str]:
    scans = {"eqtl": "gene"}
    if cohort.settings["cell_type_eqtls"]:
        scans["cell_types"] = "cell-type eQTL"
    results = [
        f"{counted(int(signals.sum()), 'credible set')} from {counted(signals.count(), unit)}"
        for folder, unit in scans.items()
        if (signals := cohort.table(f"{folder}/genes.tsv")["n_signals"]).count()
    ]
    if results:
        yield (
            f"Significant eQTLs were fine-mapped by SuSiE {cite('susie')} on the donors' own LD, "
            f"allowing {susie.EFFECTS} effects a gene. Sets had {percent(susie.COVERAGE)} coverage "
            f"and a purity of at least {susie.LEAST_PURITY}, which gave {series(results)}."
        )
